import type { Snapshot } from "../../core/snapshot.js";
import type { GitFiles } from "../git/model.js";
import { requireWhole } from "../git/range.js";
import type { LedgerPolicy } from "../policy/policy.js";
import { type Context, withLaterVersions } from "./context.js";

export interface Branch {
  /** The tip of the published branch. */
  base: string | undefined;
  /** The branch's last commit, or the parents of `pending`. */
  heads: readonly string[];
  /** The index or the work tree, judged as one more commit. */
  pending?: Snapshot;
  /** Whose faults are reported besides those of `pending`: each commit after the base, the heads as one step, or none. */
  commits: "each" | "end" | "none";
}

/** A commit after the base, or the pending content. */
export interface Step {
  /** `PENDING` for what is not committed. */
  id: string;
  /** Steps, or commits of the published branch. */
  parents: readonly string[];
  /** Its own merge bases with the published branch. */
  bases: readonly string[];
  reported: boolean;
}

export const PENDING = "pending";

export interface BranchGraph {
  branch: Branch;
  /** Parents come before their children. */
  steps: Step[];
  /** The step, or the published commit, at which the branch ends. */
  end: string;
  /** The commits after the base. */
  range: readonly string[];
  ledgers: readonly LedgerPolicy[];
  /** The watched files of each commit that the graph names. */
  files: ReadonlyMap<string, GitFiles>;
  /** The ledgers in the pending content. */
  pending: ReadonlyMap<string, Uint8Array | undefined>;
}

/** Lays out a branch with a few questions to Git, however long it is. No committed ledger is read. */
export async function readBranch(
  context: Context,
  branch: Branch,
  listed: readonly LedgerPolicy[],
  others: readonly string[],
): Promise<BranchGraph> {
  const { repository } = context;
  const { base, heads } = branch;
  const range = { include: heads, exclude: base ? [base] : [] };
  const [commits] = await Promise.all([repository.commits(range), requireWhole(repository, range)]);
  const inside = new Set(commits.map(({ id }) => id));
  const named = [...new Set([...range.exclude, ...commits.flatMap(({ id, parents }) => [...parents, id]), ...heads])];

  const { ledgers, answer } = await withLaterVersions(
    listed,
    async (paths) => {
      const watched = [...paths, ...others];
      const [files, contents] = await Promise.all([
        repository.filesAt(named, watched),
        Promise.all(paths.map((path) => branch.pending?.read(path))),
      ]);
      return { files, pending: new Map(paths.map((path, n) => [path, contents[n]])) };
    },
    ({ files, pending }, path) => pending.get(path) !== undefined || files.some((found) => found.has(path)),
  );
  const files = new Map(named.map((id, n) => [id, answer.files[n] as GitFiles]));

  // A commit's merge bases are among its parents'. Git is asked which only when their files differ.
  const known = new Map<string, readonly string[]>();
  const content = (id: string): string => JSON.stringify([...(files.get(id) ?? [])].sort());
  const basesOf = async (parents: readonly string[]): Promise<readonly string[]> => {
    const candidates = [...new Set(parents.flatMap((parent) => known.get(parent) ?? parent))];
    // Two commits that lack a ledger are not alike: one may have deleted it, and its rows are still published.
    const whole = candidates.every((id) => ledgers.every(({ path }) => files.get(id)?.has(path)));
    const alike = candidates.length < 2 || (whole && new Set(candidates.map(content)).size === 1);
    return alike || !base ? candidates.slice(0, 1) : repository.mergeBases(base, ...parents);
  };
  for (const { id, parents } of commits) known.set(id, await basesOf(parents));

  const ends = heads.filter((id) => inside.has(id)).map((id) => ({ id, parents: known.get(id) ?? [] }));
  const steps: Step[] = (branch.commits === "each" ? commits : ends).map(({ id, parents }) => ({
    id,
    parents,
    bases: known.get(id) ?? [],
    reported: branch.commits !== "none",
  }));
  if (branch.pending) {
    // Where no commit is reported, a merge answers for the faults that it brings in from an unpublished branch.
    const parents = heads.flatMap((id, n) => (n > 0 && branch.commits === "none" ? (known.get(id) ?? id) : id));
    steps.push({ id: PENDING, parents, bases: await basesOf(heads), reported: true });
  }
  const end = branch.pending ? PENDING : (heads[0] as string);
  return { branch, steps, end, range: [...inside], ledgers, files, pending: answer.pending };
}
