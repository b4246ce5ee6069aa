import { join } from "node:path";
import { type Commit, short } from "./commit.js";
import type { Dice } from "./dice.js";
import { RELEASE_BRANCH } from "./files.js";
import { type Answer, answerOf, auditClone, auditServer, type calledHooks, checkBranch, type Hooks } from "./gates.js";
import { describe, type Fault } from "./oracle/account.js";
import { isTag, Publication } from "./oracle/publication.js";
import { ofAudit, ofBranch, ofCommit, ofPush, type Update } from "./oracle/verdicts.js";
import { firstProject, type Project } from "./project.js";
import { Clone, Server } from "./repositories.js";
import type { Tally } from "./tally.js";

export const GATES = ["pre-commit", "pre-push", "pre-receive", "check-abi-history", "audit"] as const;

const NO_HOOKS = ["--no-verify", "--receive-pack=git -c core.hooksPath=/dev/null receive-pack"];

/** Two clones and their server. Whatever goes through a gate here is also put to the oracle, and they must agree. */
export class Team {
  readonly log: string[] = [];
  readonly main: string;
  readonly server: Server;
  readonly clones: [Clone, Clone];
  private readonly hooks: Hooks;
  private serial = 0;

  constructor(
    folder: string,
    readonly dice: Dice,
    private readonly tally: Tally,
    makeHooks: typeof calledHooks,
  ) {
    this.main = dice.chance(0.2) ? "trunk" : "main";
    this.server = new Server(join(folder, "server.git"), this.main);
    const clone = (name: string) => new Clone(name, join(folder, name), this.server, this.main);
    const [one, two] = [clone("one"), clone("two")];
    const project = { ...firstProject(dice.chance(0.85)), releases: dice.chance(0.4) };
    const commit = this.record(one, project, `start on ${this.main}: ${JSON.stringify(project)}`);
    one.push([{ ref: this.main, commit }]);
    two.fetch();
    two.reset(this.main, commit);
    this.clones = [one, two];
    this.hooks = makeHooks(this.server, this.clones);
  }

  /** A number that no name has had. */
  fresh = () => ++this.serial;
  note = (text: string) => void this.log.push(`    ${text}`);

  /** A release branch that was never pushed counts in the clone that has it. */
  knownTo({ branches, seen }: Clone, pushing: readonly Update[] = []) {
    const own = [...branches].filter(([name]) => name === RELEASE_BRANCH && !pushing.some(({ ref }) => ref === name));
    return new Publication(new Map([...own, ...seen]), this.main);
  }

  fetch(clone: Clone) {
    if (!clone.isBehind()) return;
    clone.fetch();
    this.note("fetch");
  }

  checkOut(clone: Clone, branch: string, commit: Commit) {
    if (clone.branch === branch && clone.head === commit) return;
    clone.reset(branch, commit);
    this.note(`check out ${branch} at ${short(commit)}`);
  }

  /** Commits with no hook, as a rebase or a revert does. */
  record(clone: Clone, project: Project, what: string) {
    clone.stage(project);
    const commit: Commit = { id: "", parents: clone.head ? [clone.head] : [], project };
    this.commitUnchecked(clone, commit, what);
    return commit;
  }

  /** Commits through the hook. A refusal is sometimes bypassed, and otherwise the change is dropped. */
  async commit(clone: Clone, project: Project, what: string, merged?: Commit) {
    const commit: Commit = { id: "", parents: merged ? [clone.head, merged] : [clone.head], project };
    clone.stage(project, merged);
    this.note(`stage: ${what}`);
    const answer = await this.hooks.commit(clone, commit, `Change ${this.fresh()}`);
    if (this.compare("pre-commit", ofCommit(this.knownTo(clone), commit), answer)) {
      this.note(`commit ${short(commit)}`);
    } else if (this.dice.chance(0.7)) {
      this.tally.count("step bypass the commit hook");
      this.commitUnchecked(clone, commit, "with --no-verify");
    } else {
      clone.reset(clone.branch, clone.head);
    }
    return clone.head === commit;
  }

  private commitUnchecked(clone: Clone, commit: Commit, what: string) {
    const { passed, output } = clone.commit(commit, `Change ${this.fresh()}`, "--no-verify");
    if (!passed) throw new Error(output);
    this.note(`commit ${short(commit)} ${what}`);
  }

  /** Pushes the current branch and any other refs, by force if need be. A refusal is sometimes bypassed. */
  async push(clone: Clone, others: readonly Update[] = []) {
    const all = [...others, { ref: clone.branch, commit: clone.head }];
    if (clone.isBehind(all.map(({ ref }) => ref))) this.fetch(clone);
    const updates = all.filter(({ ref, commit }) => this.server.refs.get(ref) !== commit);
    if (updates.length === 0) return;
    this.note(`push ${updates.map(({ ref, commit }) => `${ref} at ${short(commit)}`).join(", ")}`);
    this.compare("pre-push", ofPush(this.knownTo(clone, updates), updates), await this.hooks.prePush(clone, updates));
    const faults = ofPush(new Publication(this.server.refs, this.main), updates);
    if (this.compare("pre-receive", faults, await this.hooks.preReceive(clone, updates))) return;
    if (this.dice.chance(0.25)) this.pushUnchecked(clone, updates);
    else this.takeBack(clone, updates);
  }

  private pushUnchecked(clone: Clone, updates: readonly Update[]) {
    this.tally.count("step bypass the push hooks");
    this.note("push again, with the hooks off");
    const { passed, output } = clone.push(updates, ...NO_HOOKS);
    if (!passed) throw new Error(output);
  }

  private takeBack(clone: Clone, updates: readonly Update[]) {
    for (const { ref } of updates.filter((update) => isTag(update.ref))) clone.git("tag", "--delete", ref);
    const pushed = clone.seen.get(clone.branch);
    if (pushed) this.checkOut(clone, clone.branch, pushed);
  }

  async checkBranch(clone: Clone) {
    const report = await checkBranch(clone);
    this.compare("check-abi-history", ofBranch(this.knownTo(clone), clone.head), answerOf(report));
    return report;
  }

  /** In the clone if it has the published tip checked out, and otherwise on the server. */
  async audit(clone: Clone) {
    const inClone = clone.head === clone.seen.get(this.main);
    const known = inClone ? this.knownTo(clone) : new Publication(this.server.refs, this.main);
    this.note(`audit ${short(known.tip)} ${inClone ? "in the clone" : "on the server"}`);
    const report = await (inClone ? auditClone(clone) : auditServer(this.server, known.tip));
    this.compare("audit", ofAudit(known), answerOf(report));
  }

  private compare(gate: (typeof GATES)[number], faults: readonly Fault[], { passed, output }: Answer) {
    const reasons = [...new Set(faults.map(describe))].join("; ");
    const mustRefuse = faults.some(({ optional }) => !optional);
    if (passed && mustRefuse) throw new Error(`wrong pass by ${gate}: ${reasons}`);
    if (!passed && faults.length === 0) throw new Error(`false block by ${gate}:\n${output}`);
    this.note(passed ? `${gate} accepts` : `${gate} refuses: ${reasons}`);
    this.tally.count(`verdict ${gate} ${passed ? "accepts" : "refuses"}`);
    if (faults.length > 0 && !mustRefuse) this.tally.count(`verdict ${gate} may do either`);
    for (const kind of new Set(faults.map((fault) => fault.kind))) this.tally.count(`fault ${kind}`);
    return passed;
  }
}
