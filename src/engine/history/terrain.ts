import { once } from "../../core/memo.js";
import type { Repository } from "../git/model.js";
import { Graph, type Refs } from "../judge/graph.js";
import { PENDING } from "../judge/model.js";
import type { Context } from "./context.js";
import { Layouts, type Sought } from "./layouts.js";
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
  /** By each `start` and `accepted_until` that leads to a commit: that one, and where it meets the published branch. */
  named: ReadonlyMap<string, { commit: string; bases: string[] }>;
}

/** Asks Git a few questions, however long the history is. */
export async function readTerrain(context: Context, extent: Extent): Promise<Terrain> {
  const repository = context.repository.at("");
  const { published, earlier = [], heads = [], pending } = extent;
  const { main } = published;
  const releases = published.releases.map(({ commit }) => commit);
  const tips = [...new Set([...(main ? [main] : []), ...releases, ...earlier, ...heads])];
  const withPending = (...parts: Graph["parents"][]): Graph =>
    new Graph(new Map([...parts.flatMap((part) => [...part]), ...(pending ? [[PENDING, heads] as const] : [])]));

  // Many gates speak only of what lies above one commit. They need no outline, which a cold run reads all of history for.
  const floor = earlier[0] ?? main;
  const above = floor && releases.length === 0 ? await commitsAbove(repository, tips, floor, main) : undefined;
  const needs = { tips, main, floor, lines: [...releases, ...earlier] };
  const outliner = once(() => outlinerOf(repository, context.cache, needs));
  const outline = async (): Promise<Graph> => (await outliner()).graph();
  const near = above ? new Graph(above) : await outline();

  const { range, apart, sought } = soughtIn(near, extent);
  const layouts = new Layouts(context);
  const changes = await layouts.discover(main, sought);
  const edits = new Map(changes.map(({ id, edits }) => [id, edits]));
  const [changed, names] = [[...edits.keys()], layouts.places.namedCommits()];
  for (const id of apart) edits.set(id, layouts.editsIn(id, near.parentsOf(id)[0]));
  const named: Terrain["named"] =
    main && names.length > 0 ? await placesOf(repository, names, main, await outline()) : new Map();
  const terrain = { layouts, changes, edits, range, named };

  if (above && named.size === 0) {
    // All that is wanted below the floor is the line of its changes.
    const line = [...new Set([...changed.filter((id) => !above.has(id)), floor as string])];
    const below = new Map(line.map((id, n) => [id, line.slice(Math.max(0, n - 1), n)]));
    return { ...terrain, graph: withPending(below, above) };
  }
  const exact = [...named.values()].flatMap(({ bases }) => bases);
  return { ...terrain, graph: withPending((await (await outliner()).with(changed, exact)).parents) };
}

/** The commits off the published line: the `range` of a branch, and those of the other published lines, which are `apart`. */
function soughtIn(
  graph: Graph,
  { published: { main, releases }, earlier = [], heads = [], pending }: Extent,
): { range: string[]; apart: string[]; sought: Sought } {
  const [commits, tips] = [[...graph.parents.keys()], releases.map(({ commit }) => commit)];
  const [onMain, landed] = [graph.linesOf([main]), graph.ancestorsOf([main])];
  const [ofHeads, onOthers] = [graph.ancestorsOf(heads), graph.linesOf([...tips, ...earlier])];
  const range = commits.filter((id) => ofHeads.has(id) && !landed.has(id));
  const apart = commits.filter((id) => onOthers.has(id) && !onMain.has(id));
  const forks = [...heads, ...range.flatMap((id) => graph.parentsOf(id))].filter((id) => landed.has(id));
  const branch = [...new Set(forks), ...range, ...(pending ? [PENDING] : [])];

  // By commit that is apart: where its line left the published one.
  const forkOf = new Map<string, string | undefined>();
  for (const id of apart) {
    const [parent = ""] = graph.parentsOf(id);
    forkOf.set(id, onMain.has(parent) ? parent : forkOf.get(parent));
  }
  const sought: Sought = {
    chains: [branch, ...earlier.map((id) => [id, main ?? id])],
    releases: tips.filter((id) => !onMain.has(id)).map((tip) => [forkOf.get(tip) ?? main ?? tip, tip]),
    others: apart.flatMap((id) => [...graph.parentsOf(id).slice(0, 1), id]),
    pending,
  };
  return { range, apart, sought };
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

async function placesOf(
  repository: Repository,
  names: readonly string[],
  main: string,
  graph: Graph,
): Promise<Terrain["named"]> {
  const [line, places] = [graph.linesOf([main]), new Map<string, { commit: string; bases: string[] }>()];
  for (const name of names) {
    const commit = await repository.resolve(name);
    if (commit)
      places.set(name, { commit, bases: line.has(commit) ? [commit] : await repository.mergeBases(main, commit) });
  }
  return places;
}
