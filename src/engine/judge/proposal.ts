import { faultKey } from "../../core/finding.js";
import type { Symptom } from "../policy/rule.js";
import { breaks } from "./catalog.js";
import { type Claim, type History, madeAt } from "./model.js";
import { changedDrafts, knownFaults, obstaclesOf } from "./soundness.js";
import type { Judged, Walk } from "./walk.js";

/** A commit that is not published, and those whose faults it need not answer for. */
export interface Proposed {
  commit: string;
  /** Its parents, or as many of them as are judged apart from it. */
  since: readonly string[];
  isReported: boolean;
}

/** A judged commit, with what its children need to know. */
export interface Outcome {
  judged: Judged;
  /** The keys of all that is wrong with it. */
  faults: ReadonlySet<string>;
  obstacles: readonly Symptom[];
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
  let last: Outcome | undefined;
  for (const { commit, since, isReported } of proposed) {
    const parents = since.flatMap((parent) => outcomes.get(parent) ?? []);
    const sibling = since.find((parent) => outcomes.has(parent) && basesOf(parent) === basesOf(commit));
    const twin = sibling === undefined ? undefined : outcomes.get(sibling);
    const isTwin = twin?.judged.version.content === (await history.version(commit)).content;
    const judged =
      twin && isTwin ? twin.judged : await walk.judge(commit, twin?.judged.past ?? (await walk.pastOf(commit)));
    const known = [judged.past.faults, ...parents.map(({ faults }) => faults)];
    const texts = [judged.past.unreadText, ...parents.map((parent) => parent.judged.parsed?.partial?.unreadText)];
    const isKnown = known.map((keys, n) => knownFaults(judged, keys, texts[n]));

    const [parent] = history.graph.parentsOf(commit).length === 1 && judged.past.isReleased ? parents : [];
    const made = [
      ...judged.claims.filter((claim) => !isKnown.some((keys) => keys.has(faultKey(claim)))),
      ...(parent && !isTwin ? changedDrafts(judged, parent.judged) : []),
    ];
    visit(
      commit,
      judged,
      isReported ? made.filter((claim) => !isNoWorse(claim, judged, since, proposed, outcomes)) : [],
    );

    const earlier = [...judged.past.obstacles, ...parents.flatMap(({ obstacles }) => obstacles)];
    last = {
      judged,
      // A fault cannot be seen in a file that is missing or broken, and is not new when the file comes back.
      faults: new Set([
        ...judged.claims.map(faultKey),
        ...(judged.rows ? [] : parents.flatMap(({ faults }) => [...faults])),
      ]),
      obstacles: obstaclesOf(judged).map(
        (problem) => earlier.find((old) => faultKey(old) === faultKey(problem)) ?? madeAt(commit, problem),
      ),
    };
    outcomes.set(commit, last);
    for (const used of since) if (lastUse.get(used) === commit) outcomes.delete(used);
  }
  return last;
}

/** Where only the newest commit is reported, an entry whose meaning is at fault already may still gain something. */
function isNoWorse(
  claim: Claim,
  { meanings }: Judged,
  since: readonly string[],
  proposed: readonly Proposed[],
  outcomes: ReadonlyMap<string, Outcome>,
): boolean {
  const now = meanings.problems.get(claim);
  const parent = now && proposed.find(({ commit, isReported }) => !isReported && since.includes(commit));
  const earlier = (parent && outcomes.get(parent.commit)?.judged.meanings.problems) || [];
  return [...earlier].some(
    ([old, then]) => now && then && old.rule === claim.rule && old.abi_id === claim.abi_id && !breaks(then, now),
  );
}
