import type { Report } from "../../core/report.js";
import type { Policy } from "../policy/policy.js";
import { reportBranch } from "./branch-report.js";
import type { Context } from "./context.js";
import type { RefDemand } from "./policy-check.js";
import { type Release, shortName } from "./published-ref.js";
import { releaseTest } from "./releases.js";

export interface ReleasePush {
  /** In full. */
  ref: string;
  /** `undefined` for a new release. */
  before: string | undefined;
  after: string;
  /** The tip of the published branch. */
  base: string | undefined;
  releases: readonly Release[];
}

/** Whether a ref publishes IDs: `history.releases` names it, or it is among the `others` of the published branch. */
export async function isReleaseRef(ref: string, policy: Policy, others: readonly Release[]): Promise<boolean> {
  const isOther = ref.startsWith("refs/heads/") && others.some(({ name }) => name === shortName(ref));
  return isOther || (await releaseTest(policy))(ref);
}

/** Judges a release's new tip as a branch that must also keep all that its old tip published. */
export function reportReleasePush(
  context: Context,
  { ref, before, after, base, releases }: ReleasePush,
  refs: RefDemand,
): Promise<Report> {
  const name = shortName(ref);
  const release = { name, commit: after, moving: true };
  const earlier = before ? [{ name: `${name} before this push`, commit: before }] : [];
  const others = releases.filter((other) => other.name !== name);
  return reportBranch(
    context,
    {
      base,
      releases: [...earlier, ...others, release],
      heads: [after],
      commits: context.policy.history.endOnly ? "end" : "each",
      pushed: { release, before },
    },
    refs,
  );
}
