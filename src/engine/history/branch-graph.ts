import { byText } from "../../core/memo.js";
import type { Repository } from "../git/model.js";
import { isAncestor, requireWhole } from "../git/range.js";
import type { Context } from "./context.js";
import { Published } from "./published.js";
import type { Release } from "./published-ref.js";
import { PENDING, type Revision } from "./revision.js";
import type { TrackedLedger, Version } from "./version.js";

export interface Branch {
  /** The tip of the published branch. */
  base: string | undefined;
  releases: readonly Release[];
  /** The branch's last commit, or the parents of `pending`. */
  heads: readonly string[];
  /** The index or the work tree, judged as one more commit. */
  pending?: Revision;
  /** Whose faults are reported besides those of `pending`: each commit after the base, the heads as one step, or none. */
  commits: "each" | "end" | "none";
  /** Where a release is being pushed: the release as it will be, which is among `releases`, and its tip before. */
  pushed?: { release: Release; before: string | undefined };
}

/** A commit after the base, or the pending content. */
export interface Step {
  id: string;
  /** Steps, or commits of the published branch. */
  parents: readonly string[];
  /** The published commits whose rows it must keep: its merge bases, and its anchors. */
  bases: readonly string[];
  /** The nearest commits that a release holds. */
  anchors: readonly string[];
  /** What a release already holds cannot be rewritten, so its faults count only while they stand at the branch's end. */
  reported: "always" | "while standing" | "never";
}

export interface BranchGraph {
  repository: Repository;
  branch: Branch;
  published: Published;
  /** Parents come before their children. */
  steps: Step[];
  /** The step, or the published commit, at which the branch ends. */
  end: string;
  /** The merge bases of the end with the published branch. */
  forks: readonly string[];
  /** The commits after the base. */
  range: ReadonlySet<string>;
  version(id: string): Version;
}

/** Lays out a branch with a few questions to Git, however long it is, and walks the published branch. */
export async function readBranch(context: Context, branch: Branch): Promise<BranchGraph> {
  const { repository } = context;
  const { base, heads, pending, releases, pushed } = branch;
  const range = { include: heads, exclude: base ? [base] : [] };
  const [commits] = await Promise.all([repository.commits(range), requireWhole(repository, range)]);
  const inside = new Set(commits.map(({ id }) => id));
  const met = [...new Set([...commits.flatMap(({ parents }) => parents), ...heads])].filter((id) => !inside.has(id));
  const chain = [...met, ...inside, ...(pending ? [PENDING] : [])];
  const chains = [chain, ...(pushed?.before ? [[pushed.before]] : [])];
  const [published, released] = await Promise.all([
    Published.open(context, { tip: base, releases, chains, pending }).then((opened) => opened.walk()),
    releasedCommits(context, branch, inside),
    // Git passes over a missing commit on the excluded side, and would then take published commits for the branch's.
    base && !met.includes(base) && repository.count({ include: [base], exclude: [] }),
  ]);
  const version = byText((id) => published.layouts.version(id));

  // A commit's merge bases are among its parents'. Git is asked which only when their files differ.
  const forks = new Map<string, readonly string[]>();
  const anchors = new Map<string, readonly string[]>();
  const content = (id: string): string | undefined => contentOf(version(id), published.layouts.ledgers);
  const forksOf = async (parents: readonly string[]): Promise<readonly string[]> => {
    const candidates = [...new Set(parents.flatMap((parent) => forks.get(parent) ?? parent))];
    const alike =
      candidates.length < 2 ||
      candidates.every((id) => content(id) !== undefined && content(id) === content(candidates[0] as string));
    return alike || !base ? candidates.slice(0, 1) : repository.mergeBases(base, ...parents);
  };
  const anchorsOf = (parents: readonly string[]): string[] => [
    ...new Set(parents.flatMap((parent) => (released.has(parent) ? parent : (anchors.get(parent) ?? [])))),
  ];
  for (const { id, parents } of commits) {
    forks.set(id, await forksOf(parents));
    anchors.set(id, anchorsOf(parents));
  }

  const ends = heads.filter((id) => inside.has(id)).map((id) => ({ id, parents: forks.get(id) ?? [] }));
  const steps = (branch.commits === "each" ? commits : ends).map(({ id, parents }): Step => {
    const reported = branch.commits === "none" ? "never" : released.has(id) ? "while standing" : "always";
    return { id, parents, ...heldTo(forks.get(id), anchors.get(id)), reported };
  });
  const endForks = await forksOf(heads);
  if (pending) {
    // Where no commit is reported, a merge answers for the faults that it brings in from an unpublished branch.
    const parents = heads.flatMap((id, n) => (n > 0 && branch.commits === "none" ? (forks.get(id) ?? id) : id));
    steps.push({ id: PENDING, parents, ...heldTo(endForks, anchorsOf(heads)), reported: "always" });
  }
  const end = pending ? PENDING : (heads[0] as string);
  // A forced push leaves the old tip out of the graph, and its rows must be kept all the same.
  const old = pushed?.before;
  if (old && !anchorsOf([end]).includes(old) && (inside.has(old) || !(await isAncestor(repository, old, end)))) {
    steps.push({ id: end, parents: [end], ...heldTo(endForks, [old]), reported: "always" });
  }
  return { repository, branch, published, steps, end, forks: endForks, range: inside, version };
}

function heldTo(forks: readonly string[] = [], anchors: readonly string[] = []): Pick<Step, "bases" | "anchors"> {
  return { bases: [...forks, ...anchors], anchors };
}

/** The commits of the range that a release holds. One that is being pushed holds only what it did before. */
async function releasedCommits(
  { repository }: Context,
  { base, heads, releases, pushed }: Branch,
  range: ReadonlySet<string>,
): Promise<Set<string>> {
  const tips = releases.flatMap((release) => (release === pushed?.release ? (pushed.before ?? []) : release.commit));
  if (tips.length === 0 || range.size === 0) return new Set();
  const unreleased = await repository.commits({ include: heads, exclude: [...(base ? [base] : []), ...tips] });
  const own = new Set(unreleased.map(({ id }) => id));
  return new Set([...range].filter((id) => !own.has(id)));
}

/** Two commits that lack a ledger are not alike: one may have deleted it, and its rows are still published. */
function contentOf(version: Version, ledgers: readonly TrackedLedger[]): string | undefined {
  const files = ledgers.map((ledger) => version.find(ledger).file?.id);
  return files.includes(undefined) ? undefined : JSON.stringify([files, [...version.catalog().files].sort()]);
}
