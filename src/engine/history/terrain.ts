import { once } from "../../core/memo.js";
import { Graph, type Refs } from "../judge/graph.js";
import { PENDING } from "../judge/model.js";
import type { Context } from "./context.js";
import { Layouts } from "./layouts.js";
import type { LineChange } from "./line.js";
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
  const graphOf = async (include: string[], exclude: string[], below: [string, string[]][] = []): Promise<Graph> => {
    const commits = (await repository.commits({ include, exclude })).map(({ id, parents }) => [id, parents] as const);
    return new Graph(new Map([...below, ...commits, ...(pending ? [[PENDING, heads] as const] : [])]));
  };

  // Most gates speak only of what lies above one commit. All that is wanted below it is the line of its changes.
  const floor = releases.length === 0 ? (earlier[0] ?? main) : undefined;
  const above = await graphOf(tips, floor ? [floor] : []);
  const met = [...new Set([...tips, ...[...above.parents.values()].flat()])].filter((id) => !above.parents.has(id));
  const isAbove = floor !== undefined && met.every((id) => id === floor) && above.linesOf([main]).has(floor);
  const whole = once(async () => (floor ? graphOf(tips, []) : above));
  const near = isAbove ? above : await whole();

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
  const changes = await layouts.discover(main, { chains, releases: lines, others: apart, pending });
  if (!isAbove || layouts.namesCommits()) return { graph: await whole(), layouts, changes, range };
  const line = [...new Set([...changes.map(({ id }) => id).filter((id) => !above.parents.has(id)), floor])];
  const below = line.map((id, n): [string, string[]] => [id, line.slice(Math.max(0, n - 1), n)]);
  return { graph: new Graph(new Map([...below, ...above.parents])), layouts, changes, range };
}
