import pLimit from "p-limit";
import { LedgerError } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { isWithin } from "../../core/snapshot.js";
import { compareText } from "../../core/text.js";
import { syntaxOf } from "../formats/index.js";
import { detectTables } from "../formats/tables/detect.js";
import type { GitFile, GitSnapshot, Repository } from "../git/model.js";
import { isRegular } from "../history/ledger-reader.js";
import { readablePart } from "../ledger/format.js";
import { isHeld, isPromised } from "../ledger/model.js";
import { isAt } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import { ledgerFileOf } from "../policy/table-spec.js";
import { formatOfExtension } from "../readers/extensions.js";
import { describeSuspects, type ScannedFile } from "./candidates.js";
import { type Suspect, signPoints, weigh } from "./evidence.js";
import { acrossMoves, growthOf, versionsOf, versionsWithin } from "./growth.js";
import { bannerOf, isNamedGenerated, isOwnCode, marksIn } from "./origins.js";
import { mayHoldIds, signsOf } from "./signs.js";

export interface Scan {
  /** The likeliest first. */
  candidates: ScannedFile[];
  generated: { path: string }[];
  /** The files that could not be read, each with the reason. */
  unread: { path: string; why: string }[];
  filesSeen: number;
}

export interface ScanRequest {
  /** The files and folders to look in. Default: all. A file that is named is read through its whole history. */
  paths: readonly string[];
  /** The ledgers that a policy or a preset already describes. */
  listed: readonly LedgerFile[];
  onProgress?(done: number, total: number, step: string): void;
}

const MIB = 2 ** 20;
/** Each step costs more for a file than the one before, and takes only the likeliest. `bytes` is for all of them together. */
const PARSED = { files: 200, bytes: 12 * MIB };
const GLANCED = { files: 40, bytes: 8 * MIB };
const STUDIED = { files: 10, bytes: 24 * MIB };
const MOST_PRIVATE_BYTES = MIB / 8;

/** Ranks the files of `HEAD`, or of the index before the first commit, by the evidence that they hold stable IDs. */
export async function scanRepository(repository: Repository, request: ScanRequest): Promise<Scan> {
  const head = await repository.resolve("HEAD");
  const scan: Scan = { candidates: [], generated: [], unread: [], filesSeen: 0 };
  const opened = await openFiles(repository, head ? repository.snapshot(head) : repository.index(), request, scan);
  const suspects = await readTables(repository, opened, request, scan);
  const ranked = head ? await withHistory(repository, head, suspects, request) : best(suspects, GLANCED.files);
  return { ...scan, candidates: describeSuspects(ranked) };
}

type Opened = Pick<Suspect, "size" | "signs" | "isGenerated"> & { path: string; blob: string; listed?: LedgerFile };

async function openFiles(
  repository: Repository,
  snapshot: GitSnapshot,
  request: ScanRequest,
  scan: Scan,
): Promise<Opened[]> {
  const { paths, onProgress } = request;
  const all = [...(await snapshot.files(""))].filter(([, file]) => isRegular(file));
  const marks = await marksIn(
    snapshot,
    all.map(([path]) => path),
  );
  const listedAs = (path: string): LedgerFile | undefined => request.listed.find((ledger) => isAt(path, ledger.path));
  // Whoever names a folder means it, be it called `vendor`.
  const isAsked = (path: string): boolean =>
    paths.length === 0
      ? isOwnCode(path, marks)
      : paths.some((asked) => path === asked || (isWithin(path, asked) && isOwnCode(path.slice(asked.length), marks)));
  const files = all.filter(([path]) => isAsked(path));
  scan.filesSeen = files.length;

  let done = 0;
  const open = async ([path, { id: blob }]: [string, GitFile]): Promise<Opened | undefined> => {
    onProgress?.(done++, files.length, "opening files");
    const listed = listedAs(path);
    const isRead = listed || mayHoldIds(path) || paths.includes(path);
    const bytes = isRead ? await orUnread(path, scan, () => repository.readBlob(blob)) : undefined;
    // Only ASCII matters here, and this is the quickest way to text.
    const text =
      bytes && !bytes.subarray(0, 8000).includes(0)
        ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1")
        : "";
    if (bytes?.length && !text && formatOfExtension(path))
      scan.unread.push({ path, why: "it is binary, or in UTF-16" });
    const isGenerated = marks.isGenerated(path) || bannerOf(path, text) !== undefined;
    if (isGenerated) scan.generated.push({ path });
    const signs = signsOf(path, text);
    return text && (signs.lines > 1 || listed || paths.includes(path))
      ? { path, blob, size: text.length, signs, isGenerated: isGenerated || isNamedGenerated(path), listed }
      : undefined;
  };
  const limit = pLimit(16);
  const opened = await Promise.all(files.map((file) => limit(open, file)));
  scan.generated.sort((a, b) => compareText(a.path, b.path));
  return opened.filter((file) => file !== undefined);
}

async function readTables(
  repository: Repository,
  opened: readonly Opened[],
  request: ScanRequest,
  scan: Scan,
): Promise<Suspect[]> {
  const isDue = ({ path, listed }: Opened): boolean => listed !== undefined || request.paths.includes(path);
  const pointsOf = (one: Opened): number =>
    signPoints(one.signs) + Math.log2(one.signs.lines + 1) / 2 - Number(one.isGenerated) + 100 * Number(isDue(one));
  const likeliest = opened
    .toSorted((a, b) => pointsOf(b) - pointsOf(a))
    .filter((one, n) => n < PARSED.files || isDue(one));
  const suspects: Suspect[] = [];
  let left = PARSED.bytes;
  for (const [n, one] of likeliest.entries()) {
    const { path, blob, size, signs, isGenerated, listed } = one;
    request.onProgress?.(n, likeliest.length, "reading tables");
    // A large file that is not among the first must not crowd out many small ones.
    const most = signs.isPrivate ? MOST_PRIVATE_BYTES : n < STUDIED.files ? Infinity : left / 8;
    if (!isDue(one) && size > most) continue;
    left -= size;
    const bytes = await repository.readBlob(blob);
    const file = listed ? { ...listed, path } : await orUnread(path, scan, async () => guessedFile(bytes, path));
    const parsed = file && syntaxOf(file).parse(bytes, path);
    const ledger = readablePart(parsed);
    const [fault] = parsed?.isEmpty || ledger ? [] : (parsed?.faults ?? []);
    // Most files of CSV are measurements, whose headings name no ID.
    if (fault && file?.spec?.format !== "csv") scan.unread.push({ path, why: describeFault(fault) });
    const rows = ledger?.rows.filter(isPromised) ?? [];
    if (!file || !ledger || rows.filter((row) => !isHeld(row)).length < 2) continue;
    const written = ledger.writtenIds ?? rows.length;
    suspects.push({
      file,
      size,
      signs,
      isGenerated,
      isListed: listed !== undefined,
      rows: structuredClone(rows),
      written,
    });
  }
  return suspects;
}

/** `undefined` for a data file in which no table can be told. */
function guessedFile(bytes: Uint8Array, path: string): LedgerFile | undefined {
  try {
    return ledgerFileOf(detectTables(bytes, path));
  } catch (error) {
    if (error instanceof LedgerError && error.fault.excerpt && !error.fault.line) return undefined;
    throw error;
  }
}

async function orUnread<Result>(path: string, scan: Scan, work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    scan.unread.push({ path, why: describeFault(error.fault) });
    return undefined;
  }
}

function describeFault({ line, message }: Fault): string {
  return line ? `line ${line}: ${message}` : message;
}

function best(suspects: readonly Suspect[], most: number): Suspect[] {
  const scores = new Map(suspects.map((suspect) => [suspect, weigh(suspect).score]));
  return suspects.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0)).slice(0, most);
}

/** Glances at the newest versions of many files, and then studies the few that these speak for. */
async function withHistory(
  repository: Repository,
  head: string,
  suspects: readonly Suspect[],
  request: ScanRequest,
): Promise<Suspect[]> {
  const isNamed = ({ file }: Suspect): boolean => request.paths.includes(file.path);
  const chosen = [...new Set([...best(suspects, GLANCED.files), ...suspects.filter(isNamed)])];
  const versions = await versionsOf(
    repository,
    head,
    chosen.map(({ file }) => file.path),
  );
  for (const [n, suspect] of chosen.entries()) {
    request.onProgress?.(n, chosen.length + STUDIED.files, "reading history");
    const { file, size } = suspect;
    const most = versionsWithin(GLANCED.bytes / GLANCED.files, size, file);
    if (most > 1) suspect.growth = await growthOf(repository, file, versions.get(file.path) ?? [], most);
  }
  let left = STUDIED.bytes;
  for (const [n, suspect] of [...new Set([...best(chosen, STUDIED.files), ...chosen.filter(isNamed)])].entries()) {
    request.onProgress?.(chosen.length + n, chosen.length + STUDIED.files, "reading history");
    const { file, size, growth } = suspect;
    const most = isNamed(suspect) ? Infinity : versionsWithin(chosen.length > 1 ? left / 2 : left, size, file);
    const all = await acrossMoves(repository, file, versions.get(file.path) ?? [], most + 1);
    if (most < 2 || Math.min(most, all.length) <= (growth?.versionsRead ?? 0)) continue;
    suspect.growth = await growthOf(repository, file, all, most);
    left *= 1 - Math.min(1, all.length / most) / 2;
  }
  return best(chosen, chosen.length);
}
