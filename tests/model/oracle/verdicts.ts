// What each gate must say. It must refuse if there is a fault, and accept if there is none.
import { isDeepStrictEqual } from "node:util";
import { type Commit, commitsAfter, contains, history, mergeBases } from "../commit.js";
import { filesOf } from "../files.js";
import { asOptional, damageIn, EMPTY, type Fault, factsOf, faultsIn, publishedLine, without } from "./account.js";
import { badPublished, badStart, newBadStart, policyAfter } from "./policy.js";
import type { Publication } from "./publication.js";

export interface Update {
  ref: string;
  commit: Commit;
}

export function ofAudit(known: Publication): Fault[] {
  const made = known.line.flatMap((step) => step.made);
  const unread = known.releases.flatMap(({ commit }) => damageIn(commit.project, EMPTY));
  const faults = [...made, ...unread, ...known.damageAt(known.tip), ...known.divergences()];
  return [...known.unwaived(faults), ...badStart(known.policy, known.tip)];
}

export function ofBranch(known: Publication, tip: Commit): Fault[] {
  // What a release holds cannot be rewritten, so only what still stands of it counts.
  const isOpen = (commit: Commit) =>
    commit === tip || !known.releases.some((release) => contains(release.commit, commit));
  const commits = commitsAfter(known.tip, tip).filter(isOpen);
  return [...known.unwaived(commits.flatMap((commit) => known.brokenBy(commit))), ...atEnd(known, tip)];
}

export function ofCommit(known: Publication, commit: Commit): Fault[] {
  const [head, merged] = commit.parents as [Commit, Commit?];
  const onlyReadme = isDeepStrictEqual(
    filesOf({ ...commit.project, readme: head.project.readme }),
    filesOf(head.project),
  );
  if (onlyReadme && !merged) return [];
  const old = known.brokenBy(head);
  const unread = known.damageAt(head);
  const sharedWithReleases = known.releases
    .flatMap((release) => mergeBases(head, release.commit))
    .filter((base) => !contains(known.tip, base))
    .flatMap(({ project }) => factsOf(project));
  // An earlier commit answers for these, but the hook may be the first to see them as they now are.
  const mayBeOld = ({ kind, abi, id }: Fault) =>
    unread.some((fault) => fault.abi === abi && id !== undefined) ||
    (merged && old.some((fault) => fault.kind === kind && fault.abi === abi && fault.id === id)) ||
    (kind === "collision" && sharedWithReleases.some((fact) => fact.abi === abi && fact.id === id));
  const made = known.unwaived(without(known.brokenBy(commit), old));
  return [...made, ...atEnd(known, commit)].map((fault) => (mayBeOld(fault) ? asOptional(fault) : fault));
}

function atEnd(known: Publication, end: Commit): Fault[] {
  const onMain = known.damageAt(known.tip);
  const damage = known.damageAt(end).map((fault) => ({ ...fault, optional: without([fault], onMain).length > 0 }));
  const start = newBadStart(known, policyAfter(known, end), end, known.tip);
  const disputes = known.disputes(end);
  const isDisputed = (clash: Fault) => disputes.some(({ abi, id }) => abi === clash.abi && id === clash.id);
  const clashes = known.unwaived(known.clashes(end)).filter((clash) => !isDisputed(clash));
  return [...clashes, ...disputes, ...damage, ...start];
}

/** Refs that are pushed together are judged in turn, the published branch first. */
export function ofPush(known: Publication, updates: readonly Update[]): Fault[] {
  const isMain = ({ ref }: Update) => ref === known.main;
  const faults: Fault[] = [];
  let before = known;
  for (const update of [...updates.filter(isMain), ...updates.filter((other) => !isMain(other))]) {
    const after = before.with(update.ref, update.commit, before.policy);
    const own = isMain(update) ? ofPublishing(before, update.commit) : ofOtherRef(before, update);
    faults.push(...own, ...before.unwaived(without(after.divergences(), before.divergences())));
    before = before.with(update.ref, update.commit);
  }
  return faults;
}

function ofPublishing(known: Publication, tip: Commit): Fault[] {
  const old = history(known.tip);
  const line = publishedLine(tip, known.policy.start);
  const made = line.filter(({ commit }) => !old.has(commit)).flatMap((step) => step.made);
  const staysOnLine = line.some(({ commit }) => commit === known.tip);
  const lost = staysOnLine ? [] : without(faultsIn(tip.project, known.account), known.line.at(-1)?.standing ?? []);
  const damage = damageIn(tip.project, line.at(-1)?.account ?? known.account);
  const policy = [...newBadStart(known, tip.project, tip), ...badPublished(tip.project, known)];
  return [...known.unwaived([...made, ...lost]), ...damage, ...policy];
}

function ofOtherRef(known: Publication, { ref, commit }: Update): Fault[] {
  const old = known.isRelease(ref) ? known.refs.get(ref) : undefined;
  const lost = known.unwaived(old ? known.lostFrom(old, commit) : []);
  return [...ofBranch(known, commit), ...lost, ...badPublished(policyAfter(known, commit), known)];
}
