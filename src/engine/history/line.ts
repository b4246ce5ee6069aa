import type { Cache } from "../../core/cache.js";
import { byText } from "../../core/memo.js";
import type { CommitSummary, GitFile, GitFiles, Repository } from "../git/model.js";
import { Graph } from "../judge/graph.js";
import { entriesOver, rootsOf } from "../policy/path-index.js";
import { POLICY_PATH } from "../policy/policy.js";
import { parentsIn } from "./outline.js";

/** What a commit makes of a file. One that it deletes is `undefined`. */
export type Edit = readonly [path: string, file: GitFile | undefined, isNew: boolean];

/** A commit of a first-parent line, with the watched files that it changes. */
export interface LineChange extends CommitSummary {
  edits: readonly Edit[];
}

interface Scan {
  tip: string;
  paths: readonly string[];
  /** Oldest first. */
  changes: readonly LineChange[];
}

/** Whether a file is at, or in, one of some paths. */
export function watching(paths: readonly string[]): (file: string) => boolean {
  return byText((file) => entriesOver(file, paths).length > 0);
}

/**
 * Gives the changes to some paths on the first-parent line of `tip`, oldest first. Git needs a look at every commit for
 * that, so the last scan is kept under `name`. It also answers for fewer paths, and for what another tip shares of it.
 */
export async function lineScanner(
  repository: Repository,
  cache: Cache,
  tip: string,
  name: readonly string[],
): Promise<(paths: readonly string[]) => Promise<LineChange[]>> {
  const key = { subject: "line", inputs: [name, [...(await repository.shallowCuts())]], kept: 8 };
  let known = cache.read<Scan>(key);
  return async (paths) => {
    const scanned = new Set(known?.paths);
    const covers = paths.every((path) => scanned.has(path));
    if (!known || !covers || known.tip !== tip) {
      known = (known && covers && (await continued(repository, known, tip))) || (await scan(repository, tip, paths));
      cache.write(key, known);
    }
    const isWatched = watching(paths);
    const counts = (edit: Edit): boolean => isWatched(edit[0]);
    return known.changes
      .map((change) => (change.edits.every(counts) ? change : { ...change, edits: change.edits.filter(counts) }))
      .filter(({ edits }) => edits.length > 0);
  };
}

/** Whether an edit may change where a ledger is or how it is read. Most only change what a file says. */
export function reshapes([path, file, isNew]: Edit): boolean {
  return isNew || !file || path.endsWith(POLICY_PATH);
}

/** The changes that reshape the project, the one before each of those, and the last. */
export function turnsOf(changes: readonly LineChange[]): string[] {
  const isTurn = changes.map(({ edits }) => edits.some(reshapes));
  return changes.filter((_, n) => isTurn[n] || isTurn[n + 1] !== false).map(({ id }) => id);
}

/** Gives the files after one of a line's changes, or at its tip. It builds on the nearest that it has given before. */
export function filesAlong(changes: readonly LineChange[], tip?: string): (id: string) => GitFiles | undefined {
  // By commit, and for the files: how many changes have been made.
  const counts = new Map<string | undefined, number>(changes.map(({ id }, n) => [id, n + 1])).set(tip, changes.length);
  const given = new Map<number, GitFiles>([[0, new Map()]]);
  return (id) => {
    const count = counts.get(id);
    if (count === undefined || given.has(count)) return given.get(count ?? -1);
    let from = count;
    while (!given.has(from)) from--;
    const files = new Map(given.get(from));
    for (const [path, file] of changes.slice(from, count).flatMap(({ edits }) => edits))
      file ? files.set(path, file) : files.delete(path);
    return given.set(count, files).get(count);
  };
}

async function scan(repository: Repository, tip: string, paths: readonly string[], since?: string): Promise<Scan> {
  const [start, roots] = [since ? [since] : [], rootsOf(paths)];
  const commits = await repository.firstParentChanges(tip, start, roots);
  const ids = commits.length > 0 ? [...start, ...commits.map(({ id }) => id)] : [];
  const listings = [...(since ? [] : [new Map()]), ...(await repository.filesAt(ids, roots, watching(paths)))];
  const changes = commits.map((commit, n) => ({ ...commit, edits: editsOf(listings[n], listings[n + 1]) }));
  return { tip, paths, changes: changes.filter(({ edits }) => edits.length > 0) };
}

export function editsOf(before: GitFiles = new Map(), after: GitFiles = new Map()): Edit[] {
  const paths = before === after ? [] : [...new Set([...after.keys(), ...before.keys()])];
  return paths.flatMap((path): Edit[] => {
    const [was, is] = [before.get(path), after.get(path)];
    return was?.id === is?.id && was?.mode === is?.mode ? [] : [[path, is, !was]];
  });
}

/** An earlier scan, cut where the two lines part and carried on to `tip`; `undefined` if they do not part at one commit. */
async function continued(repository: Repository, known: Scan, tip: string): Promise<Scan | undefined> {
  if (!(await repository.resolve(known.tip))) return undefined;
  const fork = (await lineDownTo(repository, tip, known.tip)).pop() as string;
  const theirs = await lineDownTo(repository, known.tip, fork);
  if (fork !== theirs.pop()) return undefined;
  const [lost, since] = [new Set(theirs), await scan(repository, tip, known.paths, fork)];
  return { ...since, changes: [...known.changes.filter(({ id }) => !lost.has(id)), ...since.changes] };
}

/** Newest first: the first-parent line of `tip`, as far as the first commit that `other` has too. */
export async function lineDownTo(repository: Repository, tip: string, other: string): Promise<string[]> {
  return [...new Graph(await parentsIn(repository, [tip], [other])).linesOf([tip])];
}
