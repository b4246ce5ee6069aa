import { memoize, once } from "../../core/memo.js";

/** A tag or a branch, other than the published one, whose IDs count as published too. */
export interface Release {
  /** As a person would say it: `v1.0`, `release/1`. */
  name: string;
  commit: string;
  isTag?: boolean;
}

/** The tips of the published lines. */
export interface Refs {
  main: string | undefined;
  /** Of two that disagree, the later in this list is at fault. */
  releases: readonly Release[];
}

/** Commits and their parents, held in memory. */
export class Graph {
  private readonly places = once(() => new Map([...this.parents.keys()].map((commit, place) => [commit, place])));

  /** Parents come before their children. */
  constructor(readonly parents: ReadonlyMap<string, readonly string[]>) {}

  /** Every ledger asks this of the same refs. */
  readonly lines = memoize((refs: Refs) => new Lines(this, refs));

  parentsOf(commit: string): readonly string[] {
    return this.parents.get(commit) ?? [];
  }

  /** The commits on the first-parent lines of some tips. */
  linesOf(tips: readonly (string | undefined)[]): Set<string> {
    return this.reach(tips, (commit) => this.parentsOf(commit).slice(0, 1));
  }

  /** The tips, and all that they descend from. */
  ancestorsOf(tips: readonly (string | undefined)[]): Set<string> {
    return this.reach(tips, (commit) => this.parentsOf(commit));
  }

  /** A commit is its own ancestor. */
  isAncestor(ancestor: string, commit: string): boolean {
    if (!this.parents.has(ancestor)) return false;
    const placeOf = (id: string): number => this.places().get(id) ?? -1;
    const later = (id: string): string[] => this.parentsOf(id).filter((parent) => placeOf(parent) >= placeOf(ancestor));
    return this.reach([commit], later).has(ancestor);
  }

  private reach(tips: readonly (string | undefined)[], next: (commit: string) => readonly string[]): Set<string> {
    const found = new Set(tips.filter((tip) => tip !== undefined));
    for (const commit of found) for (const other of next(commit)) found.add(other);
    return found;
  }
}

/** Which commits of a graph are published, and which of them each commit answers to. */
export class Lines {
  readonly main: ReadonlySet<string>;
  readonly published: ReadonlySet<string>;
  /** Those that a published commit descends from, such as the commits of a side branch that was merged. */
  readonly landed = once(() => this.graph.ancestorsOf([...this.published]));
  /** The published ones, parents first. */
  readonly inOrder = once(() => [...this.graph.parents.keys()].filter((commit) => this.published.has(commit)));
  /** The commits of the published branch at which other lines leave it. */
  readonly forks = once(() =>
    this.inOrder()
      .flatMap((commit) => (this.main.has(commit) ? [] : this.basesOf(commit)))
      .filter((commit) => this.main.has(commit)),
  );
  private readonly bases = new Map<string, readonly string[]>();

  constructor(
    private readonly graph: Graph,
    { main, releases }: Refs,
  ) {
    this.main = graph.linesOf([main]);
    this.published = releases.length === 0 ? this.main : graph.linesOf([main, ...releases.map(({ commit }) => commit)]);
  }

  /**
   * The commits whose past a commit must keep: the nearest published ones, or for a commit that has not landed, the
   * nearest that have. The first has the say, and is a published commit's first parent, or else the published branch's.
   */
  basesOf(commit: string): readonly string[] {
    const parents = this.graph.parentsOf(commit);
    const isPublished = this.published.has(commit);
    if (isPublished && parents.length < 2) return parents;
    if (isPublished && this.published.size === this.main.size) return parents.slice(0, 1);
    const known = this.bases.get(commit);
    if (known) return known;

    const found = this.nearest(commit);
    const onMain = found.filter((base) => this.main.has(base));
    const isNewest = (base: string, among: readonly string[]): boolean =>
      !among.some((other) => other !== base && this.graph.isAncestor(base, other));
    const first = isPublished ? parents.slice(0, 1) : onMain.filter((base) => isNewest(base, onMain));
    const bases = [...new Set([...first, ...found.filter((base) => isNewest(base, found))])];
    this.bases.set(commit, bases);
    return bases;
  }

  /** In the order of the parents that lead to them. */
  private nearest(commit: string): string[] {
    const isLanded = (id: string): boolean => this.published.has(id) || this.landed().has(id);
    const isBase = isLanded(commit) ? (id: string) => this.published.has(id) : isLanded;
    const [seen, waiting] = [new Set<string>(), this.graph.parentsOf(commit).toReversed()];
    for (let id = waiting.pop(); id !== undefined; id = waiting.pop()) {
      if (seen.has(id)) continue;
      seen.add(id);
      if (!isBase(id)) waiting.push(...(this.bases.get(id) ?? this.graph.parentsOf(id)).toReversed());
    }
    return [...seen].filter(isBase);
  }
}
