// A policy that cannot be followed must not land, and one that has landed must not refuse its repair.
import { type Commit, history, mergeBases } from "../commit.js";
import { policyText } from "../files.js";
import type { Project } from "../project.js";
import type { Fault } from "./account.js";
import type { Publication } from "./publication.js";

const leadsTo = (start: string | undefined, tip: Commit) => [...history(tip)].some(({ id }) => id === start);

export function badStart({ start }: Project, ...tips: Commit[]): Fault[] {
  return start && !tips.some((tip) => leadsTo(start, tip)) ? [{ kind: "bad-start", after: start.slice(0, 7) }] : [];
}

export function badPublished({ published }: Project, { main }: Publication): Fault[] {
  return published && published !== main ? [{ kind: "bad-published", after: published }] : [];
}

/** The policy that would hold once a branch has landed. */
export function policyAfter(known: Publication, end: Commit): Project {
  const isOld = mergeBases(end, known.tip).some(({ project }) => policyText(project) === policyText(end.project));
  return isOld ? known.policy : end.project;
}

/** A `start` that already leads nowhere on the published branch is that branch's fault. */
export function newBadStart(known: Publication, policy: Project, ...tips: Commit[]): Fault[] {
  const isOld = policy.start === known.policy.start && !leadsTo(policy.start, known.tip);
  return isOld ? [] : badStart(policy, ...tips);
}
