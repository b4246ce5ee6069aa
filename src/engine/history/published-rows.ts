import type { Problem } from "../../core/finding.js";
import { compareAbiIds } from "../ledger/abi-id.js";
import { sameIdentity, sameRow } from "../ledger/diff.js";
import type { Ledger, Row } from "../ledger/model.js";
import type { LedgerPolicy } from "../policy/policy.js";
import { baseline, type JudgedLedger } from "../policy/rules/ledger/judge.js";
import type { BranchGraph } from "./branch-graph.js";
import type { Context } from "./context.js";
import type { LedgerReader } from "./ledger-reader.js";
import { type Replay, replayUpTo } from "./line.js";

type State = Pick<Replay, "last" | "published">;

/** What the published branch holds of one ledger, at the commits where a branch meets it. */
export class PublishedRows {
  private readonly states = new Map<string, State>();
  private history: Promise<Replay> | undefined;

  constructor(
    private readonly context: Context,
    private readonly graph: BranchGraph,
    private readonly ledger: LedgerPolicy,
    private readonly reader: LedgerReader,
  ) {}

  /** A missing or broken file does not unpublish its rows: they are then taken from the commits before it. */
  async at(commit: string): Promise<State> {
    const { path, released } = this.ledger;
    const file = this.graph.files.get(commit)?.get(path);
    const known = this.states.get(commit) ?? (file && this.states.get(file.id));
    if (known) return known;
    const parsed = await this.reader.read(file);
    const whole = parsed?.ledger !== undefined || !released;
    const state = whole
      ? { last: baseline(path, parsed), published: released ? parsed?.ledger : undefined }
      : await replayUpTo(this.context, this.ledger, commit);
    this.states.set(whole && file ? file.id : commit, state);
    return state;
  }

  /** The rows that a commit with these merge bases must keep. */
  async keptBy(bases: readonly string[]): Promise<Ledger | undefined> {
    const ledgers = new Set<Ledger>();
    for (const base of bases) {
      const { published } = await this.at(base);
      if (published) ledgers.add(published);
    }
    if (ledgers.size < 2) return [...ledgers][0];

    // After a criss-cross merge the bases can disagree, as one may hold a draft that was renumbered when it landed.
    const tip = (await this.atTip()) ?? ([...ledgers][0] as Ledger);
    const key = (row: Row): string => `${row.abiId} ${row.operationKey}`;
    const statuses = new Map<string, Row["status"]>();
    for (const row of [...ledgers].flatMap(({ rows }) => rows)) {
      if (statuses.get(key(row)) !== "tombstone") statuses.set(key(row), row.status);
    }
    const rows = tip.rows.flatMap((row) => {
      const status = statuses.get(key(row));
      return status ? { ...row, status } : [];
    });
    return { ...tip, rows };
  }

  async atTip(): Promise<Ledger | undefined> {
    const { base } = this.graph.branch;
    return base ? (await this.at(base)).published : undefined;
  }

  /** The published branch's own faults, and its rows as they were first published. */
  async replayed(): Promise<Replay | undefined> {
    const { base } = this.graph.branch;
    if (base) this.history ??= replayUpTo(this.context, this.ledger, base);
    return this.history;
  }

  /** Drops the problems that only put back what the published branch itself broke. */
  async withoutRestores(problems: readonly Problem[], version: JudgedLedger): Promise<Problem[]> {
    if (!problems.some(({ rule }) => RESTORABLE.test(rule))) return [...problems];
    const first = (await this.replayed())?.published;
    return problems.filter((problem) => !first || !restores(problem, version, first));
  }
}

const RESTORABLE = /^ledger\/(header-changed|entry-changed|entry-removed|out-of-order|born-retired)$/;

function restores({ rule, abi_id, catalog_id }: Problem, { ledger, published }: JudgedLedger, first: Ledger): boolean {
  if (!ledger || !RESTORABLE.test(rule)) return false;
  if (rule === "ledger/header-changed")
    return ledger.schema === first.schema && ledger.intrinsicAbi === first.intrinsicAbi;
  // A row that gets its first ID back is reported under the ID that it leaves.
  const at = ledger.rows.findIndex((row) =>
    rule === "ledger/entry-removed" ? row.catalogId === catalog_id : row.abiId === abi_id,
  );
  const [before, row, after] = [ledger.rows[at - 1], ledger.rows[at], ledger.rows[at + 1]];
  const original = row && first.rows.find(({ abiId }) => abiId === row.abiId);
  if (!row || !original) return false;
  if (rule !== "ledger/out-of-order")
    return rule === "ledger/born-retired" ? sameRow(original, row) : sameIdentity(original, row);
  const inPlace =
    (!before || compareAbiIds(before.abiId, row.abiId) < 0) && (!after || compareAbiIds(row.abiId, after.abiId) < 0);
  return inPlace && sameIdentity(original, row) && !published?.rows.some(({ abiId }) => abiId === row.abiId);
}
