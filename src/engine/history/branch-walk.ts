import { faultKey, type Problem } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { sharedPrefix } from "../ledger/diff.js";
import type { Row } from "../ledger/model.js";
import { placeKey, placeKeyOf } from "../ledger/table.js";
import type { Symptom } from "../policy/rule.js";
import { type JudgedLedger, judgeStep } from "../policy/rules/ledger/judge.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import type { LedgerAccount } from "./account.js";
import type { BranchGraph, Step } from "./branch-graph.js";
import type { BranchMeanings } from "./branch-meanings.js";
import { isNoWorse, type MeaningFault } from "./catalog-version.js";
import type { KeptRows } from "./kept-rows.js";
import { madeAt } from "./version.js";

/** One step as it was judged. */
interface Judged {
  rows: JudgedLedger;
  /** The keys of the faults in its rows that it only has from the published branch. */
  inherited: ReadonlySet<string>;
  /** The faults of meaning that stand in it. */
  meanings: readonly MeaningFault[];
}

export interface Walked {
  end: JudgedLedger;
  problems: Symptom[];
  /** The step that brought the row which a problem is about. */
  arrivalOf(problem: Problem): string | undefined;
}

/** Judges one ledger at each step of a branch, and finds the step that made each fault. */
export class BranchWalk {
  /** A step is kept only until its last child has been judged. */
  private readonly judged = new Map<string, Judged>();
  private readonly made: { step: Step; problem: Symptom }[] = [];
  /** By `ID name`. */
  private readonly arrivals = new Map<string, string>();

  constructor(
    private readonly graph: BranchGraph,
    private readonly account: LedgerAccount,
    private readonly kept: KeptRows,
    private readonly meanings: BranchMeanings,
    private readonly rules: LedgerRules,
  ) {}

  async run(): Promise<Walked> {
    const { steps, version } = this.graph;
    // The published commits are read first, while the reader still has the newest of them.
    for (const step of steps) await this.kept.keptBy(step.bases);
    this.account.reader.expect(steps.filter((step) => this.twinOf(step) === -1).map(({ id }) => version(id)));

    const lastUse = new Map(steps.flatMap((step) => step.parents.map((parent) => [parent, step] as const)));
    for (const step of steps) {
      const parents: Judged[] = [];
      for (const parent of step.parents) parents.push(await this.stateOf(parent));
      for (const parent of step.parents) if (lastUse.get(parent) === step) this.judged.delete(parent);
      const judged = await this.judge(step, parents);
      this.judged.set(step.id, judged);
      if (step.reported !== "never") this.record(step, judged, parents);
    }

    const end = await this.stateOf(this.graph.end);
    const standing = new Set([...end.rows.standing.keys(), ...end.meanings.map(({ problem }) => faultKey(problem))]);
    const counted = this.made.filter(
      ({ step, problem }) => step.reported === "always" || standing.has(faultKey(problem)),
    );
    return {
      end: end.rows,
      problems: counted.map(({ step, problem }) => madeAt(step.id, problem)),
      arrivalOf: ({ abi_id, catalog_id }) => this.arrivals.get(`${abi_id} ${catalog_id}`),
    };
  }

  /** Which of a step's parents has the same file, or -1. */
  private twinOf({ id, parents }: Step): number {
    const fileOf = (commit: string): string | undefined =>
      this.graph.version(commit).find(this.account.ledger).file?.id;
    return parents.findIndex((parent) => fileOf(parent) === fileOf(id));
  }

  private async stateOf(id: string): Promise<Judged> {
    const known = this.judged.get(id);
    if (known) return known;
    const rows = await this.kept.stateAt(id);
    return { rows, inherited: new Set(faultsInRows(rows).map(faultKey)), meanings: [] };
  }

  private async judge(step: Step, parents: readonly Judged[]): Promise<Judged> {
    const rows = await this.judgeRows(step, parents);
    return { rows, inherited: await this.inheritedIn(step, rows), meanings: await this.meanings.at(step, rows) };
  }

  private async judgeRows(step: Step, parents: readonly Judged[]): Promise<JudgedLedger> {
    const { ledger, reader } = this.account;
    const version = this.graph.version(step.id);
    const published = await this.kept.keptBy(step.bases);
    const twin = parents[this.twinOf(step)]?.rows;
    if (twin && parents.length === 1 && twin.published === published) return { ...twin, problems: [] };
    const parsed = twin ? twin.parsed : await reader.read(version);
    return judgeStep(
      { path: version.find(ledger).path, parsed, published, isGiven: this.kept.isGiven, spec: ledger.spec },
      parents.map(({ rows }) => rows),
      this.rules,
    );
  }

  /** A row may be as its merge base has it, whatever the published branch has made of it, unless a release has it better. */
  private async inheritedIn({ bases, anchors }: Step, rows: JudgedLedger): Promise<Set<string>> {
    const faults = faultsInRows(rows);
    if (faults.length === 0) return new Set();
    const statesAt = (commits: readonly string[]): Promise<JudgedLedger[]> =>
      Promise.all(commits.map((id) => this.kept.stateAt(id)));
    const forks = await statesAt(bases.filter((id) => !this.graph.range.has(id)));
    const atForks = faults.filter((fault) => forks.some(({ standing }) => standing.has(faultKey(fault))));
    const inherited = new Set(atForks.map(faultKey));
    for (const { published, standing } of atForks.length > 0 ? await statesAt(anchors) : []) {
      const released = new Set<string | undefined>(published?.rows.map(placeKey));
      for (const fault of atForks) {
        if (released.has(placeKeyOf(fault)) && !standing.has(faultKey(fault))) inherited.delete(faultKey(fault));
      }
    }
    return inherited;
  }

  private record(step: Step, judged: Judged, parents: readonly Judged[]): void {
    const problems = [...newInRows(judged, parents), ...this.newInMeanings(judged, parents)];
    for (const problem of problems) this.made.push({ step, problem });
    for (const { abiId, catalogId } of laterRows(judged, parents[0])) {
      if (!this.arrivals.has(`${abiId} ${catalogId}`)) this.arrivals.set(`${abiId} ${catalogId}`, step.id);
    }
  }

  /**
   * The commit hook lets an entry that is at fault be edited harmlessly. Any other gate reports each of its values, since
   * the branch lands with the last, and needs a waiver that names that one.
   */
  private newInMeanings({ meanings }: Judged, parents: readonly Judged[]): Problem[] {
    const earlier = groupBy(
      parents.flatMap((parent) => parent.meanings),
      ({ problem }) => problem.abi_id,
    );
    const repeats = (old: MeaningFault, fault: MeaningFault): boolean =>
      faultKey(old.problem) === faultKey(fault.problem) ||
      (this.graph.branch.commits === "none" && isNoWorse(fault, old));
    const fresh = meanings.filter((fault) => !earlier.get(fault.problem.abi_id)?.some((old) => repeats(old, fault)));
    return fresh.map(({ problem }) => problem);
  }
}

function faultsInRows({ standing }: JudgedLedger): Problem[] {
  return [...standing.values()].filter(({ abi_id }) => abi_id !== undefined);
}

/** A fault that the parents only inherited becomes the step's own when its bases no longer have it, as after a merge. */
function newInRows({ rows, inherited }: Judged, parents: readonly Judged[]): Problem[] {
  const wasOnlyInherited = (key: string): boolean => {
    const holders = parents.filter((parent) => parent.rows.standing.has(key));
    return holders.length > 0 && holders.every((parent) => parent.inherited.has(key));
  };
  const outlived = rows.ledger ? faultsInRows(rows).filter((fault) => wasOnlyInherited(faultKey(fault))) : [];
  return [...rows.problems, ...outlived].filter((problem) => !inherited.has(faultKey(problem)));
}

/** A step's rows, from the first that its parent does not have so. */
function laterRows(step: Judged, parent: Judged | undefined): readonly Row[] {
  const [own, old] = [step.rows.ledger?.rows ?? [], parent?.rows.ledger?.rows ?? []];
  return own === old ? [] : own.slice(sharedPrefix(old, own));
}
