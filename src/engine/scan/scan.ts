import { LedgerError } from "../../core/errors.js";
import { syntaxOf } from "../formats/index.js";
import { detectTables } from "../formats/tables/detect.js";
import type { Repository } from "../git/model.js";
import { readablePart } from "../ledger/format.js";
import { isHeld, isPromised } from "../ledger/model.js";
import type { LedgerFile } from "../ledger/table.js";
import { ledgerFileOf } from "../policy/table-spec.js";
import { describeSuspects, type ScannedFile } from "./candidates.js";
import { type Suspect, signPoints, weigh } from "./evidence.js";
import { describeGenerated, type GeneratedFile } from "./generated.js";
import { acrossMoves, growthOf, versionsOf, versionsWithin } from "./growth.js";
import { type Opened, type Opening, openFiles, type ScanRequest } from "./opening.js";

export interface Scan {
  /** The likeliest first. */
  candidates: ScannedFile[];
  generated: GeneratedFile[];
  /** The files that could not be read, each with the reason. */
  unread: { path: string; why: string }[];
  filesSeen: number;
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
  const opening = await openFiles(repository, head ? repository.snapshot(head) : repository.index(), request);
  const suspects = await readTables(repository, opening, request);
  const [ranked, generated] = await Promise.all([
    head ? withHistory(repository, head, suspects, request) : best(suspects, GLANCED.files),
    describeGenerated(repository, head, opening.banners, opening.all),
  ]);
  const unread = [...opening.unread].map(([path, { line, message }]) => ({
    path,
    why: line ? `line ${line}: ${message}` : message,
  }));
  return { candidates: describeSuspects(ranked), generated, unread, filesSeen: opening.seen };
}

async function readTables(
  repository: Repository,
  { opened, unread }: Opening,
  request: ScanRequest,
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
    const file = listed ? { ...listed, path } : guessedFile(bytes, path, unread);
    const parsed = file && syntaxOf(file).parse(bytes, path);
    const ledger = readablePart(parsed);
    const [fault] = parsed?.isEmpty || ledger ? [] : (parsed?.faults ?? []);
    // Most files of CSV are measurements, whose headings name no ID.
    if (fault && file?.spec?.format !== "csv") unread.set(path, fault);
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
function guessedFile(bytes: Uint8Array, path: string, unread: Opening["unread"]): LedgerFile | undefined {
  try {
    return ledgerFileOf(detectTables(bytes, path));
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    // A refusal that offers a policy says only that the rows are unclear.
    if (error.fault.line || !error.fault.excerpt) unread.set(path, error.fault);
    return undefined;
  }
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
