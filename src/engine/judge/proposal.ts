import { faultKey } from "../../core/finding.js";
import { breaks } from "./catalog.js";
import type { Judged } from "./commit.js";
import { type Claim, type History, madeAt } from "./model.js";
import type { Wrongs } from "./past.js";
import { changedDrafts, wrongsOf } from "./soundness.js";
import type { Walk } from "./walk.js";

/** A commit that is not published, and those whose faults it need not answer for. */
export interface Proposed {
  commit: string;
  /** Its parents, or as many of them as are judged apart from it. */
  since: readonly string[];
  isReported: boolean;
}

/** A judged commit, with what its children need to know. */
export interface Outcome extends Wrongs {
  judged: Judged;
  isReported: boolean;
}

/**
 * Judges commits that are not published, parents first, each against the past that it descends from. A fault is made by
 * the first commit that has it. Gives the outcome of the last.
 */
export async function judgeProposed(
  walk: Walk,
  history: History,
  proposed: readonly Proposed[],
  visit: (commit: string, judged: Judged, made: Claim[]) => void,
): Promise<Outcome | undefined> {
  const outcomes = new Map<string, Outcome>();
  const lastUse = new Map(proposed.flatMap(({ commit, since }) => since.map((parent) => [parent, commit] as const)));
  const basesOf = (commit: string): string => `${walk.lines.basesOf(commit)}`;
  /** By fault: the commit that made it and is not reported. A later one may still answer for it. */
  const makers = new Map<string, string>();
  let last: Outcome | undefined;
  for (const { commit, since, isReported } of proposed) {
    const parents = since.flatMap((parent) => outcomes.get(parent) ?? []);
    const sibling = since.find((parent) => outcomes.has(parent) && basesOf(parent) === basesOf(commit));
    const twin = sibling === undefined ? undefined : outcomes.get(sibling);
    const isMerge = history.graph.parentsOf(commit).length > 1;
    const isTwin = !isMerge && twin?.judged.version.content === (await history.version(commit)).content;
    const judged =
      twin && isTwin ? twin.judged : await walk.judge(commit, twin?.judged.past ?? (await walk.pastOf(commit)));
    const earlier = [judged.past, ...parents];
    const [parent] = !isMerge && judged.past.isReleased ? parents : [];
    const made: Claim[] = [
      ...judged.claims().filter((claim) => !earlier.some(({ faults }) => faults().has(faultKey(claim)))),
      ...(parent && !isTwin ? changedDrafts(judged, parent.judged) : []),
    ];
    const unreported = parents.find((outcome) => !outcome.isReported && outcome.judged.past === judged.past)?.judged;
    for (const claim of isReported ? [] : made) makers.set(faultKey(claim), commit);
    const told = isReported ? made.filter((claim) => !isNoWorse(claim, judged, unreported)) : [];
    visit(
      commit,
      judged,
      told.map((claim) => madeAt(makers.get(faultKey(claim)), claim)),
    );
    last = { judged, isReported, ...wrongsOf(commit, judged, judged.claims, earlier) };
    outcomes.set(commit, last);
    for (const used of since) if (lastUse.get(used) === commit) outcomes.delete(used);
  }
  return last;
}

/** Where only the newest commit is reported, an entry whose meaning is at fault already may still gain something. */
function isNoWorse(claim: Claim, { meanings }: Judged, parent: Judged | undefined): boolean {
  const now = meanings.problems.get(claim);
  return [...((now && parent?.meanings.problems) || [])].some(
    ([old, then]) => now && then && old.rule === claim.rule && old.abi_id === claim.abi_id && !breaks(then, now),
  );
}
