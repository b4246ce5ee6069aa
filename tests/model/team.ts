// A team at work on one repository. After each step a gate is asked, and must agree with the oracle.
import assert from "node:assert/strict";
import { auditHistory } from "../../src/commands/audit.js";
import { NO_CACHE } from "../../src/core/cache.js";
import type { Finding } from "../../src/core/finding.js";
import type { Report } from "../../src/core/report.js";
import { checkBranch } from "../../src/engine/history/check-branch.js";
import { checkPendingLedgers } from "../../src/engine/history/pending.js";
import { checkRefUpdate } from "../../src/engine/history/ref-update.js";
import type { MeaningReader } from "../../src/engine/ledger/meaning.js";
import { ledgerAlone } from "../../src/intrinsics/sources/ledger-alone.js";
import type { Dice } from "./dice.js";
import * as oracle from "./oracle/gates.js";
import type { Refs } from "./oracle/lines.js";
import { type Commit, filesOf, type Habits, type LedgerKey, MEANINGS, type Project } from "./project.js";
import type { Store } from "./store.js";

/** An entry's meaning is one word here, and any other word is a break. */
const meanings: MeaningReader<{ key: string; word: string; source: { path: string; line(): number } }> = {
  ...{ kind: "words", paths: [MEANINGS], required: true, versions: (blobs) => blobs, outline: () => [] },
  async read(snapshot, files) {
    const entries: [string, string][] = files.size > 0 ? JSON.parse(String(await snapshot.read(MEANINGS))) : [];
    return {
      meanings: entries.map(([key, word]) => ({ key, word, source: { path: "abi", line: () => 1 } })),
      faults: [],
    };
  },
  compare: ({ word: before }, { word: after }) =>
    before === after ? [] : [{ kind: "instruction", breaking: true, message: "differs", before, after }],
};
const source = { ...ledgerAlone(), meanings };

const ledgerOf = (path = "") => (path.includes("abi") ? "abi" : path.endsWith(".h") ? "header" : "data");
export const isRelease = (name: string) => /^(v|release\/)/.test(name);
const fullName = (name: string) => `refs/${name.startsWith("v") ? "tags" : "heads"}/${name}`;

export class Team {
  readonly refs = new Map<string, Commit>();
  readonly commits: Commit[] = [];
  readonly story: string[] = [];

  constructor(
    readonly dice: Dice,
    readonly habits: Habits,
    private readonly store: Store,
    readonly count: (what: string) => void,
  ) {}

  get main() {
    return this.refs.get("main");
  }

  label = (commit: Commit | undefined) =>
    this.commits.includes(commit) ? `#${this.commits.indexOf(commit)}` : "pending";

  /** What would be committed. */
  pending(project: Project, parents: Commit[]): Commit {
    const commit = { id: "", parents, project, ancestors: new Set(parents.flatMap(({ ancestors }) => [...ancestors])) };
    commit.ancestors.add(commit);
    return commit;
  }

  commit(project: Project, parents: Commit[]): Commit {
    const commit = this.pending(project, parents);
    commit.id = this.store.commit(
      filesOf(project, this.habits),
      parents.map(({ id }) => id),
    );
    this.commits.push(commit);
    return commit;
  }

  setRef(name: string, commit: Commit | undefined) {
    this.story.push(`  ${name} is ${commit ? this.label(commit) : "deleted"}`);
    if (commit) this.refs.set(name, commit);
    else this.refs.delete(name);
    this.store.setRef(fullName(name), commit?.id);
  }

  /** The commit hook. */
  askIndex(project: Project, parents: Commit[]) {
    const end = this.pending(project, parents);
    return this.ask("the commit hook", parents, project, checkPendingLedgers, (refs, ledger) =>
      oracle.branch(refs, end, true, ledger, this.habits),
    );
  }

  askBranch(head: Commit) {
    const end = this.pending(head.project, [head]);
    return this.ask(
      "check-abi-history",
      [head],
      head.project,
      (project) => checkBranch(project, {}),
      (refs, ledger) => oracle.branch(refs, end, false, ledger, this.habits),
    );
  }

  /** The oracle knows only verdicts. The rest of the report must be as it is with no cache. */
  askAudit() {
    const run = async (project) => {
      const report = await auditHistory(project);
      assert.equal(
        JSON.stringify(report),
        JSON.stringify(await auditHistory({ ...project, cache: async () => NO_CACHE })),
      );
      return report;
    };
    return this.ask("audit", [this.main], this.main.project, run, (refs, ledger) =>
      oracle.audit(refs, ledger, this.habits),
    );
  }

  /** The server's hook, for a published ref. */
  askPush(name: string, after: Commit | undefined) {
    const update = { ref: fullName(name), before: this.refs.get(name)?.id, after: after?.id };
    this.story.push(`  push ${after ? this.label(after) : "nothing"} to ${name}`);
    const run = async (project) => (await checkRefUpdate(project, update)).report;
    return this.ask("a push", [this.main], this.main.project, run, (refs, ledger) =>
      oracle.push(refs, name, after, ledger, this.habits),
    );
  }

  /** Gives the faults, on whose rules and commits the gate and the oracle agree. */
  private async ask(
    gate: string,
    heads: Commit[],
    files: Project,
    run: (project) => Promise<Report>,
    expect: (refs: Refs, ledger: LedgerKey) => oracle.Found[],
  ) {
    const releases = [...this.refs].filter(([name]) => isRelease(name)).map(([name, commit]) => ({ name, commit }));
    const refs = {
      main: this.main,
      releases: releases.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })),
    };
    const found = this.habits.ledgers.flatMap((ledger) =>
      expect(refs, ledger).map(([commit, fault]) => ({ ledger, commit, fault })),
    );

    this.store.checkOut(
      heads.map(({ id }) => id),
      filesOf(files, this.habits),
    );
    const errors = (await run({ ...this.store.open(), sourceFor: () => source })).findings.filter(
      ({ severity }) => severity === "error",
    );
    const placeOf = ({ commit }: Finding) => this.label(this.commits.find(({ id }) => id === commit));
    // Rows of our own ledger that shift together are one finding, under either of the two rules that each would get.
    const shifts = errors
      .filter(({ message }) => /later rows? renumbered|\) were renumbered/.test(message))
      .map(placeOf);
    const verdict = (ledger: string, rule: string, place: string) =>
      `${ledger} ${ledger === "abi" && shifts.includes(place) ? rule.replace("entry-changed", "entry-removed") : rule} at ${place}`;
    const said = errors.map((error) => verdict(ledgerOf(error.path), error.rule, placeOf(error)));
    const wanted = found.map(({ ledger, fault, commit }) => verdict(ledger, fault.rule, this.label(commit)));
    const account = () => [
      `${gate} on ${heads.map(this.label)} disagrees with the oracle`,
      ...errors.map(({ message }, n) => `  gate:   ${said[n]}: ${message}`),
      ...found.map(({ fault }, n) => `  oracle: ${wanted[n]}: ${fault.id}: ${fault.before} → ${fault.after}`),
    ];
    if (`${[...new Set(said)].sort()}` !== `${[...new Set(wanted)].sort()}`) assert.fail(account().join("\n"));

    this.count(`${gate} ${found.length > 0 ? "refuses" : "accepts"}`);
    for (const { ledger, fault } of found)
      this.count(`${fault.rule} in ${ledger === "abi" ? "our ledger" : "a table"}`);
    return found.map(({ fault }) => fault);
  }
}
