// The first step of a scan, which looks at every file and parses none.
import pLimit from "p-limit";
import { LedgerError } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { isWithin } from "../../core/snapshot.js";
import type { GitFile, GitSnapshot, Repository } from "../git/model.js";
import { isRegular } from "../history/ledger-reader.js";
import { isAt } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import { bannerOf } from "../outputs/foreign-banner.js";
import { formatOfExtension } from "../readers/extensions.js";
import type { Suspect } from "./evidence.js";
import { isNamedGenerated, isOwnCode, marksIn } from "./origins.js";
import { mayHoldIds, signsOf } from "./signs.js";

export interface ScanRequest {
  /** The files and folders to look in. Default: all. A file that is named is read through its whole history. */
  paths: readonly string[];
  /** The ledgers that a policy or a preset already describes. */
  listed: readonly LedgerFile[];
  onProgress?(done: number, total: number, step: string): void;
}

/** A file whose text has lines that could be rows. */
export type Opened = Pick<Suspect, "size" | "signs" | "isGenerated"> & {
  path: string;
  blob: string;
  listed?: LedgerFile;
};

export interface Opening {
  opened: Opened[];
  /** By generated file: its opening comments. */
  banners: Map<string, string>;
  /** By file: why it could not be read. */
  unread: Map<string, Pick<Fault, "line" | "message">>;
  /** Every file, and how many of them were not passed over. */
  all: string[];
  seen: number;
}

/** Text that no reader takes, and that a generator may write. */
const OTHER_TEXT =
  /\.(md|rst|adoc|html?|txt|cmake|sh|[cm]?js|java|kt|cs|swift|lua|rb|pl|zig|d|ll|mlir|css|sql|bf|jl)$/i;

export async function openFiles(repository: Repository, snapshot: GitSnapshot, request: ScanRequest): Promise<Opening> {
  const { paths, onProgress } = request;
  const regular = [...(await snapshot.files(""))].filter(([, file]) => isRegular(file));
  const all = regular.map(([path]) => path);
  const marks = await marksIn(snapshot, all);
  // Whoever names a folder means it, be it called `vendor`.
  const isAsked = (path: string): boolean =>
    paths.length === 0
      ? isOwnCode(path, marks)
      : paths.some((asked) => path === asked || (isWithin(path, asked) && isOwnCode(path.slice(asked.length), marks)));
  const files = regular.filter(([path]) => isAsked(path));
  const found: Opening = { opened: [], banners: new Map(), unread: new Map(), all, seen: files.length };

  let done = 0;
  const open = async ([path, { id: blob }]: [string, GitFile]): Promise<Opened[]> => {
    onProgress?.(done++, files.length, "opening files");
    const listed = request.listed.find((ledger) => isAt(path, ledger.path));
    const isDue = listed !== undefined || paths.includes(path);
    const isSuspect = isDue || mayHoldIds(path);
    const text = isSuspect || OTHER_TEXT.test(path) ? await textOf(repository, path, blob, found) : "";
    const banner = bannerOf(path, text) ?? (marks.isGenerated(path) ? "" : undefined);
    if (banner !== undefined) found.banners.set(path, structuredClone(banner));
    const signs = text && isSuspect ? signsOf(path, text) : undefined;
    const isGenerated = banner !== undefined || isNamedGenerated(path);
    return signs && (signs.lines > 1 || isDue) ? [{ path, blob, size: text.length, signs, isGenerated, listed }] : [];
  };
  const limit = pLimit(16);
  return { ...found, opened: (await Promise.all(files.map((file) => limit(open, file)))).flat() };
}

/** Empty for a file that is no text, or cannot be read. Only ASCII matters here, and Latin-1 is the quickest way to it. */
async function textOf(repository: Repository, path: string, blob: string, { unread }: Opening): Promise<string> {
  try {
    const bytes = await repository.readBlob(blob);
    if (!bytes.subarray(0, 8000).includes(0))
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
    if (formatOfExtension(path)) unread.set(path, { message: "it is binary, or in UTF-16" });
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    unread.set(path, error.fault);
  }
  return "";
}
