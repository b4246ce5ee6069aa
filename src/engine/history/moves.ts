import { posix } from "node:path";
import { type Cache, cached, NO_CACHE } from "../../core/cache.js";
import { unlessCannotCheck } from "../../core/errors.js";
import { sameText } from "../../core/line-ends.js";
import { syntaxOf } from "../formats/index.js";
import type { Repository } from "../git/model.js";
import { filesIn } from "../git/snapshot.js";
import { PENDING } from "../judge/model.js";
import { readablePart } from "../ledger/format.js";
import { type Ledger, namesOf, type Row } from "../ledger/model.js";
import { pairByRows } from "../ledger/pairing.js";
import type { LedgerFile } from "../ledger/table.js";
import { POLICY_PATH } from "../policy/policy.js";
import { type Revision, revisionOf } from "./revision.js";

/** A ledger's place: the project's folder from Git's root, and the file's path in it. */
export interface Home {
  /** Empty, or with a final slash. */
  folder: string;
  path: string;
}

export interface MoveQuery {
  ledger: LedgerFile;
  /** A revision that has the ledger, and where. */
  holder: Revision;
  home: Home;
  /** A revision that lacks it there. */
  other: Revision;
  /** More commits to look in, after `other`. */
  earlier?: readonly string[];
  /** A later holder. A file that it no longer has may be the ledger too, if it was copied first and removed afterwards. */
  lastHolder?(): Promise<Revision | undefined>;
}

/** Each is parsed. */
const MOST_CANDIDATES = 50;
/** Searches in the cache, for each file. It may have come and gone on several lines. */
const KEPT = 64;

interface Candidate {
  revision: Revision;
  path: string;
}

/** Where a ledger lies in another revision: in a file that the holder lacks, and that has much the same rows. */
export async function findMoved(repository: Repository, query: MoveQuery, cache = NO_CACHE): Promise<Home | undefined> {
  const { ledger, holder, home } = query;
  const file = home.folder + home.path;
  const lasting = holder.id === PENDING || query.other.id === PENDING ? NO_CACHE : cache;
  const candidates = await candidatesFor(repository.at(""), query, file, lasting);
  if (candidates.length === 0) return undefined;
  const inputs = [holder.id, ledger.spec, home, candidates.map(({ revision, path }) => [revision.id, path])];
  const search = async () => ({ moved: await firstAlike(query, candidates.slice(0, MOST_CANDIDATES)) });
  return (await cached(lasting, { subject: `move of ${file}`, inputs, kept: KEPT }, search)).moved;
}

async function firstAlike(
  { ledger, holder, home }: MoveQuery,
  candidates: readonly Candidate[],
): Promise<Home | undefined> {
  const file = home.folder + home.path;
  const bytes = await holder.snapshot.read(file);
  if (!bytes) return undefined;
  const known = readableRows(ledger, bytes, file);
  for (const { revision: other, path: candidate } of candidates) {
    const [theirs, original] = [await other.snapshot.read(candidate), await holder.snapshot.read(candidate)];
    // A file that stood beside the ledger is another project's, unless the ledger began as its copy.
    if (!theirs || (original && !sameText(original, bytes))) continue;
    const sameName = posix.basename(candidate) === posix.basename(file);
    if (isSameLedger(known, readableRows(ledger, theirs, candidate), sameName)) return homeOf(candidate, home, other);
  }
  return undefined;
}

async function candidatesFor(top: Repository, query: MoveQuery, file: string, cache: Cache): Promise<Candidate[]> {
  const { holder, other, earlier = [], lastHolder } = query;
  const hasSameName = (path: string): boolean => posix.basename(path) === posix.basename(file) && path !== file;
  const others = [other, ...earlier.map((commit) => revisionOf(top, commit))];
  const key = { subject: `places of ${file}`, inputs: [holder.id, other.id, earlier], kept: KEPT };
  const found = await cached(cache, key, async () => {
    const [own, ...listings] = await pathsIn(top, [holder, ...others]);
    // A file of another name must have gone just as the ledger came.
    const mayBeIt = (path: string): boolean =>
      hasSameName(path) || (own?.has(path) === false && path !== file && posix.extname(path) === posix.extname(file));
    const places = new Map<string, number>();
    for (const [n, paths] of listings.entries())
      for (const path of paths?.keys() ?? []) if (!places.has(path) && mayBeIt(path)) places.set(path, n);
    return [...places].sort(([a], [b]) => Number(hasSameName(b)) - Number(hasSameName(a)));
  });
  // One of the same name may have lingered as a copy.
  const namesakes = found.map(([path]) => path).filter(hasSameName);
  const last = namesakes.length > 0 ? await lastHolder?.() : undefined;
  const kept = await filesIn((last ?? holder).snapshot, namesakes);
  return found.flatMap(([path, n]) => (kept.has(path) ? [] : { revision: others[n] as Revision, path }));
}

/** Every file of each revision; `undefined` for an index that cannot be listed. */
async function pathsIn(top: Repository, revisions: readonly Revision[]) {
  const commits = revisions.map(({ id }) => id).filter((id) => id !== PENDING);
  const listings = await top.filesAt(commits, [""]);
  const pending = await revisions
    .find(({ id }) => id === PENDING)
    ?.trackedFiles()
    .catch(unlessCannotCheck);
  return revisions.map(({ id }) => (id === PENDING ? pending && new Set(pending) : listings[commits.indexOf(id)]));
}

function readableRows(ledger: LedgerFile, bytes: Uint8Array, path: string): Ledger | undefined {
  return readablePart(syntaxOf(ledger).parse(bytes, path));
}

/** Under the same name one shared row is enough, and a file that cannot be read is taken on its name alone. */
function isSameLedger(known: Ledger | undefined, found: Ledger | undefined, sameName: boolean): boolean {
  if (!known || !found) return sameName;
  const names = new Set(known.rows.flatMap(namesOf));
  if (sameName) return found.rows.some((row) => namesOf(row).some((name) => names.has(name)));
  // A small file shares names such as `address` with any large one, so there they must stand in the same tables.
  const [olds, news] = [known.rows, found.rows];
  const areAlike = arePaired(olds, news, Math.max) || arePaired(olds.map(inItsTable), news.map(inItsTable), Math.min);
  return known.intrinsicAbi === found.intrinsicAbi && areAlike;
}

function arePaired(olds: readonly Row[], news: readonly Row[], measure: typeof Math.min): boolean {
  return pairByRows(new Map([[0, olds]]), new Map([[0, news]]), measure).size > 0;
}

const inItsTable = (row: Row): Row => ({ ...row, catalogId: `${row.table}/${row.catalogId}`, aliases: [] });

/** The whole project moved if the file kept its path in it. Else the project is where the nearest policy is. */
async function homeOf(file: string, known: Home, { snapshot }: Revision): Promise<Home> {
  const at = (folder: string): Home => ({ folder, path: file.slice(folder.length) });
  if (`/${file}`.endsWith(`/${known.path}`)) return at(file.slice(0, -known.path.length));
  const folders = [...file.matchAll(/^|\//g)].map(({ index, 0: slash }) => file.slice(0, index + slash.length));
  for (const folder of folders.reverse()) {
    if (await snapshot.read(folder + POLICY_PATH)) return at(folder);
  }
  return at(file.startsWith(known.folder) ? known.folder : "");
}
