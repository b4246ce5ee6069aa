import type { Cache } from "../../core/cache.js";
import { once } from "../../core/memo.js";
import type { Repository } from "../git/model.js";
import { Graph } from "../judge/graph.js";

// A history is mostly commits that no verdict speaks of. Its outline leaves those out, and keeps who descends from whom:
// of `A ← x ← y ← B ← z ← C` there remains `A ← B ← C`. It is cached, so Git is asked only for the commits that are new.

type Parents = Map<string, readonly string[]>;

interface Outline {
  /** It stands for these commits and all their ancestors. */
  tips: readonly string[];
  parents: Parents;
  /** The commits that have others in place of their true parents. On one line, the first of those is still on it. */
  shortened: Map<string, "on its line" | "anyhow">;
}

export interface Needs {
  tips: readonly string[];
  main: string | undefined;
  /** Each commit that is no ancestor of this one must be there as Git has it. */
  floor: string | undefined;
  /** So must those on the lines of these tips, down to the published branch. */
  lines: readonly string[];
}

/** Beyond so many tips that no gate has asked for, the outline starts afresh. */
const MOST_SPARE_TIPS = 200;

export interface Outliner {
  graph(): Promise<Graph>;
  /** The same, with some commits of the published line `present`, and some others with their `exact` parents. */
  with(present: readonly string[], exact: readonly string[]): Promise<Graph>;
}

export async function outlinerOf(repository: Repository, cache: Cache, needs: Needs): Promise<Outliner> {
  const key = { subject: "outline", inputs: [[...(await repository.shallowCuts())]] };
  const kept = cache.read<Outline>(key);
  const extended = kept && (await extend(repository, kept, needs.tips));
  const known = extended && serves(extended, needs) ? extended : undefined;
  const whole = once(async () => new Graph(await parentsIn(repository, needs.tips, [])));
  return {
    graph: once(async () => inOrder((known ?? (await whole())).parents, needs.tips)),
    async with(present, exact) {
      const all = { ...needs, lines: [...needs.lines, ...exact] };
      const line = new Graph(known?.parents ?? new Map()).linesOf([needs.main]);
      const hasAll = present.every((id) => line.has(id)) && exact.every((id) => known?.parents.has(id));
      const isEnough = known && hasAll && serves(known, all) && !exact.some((id) => known.shortened.has(id));
      // What another branch needed stays, or two branches would take turns to read all of history.
      const outline = isEnough
        ? known
        : shorten(await whole(), all, [...present, ...(kept?.parents.keys() ?? [])], exact);
      if (outline !== kept) cache.write(key, outline);
      return inOrder(outline.parents, needs.tips);
    },
  };
}

export async function parentsIn(
  repository: Repository,
  include: readonly string[],
  exclude: readonly string[],
): Promise<Parents> {
  return new Map((await repository.commits({ include, exclude })).map(({ id, parents }) => [id, parents]));
}

/** `undefined` if the new commits lead to one that was left out, or an old tip is gone. */
async function extend(repository: Repository, outline: Outline, tips: readonly string[]): Promise<Outline | undefined> {
  const fresh = tips.filter((tip) => !outline.parents.has(tip));
  if (fresh.length === 0) return outline;
  const found = await Promise.all(outline.tips.map((tip) => repository.resolve(tip)));
  if (found.includes(undefined) || found.length > tips.length + MOST_SPARE_TIPS) return undefined;
  const added = await parentsIn(repository, fresh, outline.tips);
  const [parents, met] = [new Map([...outline.parents, ...added]), new Set([...added.values()].flat())];
  // Git lists old commits too, if one between them and the old tips is missing.
  if (parents.size < outline.parents.size + added.size) return undefined;
  if (![...fresh, ...met].every((id) => parents.has(id))) return undefined;
  return { ...outline, parents, tips: [...outline.tips, ...fresh].filter((tip) => !met.has(tip)) };
}

function serves({ parents, shortened }: Outline, needs: Needs): boolean {
  const { line, exact } = demandsOn(new Graph(parents), needs);
  return !exact.some((id) => shortened.has(id)) && ![...line].some((id) => shortened.get(id) === "anyhow");
}

function demandsOn(graph: Graph, { tips, main, floor, lines }: Needs): { line: Set<string>; exact: string[] } {
  const [line, below] = [graph.linesOf([main]), graph.ancestorsOf([floor])];
  const above = [...graph.ancestorsOf(tips)].filter((id) => !below.has(id));
  return { line, exact: [...above, ...[...graph.linesOf(lines)].filter((id) => !line.has(id))] };
}

function shorten(whole: Graph, needs: Needs, present: readonly string[], exact: readonly string[]): Outline {
  const { line, exact: demanded } = demandsOn(whole, needs);
  const withParents = [...demanded, ...exact].flatMap((id) => [id, ...whole.parentsOf(id)]);
  const kept = new Set([...needs.tips, ...present, ...withParents]);
  const outline: Outline = { tips: needs.tips, parents: new Map(), shortened: new Map() };
  /** By commit: the newest that is kept, of itself and its ancestors, and that one's place in the history's order. */
  const standIns = new Map<string, { id: string; place: number }>();
  for (const [id, trueParents] of whole.parents) {
    const before = [...new Set(trueParents.flatMap((parent) => standIns.get(parent) ?? []))];
    // A merge must stay if it brings together commits of which neither descends from the other.
    const isStraight = before.length === 1 || (before.length > 1 && before.every((parent) => line.has(parent.id)));
    if (isStraight && !kept.has(id)) {
      standIns.set(
        id,
        before.reduce((newest, other) => (other.place > newest.place ? other : newest)),
      );
      continue;
    }
    const parents = before.map((parent) => parent.id);
    standIns.set(id, { id, place: standIns.size });
    outline.parents.set(id, parents);
    if (`${parents}` !== `${trueParents}`) outline.shortened.set(id, line.has(id) ? "on its line" : "anyhow");
  }
  return outline;
}

/** Parents first, in an order that depends neither on what was left out nor on what other gates have added. */
function inOrder(parents: ReadonlyMap<string, readonly string[]>, tips: readonly string[]): Graph {
  const [ordered, waiting]: [Parents, string[]] = [new Map(), tips.toReversed()];
  for (let id = waiting.at(-1); id !== undefined; id = waiting.at(-1)) {
    const own = parents.get(id) ?? [];
    const next = own.find((parent) => !ordered.has(parent));
    if (next) waiting.push(next);
    else ordered.set(waiting.pop() as string, own);
  }
  return new Graph(ordered);
}
