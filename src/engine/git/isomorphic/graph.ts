import type { Range } from "../model.js";
import type { Objects, StoredCommit } from "../objects.js";

/**
 * The commit graph. isomorphic-git's own `log` is not topological, and its `findMergeBase` is slow and silent at a
 * shallow cut. These walks go by parents alone, so no clock's skew misleads them.
 */
export class Graph {
  private readonly known = new Map<string, StoredCommit>();

  constructor(
    private readonly objects: Objects,
    private readonly shallow: ReadonlySet<string>,
  ) {}

  /** One at which a shallow clone is cut has no parents. */
  async commit(id: string): Promise<StoredCommit> {
    const known = this.known.get(id);
    if (known) return known;
    const stored = await this.objects.commit(id);
    const commit = this.shallow.has(id) ? { ...stored, parents: [] } : stored;
    this.known.set(id, commit);
    return commit;
  }

  /** The commits themselves and all their ancestors. */
  async reachable(tips: readonly string[]): Promise<Set<string>> {
    const found = new Set(tips);
    for (const id of found) for (const parent of (await this.commit(id)).parents) found.add(parent);
    return found;
  }

  /** Parents come before their children. */
  async range({ include, exclude }: Range): Promise<StoredCommit[]> {
    if (include.every((id) => exclude.includes(id))) return [];
    const done = await this.reachable(exclude);
    const ordered: StoredCommit[] = [];
    const stack = [...include];
    for (let id = stack.at(-1); id !== undefined; id = stack.at(-1)) {
      if (!done.has(id)) {
        const commit = await this.commit(id);
        const parent = commit.parents.find((candidate) => !done.has(candidate));
        if (parent) {
          stack.push(parent);
          continue;
        }
        done.add(id);
        ordered.push(commit);
      }
      stack.pop();
    }
    return ordered;
  }

  async mergeBases(commit: string, others: readonly string[]): Promise<string[]> {
    if (others.includes(commit)) return [commit];
    const theirs = await this.reachable(others);
    const common = [...(await this.reachable([commit]))].filter((id) => theirs.has(id));
    const superseded = new Set(common.flatMap((id) => this.known.get(id)?.parents ?? []));
    return common.filter((id) => !superseded.has(id)).sort();
  }
}
