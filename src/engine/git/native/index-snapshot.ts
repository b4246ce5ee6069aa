import { CannotCheck } from "../../../core/errors.js";
import { memoize } from "../../../core/memo.js";
import { isWithin } from "../../../core/snapshot.js";
import type { GitFile, GitSnapshot, Repository } from "../model.js";
import { type IndexEntry, indexEntries, LIST_INDEX } from "../run.js";
import { gitSnapshot } from "../snapshot.js";

/** The empty blob, in SHA-1 and in SHA-256. */
const EMPTY =
  /^(e69de29bb2d1d6434b8b29ae775ad8c2e48c5391|473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813)$/;

/** What the index needs of the back end. */
interface IndexReader extends Pick<Repository, "prefix" | "changedPaths" | "readBlob"> {
  git(args: readonly string[]): Promise<string>;
  pathspec(paths: readonly string[]): string[];
}

/** The index, listed once, on first use. */
export function indexSnapshot(repository: IndexReader): GitSnapshot {
  let listing: Promise<Map<string, IndexEntry>> | undefined;
  let nonIntents: Promise<Set<string>> | undefined;

  async function find(path: string): Promise<[string, GitFile][]> {
    listing ??= list(repository);
    const all = await listing;
    const exact = all.get(path);
    if (!exact && !foldersOf(all).has(path)) return [];
    const found: [string, IndexEntry][] = exact ? [[path, exact]] : [...all].filter(([name]) => isWithin(name, path));
    const conflict = found.find(([, entry]) => entry.stage > 0);
    if (conflict) throw unmerged(conflict[0]);
    const files = found.map(([name, { id, mode }]): [string, GitFile] => [name, { id, mode }]);
    if (!files.some(([, file]) => EMPTY.test(file.id))) return files;

    // `git add -N` leaves an entry that looks like an empty file, and that no commit will hold.
    nonIntents ??= repository.changedPaths(undefined).then((paths) => new Set(paths));
    const committed = await nonIntents;
    return files.filter(([name]) => committed.has(name));
  }
  return gitSnapshot("the index", find, (id) => repository.readBlob(id));
}

/** Most places in which an include is looked for are neither a file nor a folder. */
const foldersOf = memoize((entries: Map<string, IndexEntry>): Set<string> => {
  const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
  const folders = new Set([...entries.keys()].map(parentOf));
  for (const folder of folders) folders.add(parentOf(folder));
  return folders;
});

async function list(repository: IndexReader): Promise<Map<string, IndexEntry>> {
  const output = await repository.git([...LIST_INDEX, ...repository.pathspec([""])]);
  return new Map(indexEntries(output).map((entry) => [entry.path.slice(repository.prefix.length), entry]));
}

function unmerged(path: string): CannotCheck {
  return new CannotCheck({
    path,
    message: "this file has an unresolved conflict",
    help: "run: intrinsic-ledger reconcile, or resolve it by hand and stage it",
  });
}
