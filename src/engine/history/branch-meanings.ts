import { faultKey, type Problem } from "../../core/finding.js";
import { diffRows } from "../ledger/diff.js";
import type { Ledger, Row } from "../ledger/model.js";
import type { JudgedLedger } from "../policy/rules/ledger/judge.js";
import type { BranchGraph, Step } from "./branch-graph.js";
import {
  breaks,
  filesNotIn,
  type MeaningFault,
  meaningFaults,
  meaningProblems,
  type Pinned,
  readMeanings,
  unreadNote,
  unreadVerdict,
  type Verdict,
} from "./catalog-version.js";
import { type Context, guardsMeanings } from "./context.js";
import { loweredVersion } from "./lowered-version.js";
import { rowsInUse } from "./meaning-trail.js";
import { madeAt, type TrackedLedger, type Version } from "./version.js";

/** Holds the entries of a branch against what their rows were published with. Only the files that differ are read. */
export class BranchMeanings {
  /** Two steps with the same catalog, ledger and bases have the same faults. */
  private readonly known = new Map<string, Promise<MeaningFault[]>>();

  constructor(
    private readonly context: Context,
    private readonly graph: BranchGraph,
    private readonly ledger: TrackedLedger,
  ) {}

  /** The faults of meaning that stand in a step, old or new. */
  at({ id, bases }: Step, rows: JudgedLedger): Promise<MeaningFault[]> {
    const version = this.graph.version(id);
    if (!this.guards(version) || !rows.published) return Promise.resolve([]);
    const name = JSON.stringify([[...version.catalog().files], version.find(this.ledger).file?.id, bases]);
    const faults = this.known.get(name) ?? this.againstBases(version, bases, rows);
    this.known.set(name, faults);
    return faults;
  }

  /** The backports at the branch's end that have another meaning, and what could not be read there. */
  async atEnd(end: JudgedLedger, isGiven: (row: Row) => boolean): Promise<Verdict> {
    const { graph } = this;
    const version = graph.version(graph.end);
    if (!this.guards(version)) return { problems: [], notes: [] };
    const catalog = version.catalog();
    const verdict: Verdict = { problems: [], notes: [] };
    for (const fork of graph.forks)
      verdict.problems.push(...(await loweredVersion(graph.version(fork).catalog(), catalog)));
    for (const fork of end.published ? graph.forks : []) {
      const base = graph.version(fork).catalog();
      if (base.files.size === 0) continue;
      const [old] = (await readMeanings(base, filesNotIn(base, catalog))).faults;
      const unread = unreadVerdict(catalog, (await readMeanings(catalog, filesNotIn(catalog, base))).faults[0]);
      verdict.problems.push(...unread.problems);
      verdict.notes.push(...(old ? [unreadNote(base.snapshot, old)] : []), ...unread.notes);
    }
    const backports = diffRows(end.published?.rows ?? [], end.ledger?.rows ?? []).added.filter(
      (row) => row.status === "active" && isGiven(row),
    );
    if (backports.length > 0) verdict.problems.push(...(await this.backportProblems(version, backports)));
    return verdict;
  }

  private guards(version: Version): boolean {
    return guardsMeanings(this.context) && version.isJoinedTo(this.ledger);
  }

  private async againstBases(version: Version, bases: readonly string[], rows: JudgedLedger): Promise<MeaningFault[]> {
    const catalog = version.catalog();
    const faults = new Map<string, MeaningFault>();
    for (const id of bases) {
      const base = this.graph.version(id);
      const differing = filesNotIn(catalog, base.catalog());
      if (differing.length === 0) continue;
      const olds = base.isJoinedTo(this.ledger)
        ? await readMeanings(base.catalog(), filesNotIn(base.catalog(), catalog))
        : undefined;
      const news = (await readMeanings(catalog, differing)).byKey;
      // A large ledger has thousands of rows, and a change to a shard concerns few of them.
      const concerned = (ledger: Ledger | undefined): Ledger | undefined =>
        ledger && { ...ledger, rows: ledger.rows.filter(({ operationKey }) => news.has(operationKey)) };
      const met = await this.rowsMet(base, rowsInUse(concerned(rows.published), concerned(rows.ledger)));
      for (const [key, meaning] of news) {
        const [row, old] = [met.get(key), olds?.byKey.get(key)];
        if (!row) continue;
        const before = old && { meaning: old, reader: base.catalog().reader };
        for (const fault of await this.hold(row, before, { meaning, reader: catalog.reader }))
          faults.set(faultKey(fault.problem), fault);
      }
    }
    return [...faults.values()];
  }

  /** Of several bases, one may still have as a draft what another has published. */
  private async rowsMet(base: Version, rows: ReadonlyMap<string, Row>): Promise<ReadonlyMap<string, Row>> {
    const own = (await this.graph.published.accountOf(this.ledger).reader.read(base))?.ledger;
    if (!own) return rows;
    const unmet = new Set([...rows.values()].map(({ abiId }) => abiId));
    for (const { abiId } of own.rows) unmet.delete(abiId);
    return new Map([...rows].filter(([, row]) => !unmet.has(row.abiId)));
  }

  /** History is asked only where the base's own entry is missing, or is not kept: that entry may itself be the fault. */
  private async hold(row: Row, before: Pinned | undefined, now: Pinned): Promise<MeaningFault[]> {
    if (before && !breaks(before, now)) return meaningFaults(row, before, now);
    const { published } = this.graph;
    const pinned = await published.meaningOf(this.ledger, row);
    if (pinned && !breaks(pinned, now)) return [];
    const broken = (await published.departedMeaning(this.ledger, row)) ?? before ?? pinned;
    return broken ? meaningFaults(row, broken, now) : [];
  }

  /** A backport may carry the meaning that its row has now, or any that it has had. */
  private async backportProblems(version: Version, rows: readonly Row[]): Promise<Problem[]> {
    const { published } = this.graph;
    const catalog = version.catalog();
    const { byKey } = await readMeanings(catalog);
    const problems: Problem[] = [];
    for (const row of rows) {
      const meaning = byKey.get(row.operationKey);
      const pinned = meaning && (await published.meaningOf(this.ledger, row));
      const now = meaning && { meaning, reader: catalog.reader };
      if (!pinned || !now || !breaks(pinned, now)) continue;
      const first = await published.firstMeaningOf(this.ledger, row);
      const earlier = [...(first ? [first] : []), ...(await published.formerMeanings(this.ledger, row))];
      if (earlier.some((old) => !breaks(old, now))) continue;
      problems.push(...meaningProblems(row, pinned, now).map((problem) => madeAt(version.id, problem)));
    }
    return problems;
  }
}
