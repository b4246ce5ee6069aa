import type { Cache } from "../../core/cache.js";
import { byText } from "../../core/memo.js";
import type { CommitSummary, GitFile, GitFiles, Repository } from "../git/model.js";
import { Graph } from "../judge/graph.js";
import { entriesOver, rootsOf } from "../policy/path-index.js";
import { parentsIn } from "./outline.js";

/** A commit of a first-parent line, with the watched files that it changes. One that it deletes is `undefined`. */
export interface LineChange extends CommitSummary {
  edits: readonly (readonly [path: string, file: GitFile | undefined])[];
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
    return known.changes
      .map((change) => ({ ...change, edits: change.edits.filter(([path]) => isWatched(path)) }))
      .filter(({ edits }) => edits.length > 0);
  };
}

/** The files after each change. */
export function filesAfter(changes: readonly LineChange[]): GitFiles[] {
  let files = new Map<string, GitFile>();
  return changes.map(({ edits }) => {
    files = new Map(files);
    for (const [path, file] of edits) file ? files.set(path, file) : files.delete(path);
    return files;
  });
}

async function scan(repository: Repository, tip: string, paths: readonly string[], since?: string): Promise<Scan> {
  const [start, roots] = [since ? [since] : [], rootsOf(paths)];
  const commits = await repository.firstParentChanges(tip, start, roots);
  const ids = commits.length > 0 ? [...start, ...commits.map(({ id }) => id)] : [];
  const listings = [...(since ? [] : [new Map()]), ...(await repository.filesAt(ids, roots, watching(paths)))];
  const changes = commits.map((commit, n) => ({ ...commit, edits: editsOf(listings[n], listings[n + 1]) }));
  return { tip, paths, changes: changes.filter(({ edits }) => edits.length > 0) };
}

function editsOf(before: GitFiles = new Map(), after: GitFiles = new Map()): LineChange["edits"] {
  const differs = ([path, { id, mode }]: [string, GitFile]): boolean =>
    before.get(path)?.id !== id || before.get(path)?.mode !== mode;
  const deleted = [...before.keys()].filter((path) => !after.has(path));
  return [...[...after].filter(differs), ...deleted.map((path) => [path, undefined] as const)];
}

/** An earlier scan, cut where the two lines part and carried on to `tip`; `undefined` if they do not part at one commit. */
async function continued(repository: Repository, known: Scan, tip: string): Promise<Scan | undefined> {
  if (!(await repository.resolve(known.tip))) return undefined;
  const lineDownTo = async (end: string, other: string): Promise<string[]> => [
    ...new Graph(await parentsIn(repository, [end], [other])).linesOf([end]),
  ];
  const [own, theirs] = await Promise.all([lineDownTo(tip, known.tip), lineDownTo(known.tip, tip)]);
  const fork = own.pop();
  if (fork !== theirs.pop()) return undefined;
  const [lost, since] = [new Set(theirs), await scan(repository, tip, known.paths, fork)];
  return { ...since, changes: [...known.changes.filter(({ id }) => !lost.has(id)), ...since.changes] };
}
