import { once } from "../../core/memo.js";
import type { Repository } from "../git/model.js";
import { Graph, type Refs } from "../judge/graph.js";
import { PENDING } from "../judge/model.js";
import type { Context } from "./context.js";
import { Layouts } from "./layouts.js";
import type { Edit, LineChange } from "./line.js";
import { outlinerOf, parentsIn } from "./outline.js";
import type { Revision } from "./revision.js";

/** The commits that a gate speaks of. */
export interface Extent {
  published: Refs;
  /** Where some published refs stood before. */
  earlier?: readonly string[];
  /** The last commits of a branch, and the index or the work tree as one more commit on top of them. */
  heads?: readonly string[];
  pending?: Revision;
}

/** Those commits as Git has them, with the places of the project's files in each. */
export interface Terrain {
  graph: Graph;
  layouts: Layouts;
  /** The commits of the published branch that change a watched file, oldest first. */
  changes: readonly LineChange[];
  /** What those do to the watched files, and what each commit of the other published lines does. */
  edits: ReadonlyMap<string, readonly Edit[]>;
  /** The commits that lead to the heads, and that the published branch lacks, parents first. */
  range: readonly string[];
}

/** Asks Git a few questions, however long the history is. */
export async function readTerrain(
  context: Context,
  { published, earlier = [], heads = [], pending }: Extent,
): Promise<Terrain> {
  const repository = context.repository.at("");
  const { main } = published;
  const releases = published.releases.map(({ commit }) => commit);
  const tips = [...new Set([...(main ? [main] : []), ...releases, ...earlier, ...heads])];
  const withPending = (...parts: Graph["parents"][]): Graph =>
    new Graph(new Map([...parts.flatMap((part) => [...part]), ...(pending ? [[PENDING, heads] as const] : [])]));

  // Many gates speak only of what lies above one commit. All that is wanted below it is the line of its changes.
  const floor = earlier[0] ?? main;
  const above = floor && releases.length === 0 ? await commitsAbove(repository, tips, floor, main) : undefined;
  const needs = { tips, main, floor, lines: [...releases, ...earlier] };
  const outliner = once(() => outlinerOf(repository, context.cache, needs));
  const near = withPending(above ?? (await (await outliner()).graph()).parents);

  const [onMain, landed] = [near.linesOf([main]), once(() => near.ancestorsOf([main]))];
  const wanted = near.ancestorsOf(heads);
  const range = [...near.parents.keys()].filter((id) => wanted.has(id) && !landed().has(id));
  const inRange = new Set(range);
  const forks = [...new Set([...heads, ...range.flatMap((id) => near.parentsOf(id))])].filter((id) => !inRange.has(id));
  const otherLines = near.linesOf([...releases, ...earlier]);
  const apart = [...near.parents.keys()].filter((id) => otherLines.has(id) && !onMain.has(id));
  const chains = [[...forks, ...range, ...(pending ? [PENDING] : [])], ...earlier.map((id) => [id, main ?? id])];

  const layouts = new Layouts(context);
  const forkOf = new Map<string, string | undefined>();
  for (const id of apart) {
    const [parent = ""] = near.parentsOf(id);
    forkOf.set(id, onMain.has(parent) ? parent : forkOf.get(parent));
  }
  const lines = releases.filter((id) => !onMain.has(id)).map((tip) => [forkOf.get(tip) ?? main ?? tip, tip] as const);
  const others = apart.flatMap((id) => [...near.parentsOf(id).slice(0, 1), id]);
  const changes = await layouts.discover(main, { chains, releases: lines, others, pending });
  const edits = new Map(changes.map(({ id, edits }) => [id, edits]));
  const [changed, names] = [[...edits.keys()], layouts.places.namedCommits()];
  for (const id of apart) edits.set(id, layouts.editsIn(id, near.parentsOf(id)[0]));
  if (above && names.length === 0) {
    const line = [...new Set([...changed.filter((id) => !above.has(id)), floor as string])];
    const below = new Map(line.map((id, n) => [id, line.slice(Math.max(0, n - 1), n)]));
    return { graph: withPending(below, above), layouts, changes, edits, range };
  }
  const { graph, with: graphWith } = await outliner();
  const named = main ? await placesOf(repository, names, main, (await graph()).linesOf([main])) : [];
  return { graph: withPending((await graphWith(changed, named)).parents), layouts, changes, edits, range };
}

/** The commits that lead from `floor` to the tips; `undefined` if any leads past it, or it is not on the published line. */
async function commitsAbove(
  repository: Repository,
  tips: readonly string[],
  floor: string,
  main: string | undefined,
): Promise<Graph["parents"] | undefined> {
  const parents = await parentsIn(repository, tips, [floor]);
  // Where a commit below the floor is missing, Git silently lists those that it can no longer reach, down to a root.
  const met = [...tips, ...[...parents.values()].flatMap((own) => (own.length > 0 ? own : "root"))];
  const isAbove = met.every((id) => id === floor || parents.has(id));
  return isAbove && new Graph(parents).linesOf([main]).has(floor) ? parents : undefined;
}

/** The commits that policies name, or where those meet the published branch. */
async function placesOf(
  repository: Repository,
  names: readonly string[],
  main: string,
  line: Set<string>,
): Promise<string[]> {
  const commits = (await Promise.all(names.map((name) => repository.resolve(name)))).filter((id) => id !== undefined);
  return (await Promise.all(commits.map((id) => (line.has(id) ? [id] : repository.mergeBases(main, id))))).flat();
}
