import { type Commit, contains, history, mergeBases } from "../commit.js";
import { RELEASE_BRANCH } from "../files.js";
import type { Project } from "../project.js";
import {
  type Account,
  asOptional,
  damageIn,
  draftFaults,
  EMPTY,
  type Fact,
  type Fault,
  factsOf,
  faultsIn,
  identity,
  isWaived,
  keepsMeaning,
  type PublishedCommit,
  publish,
  publishedLine,
  sameId,
  tombstonesIn,
  without,
} from "./account.js";

/** The server's refs, by their short names, as it has them or as a clone last saw them. */
export type Refs = ReadonlyMap<string, Commit>;

export const isTag = (ref: string) => /^v\d/.test(ref);

const USUAL_NAMES = ["main", "master", "trunk"];

const sameName = (a: Fact) => (b: Fact) => sameId(a)(b) && a.name === b.name;
const sameRow = (a: Fact) => (b: Fact) => sameId(a)(b) && identity(a) === identity(b);
const isOfDraft = ({ kind }: Fault) => kind === "born-retired" || kind === "low";
const hasLedger = ({ ledgers }: Project, abi: number) => ledgers.some((each) => each.abi === abi && !each.damage);
const accountOf = ({ project }: Commit) => publish(EMPTY, project);

/** What the published branch and the releases have given out, at one moment. */
export class Publication {
  readonly tip: Commit;
  readonly policy: Project;
  readonly line: PublishedCommit[];
  readonly releases: { ref: string; commit: Commit }[];
  /** The published branch's alone, and that together with the releases'. */
  readonly account: Account;
  private readonly given: Account;

  constructor(
    readonly refs: Refs,
    readonly main: string,
    policy?: Project,
  ) {
    this.tip = refs.get(main) as Commit;
    this.policy = policy ?? this.tip.project;
    this.line = publishedLine(this.tip, this.policy.start);
    this.account = this.line.at(-1)?.account ?? EMPTY;
    const start = this.line[0]?.commit as Commit;
    this.releases = [...refs]
      .filter(([ref, commit]) => this.isRelease(ref) && (commit === start || !contains(start, commit)))
      .map(([ref, commit]) => ({ ref, commit }));
    this.given = withReleases(this.account, this.releases);
  }

  with(ref: string, commit: Commit, policy?: Project) {
    return new Publication(new Map(this.refs).set(ref, commit), this.main, policy);
  }

  /** Another branch with a usual name keeps its IDs too, or creating one could unpublish the first. */
  isRelease(ref: string) {
    if (USUAL_NAMES.includes(ref)) return ref !== this.main && this.policy.published !== this.main;
    return this.policy.releases && (isTag(ref) || ref === RELEASE_BRANCH);
  }

  unwaived(faults: readonly Fault[]) {
    return faults.filter((fault) => !isWaived(fault, this.policy.waivers));
  }

  /** The newest published commit that a commit descends from. */
  private lastMet(commit: Commit) {
    const met = history(commit);
    return this.line.findLast((step) => met.has(step.commit)) ?? { commit: undefined, account: EMPTY, standing: [] };
  }

  /** What a commit breaks of all that it has met, less the faults that it inherits from the published branch. */
  brokenBy(commit: Commit): Fault[] {
    const met = this.lastMet(commit);
    const bases = mergeBases(commit, this.tip);
    const kept = this.withLanded(met.account, bases);
    // A merge base that has landed by a merge may have mended what stood where it left.
    const standing = bases.some((base) => base === met.commit) ? met.standing : [];
    const inherited = [...standing, ...bases.flatMap(({ project }) => faultsIn(project, kept))];
    const releases = this.releases.filter((release) => release.commit !== commit);
    const shared = releases.flatMap((release) => mergeBases(commit, release.commit));
    // A ledger that was released only after the next ABI began has never had its meanings published.
    const isPinned = ({ abi, id }: Fault) =>
      this.given.facts.some((fact) => fact.abi === abi && fact.id === id && fact.meaning);
    const unlessUnpinned = (fault: Fault) => (fault.kind === "meaning" && !isPinned(fault) ? asOptional(fault) : fault);
    const isWrong = (fault: Fault) => !isAsIn(this.given, fault, commit);
    return [
      ...without(faultsIn(commit.project, kept), inherited).filter(isWrong).map(unlessUnpinned),
      ...shared.filter((base) => base !== commit).flatMap((base) => this.lostFrom(base, commit)),
      // In a ledger that was not released where the branch left, it depends on how the branch lands.
      ...tombstonesIn(commit.project, (abi) => !kept.released.includes(abi))
        .filter(isWrong)
        .map(asOptional),
    ];
  }

  /** A merge base may have rows that were published only later: it was merged since, or its ledger released. */
  private withLanded(account: Account, bases: readonly Commit[]): Account {
    const released = this.given.released.filter((abi) => bases.some(({ project }) => hasLedger(project, abi)));
    const start = { ...account, released: [...account.released, ...released] };
    const { facts } = bases.reduce((sum, { project }) => publish(sum, project), start);
    return { ...start, facts: facts.filter((fact) => this.given.facts.some(sameName(fact))) };
  }

  /**
   * What a commit breaks of the published rows in a release, or in a commit that it shares with one. One that the
   * published branch contains adds nothing to that branch's account.
   */
  lostFrom(release: Commit, commit: Commit): Fault[] {
    if (contains(this.tip, release) && contains(commit, release)) return [];
    const isTip = this.releases.some((each) => each.commit === release);
    const own = isTip ? accountOf(release) : EMPTY;
    const landed = this.withLanded(EMPTY, [release]);
    const faults = [...faultsIn(commit.project, own), ...faultsIn(commit.project, landed)];
    const first = withReleases(
      this.account,
      this.releases.filter((older) => contains(release, older.commit)),
    );
    const lost = faults.filter((fault) => !isOfDraft(fault) && !isAsIn(first, fault, commit));
    // Two promises meet where a release takes in a fault that stands on the published branch.
    const made = without(lost, this.lastMet(commit).standing);
    return lost.map((fault) => (made.includes(fault) ? fault : asOptional(fault)));
  }

  /** The rows that a branch brought, and whose IDs have been given to something else, or passed. */
  clashes(end: Commit): Fault[] {
    const met = this.lastMet(end).account;
    const came = mergeBases(end, this.tip).flatMap(({ project }) => factsOf(project));
    return factsOf(end.project).flatMap((fact) => {
      const { abi, id } = fact;
      const isLanded = came.some(sameName(fact)) && this.given.facts.some(sameName(fact));
      const isBrought = !met.facts.some(sameId(fact)) && !came.some(sameRow(fact)) && !isLanded;
      if (isBrought && !this.given.facts.some(sameId(fact)))
        return draftFaults(fact, this.given).filter(({ kind }) => kind === "low");
      if (isBrought && !this.given.facts.some(sameRow(fact))) {
        return [{ kind: "collision", abi, id, after: identity(fact) }];
      }
      const hadMeaning = [...met.facts, ...came].some((old) => sameName(fact)(old) && old.meaning);
      const meanings = this.given.versions.filter(sameName(fact)).flatMap(({ meaning }) => meaning ?? []);
      if (hadMeaning || meanings.length === 0 || meanings.some((old) => keepsMeaning(old, fact.meaning))) return [];
      return [{ kind: "meaning", abi, id, before: meanings.at(-1)?.opcode, after: fact.meaning?.opcode }];
    });
  }

  /** Where a release disagrees with the published branch, or with another release on what that branch lacks. */
  divergences(): Fault[] {
    const releases = this.releases.map(({ ref, commit }) => ({ ref, facts: accountOf(commit).facts }));
    const related = (a: Fact) => (b: Fact) => a.abi === b.abi && (a.id === b.id || a.name === b.name);
    const agrees = (a: Fact) => (b: Fact) =>
      sameRow(a)(b) && (keepsMeaning(a.meaning, b.meaning) || keepsMeaning(b.meaning, a.meaning));
    const diverges = (fact: Fact) => {
      const onMain = this.account.versions.filter(related(fact));
      const meant = onMain.filter(({ meaning }) => meaning);
      if (onMain.length > 0) return !(meant.length > 0 && fact.meaning ? meant : onMain).some(agrees(fact));
      return releases.some(({ facts }) => !facts.filter(related(fact)).every(agrees(fact)));
    };
    return releases.flatMap(({ ref, facts }) =>
      facts.filter(diverges).map(({ abi, id }) => ({ kind: "diverged", abi, id, after: ref })),
    );
  }

  /** While two releases disagree on an ID, nothing says which of them a branch that has it must follow. */
  disputes(end: Commit): Fault[] {
    const met = this.lastMet(end).account.facts;
    const brought = factsOf(end.project).filter((fact) => !met.some(sameId(fact)));
    const continues = (ref = "") => contains(end, this.refs.get(ref) as Commit);
    const concerns = ({ abi, id, after }: Fault) =>
      continues(after) || brought.some((fact) => fact.abi === abi && fact.id === id);
    return this.divergences().filter(concerns).map(asOptional);
  }

  /** A ledger that cannot be read blocks, whoever broke it. */
  damageAt(commit: Commit): Fault[] {
    return damageIn(commit.project, this.lastMet(commit).account);
  }
}

/** A release comes after those that it descends from. */
function withReleases(account: Account, releases: readonly { commit: Commit }[]): Account {
  const oldestFirst = releases.map(({ commit }) => commit).sort((a, b) => history(a).size - history(b).size);
  return oldestFirst.map(accountOf).reduce(withRelease, account);
}

/** A release adds the IDs and names that nothing before it has given out. */
function withRelease(given: Account, release: Account): Account {
  const isGiven = ({ abi, id, name }: Fact) =>
    given.facts.some((fact) => fact.abi === abi && (fact.id === id || fact.name === name));
  const added = release.facts.filter((fact) => !isGiven(fact));
  return {
    released: [...given.released, ...release.released],
    facts: [...given.facts, ...added],
    versions: [...given.versions, ...added],
  };
}

/** Whether the value that a fault is about is the very one that an account has, as a backport's is. */
function isAsIn({ facts }: Account, { kind, abi, id }: Fault, { project }: Commit) {
  const fact = factsOf(project).find((each) => each.abi === abi && each.id === id);
  if (!fact || kind === "revived") return false;
  if (kind !== "meaning") return facts.some(sameRow(fact));
  const published = facts.find(sameName(fact))?.meaning;
  return published !== undefined && keepsMeaning(published, fact.meaning);
}
