import { byText, once } from "../../core/memo.js";
import { isAncestor } from "../git/range.js";
import { sameIdentity } from "../ledger/diff.js";
import type { ParsedLedger } from "../ledger/format.js";
import type { Ledger, Row } from "../ledger/model.js";
import { placeKey } from "../ledger/table.js";
import { type JudgedLedger, judgeStep } from "../policy/rules/ledger/judge.js";
import type { LedgerAccount } from "./account.js";
import type { BranchGraph } from "./branch-graph.js";
import { kindOf } from "./ledger-kind.js";

/** What a branch must keep of one ledger: the published rows that it has met, each as it was published. */
export class KeptRows {
  private readonly byId = once(() => new Map(this.given?.rows.map((row) => [placeKey(row), row])));
  private readonly kept = new Map<string, Promise<Ledger | undefined>>();
  private readonly states = new Map<string, Promise<JudgedLedger>>();
  private readonly versions = new Map<string, Promise<ParsedLedger | undefined>>();

  constructor(
    private readonly graph: BranchGraph,
    private readonly account: LedgerAccount,
    private readonly given: Ledger | undefined,
  ) {}

  /** Whether a row is one that has been given out, as a backport is, or a row that is put back. */
  readonly isGiven = (row: Row): boolean => {
    const given = this.byId().get(placeKey(row));
    return given !== undefined && sameIdentity(given, row);
  };

  /** The rows that a commit with these bases must keep. Bases that have met the same rows give the same object. */
  async keptBy(bases: readonly string[]): Promise<Ledger | undefined> {
    const names = await Promise.all(bases.map((id) => this.nameOf(id)));
    return remember(this.kept, [...new Set(names)].join(), async () => {
      const { given, account } = this;
      const ledgers = (await Promise.all(bases.map((id) => this.rowsAt(id)))).filter((ledger) => ledger !== undefined);
      if (!given || (ledgers.length === 1 && ledgers[0] === given)) return given;
      const removed = (await Promise.all(bases.map(this.removedBefore))).flat();
      if (removed.length > 0) ledgers.push({ ...given, rows: removed });
      return kindOf(account.ledger).met(given, ledgers, (row) => account.hasStrayed(row));
    });
  }

  /** A published commit, with the faults that stand in it. */
  async stateAt(commit: string): Promise<JudgedLedger> {
    return remember(this.states, await this.nameOf(commit), async () => {
      const { ledger } = this.account;
      const parsed = await this.parsedAt(commit);
      if (!parsed?.ledger && this.account.released)
        return (await this.graph.published.upTo(commit)).accountOf(ledger).last;
      const published = await this.keptBy([commit]);
      if (parsed === this.account.last.parsed && this.account.last.standing.size === 0)
        return { ...this.account.last, published };
      const { path } = this.graph.version(commit).find(ledger);
      return judgeStep({ path, parsed, published, isGiven: this.isGiven, spec: ledger.spec }, [], kindOf(ledger).rules);
    });
  }

  /** A missing or broken file does not unpublish its rows: they are then taken from the commits before it. */
  async rowsAt(commit: string): Promise<Ledger | undefined> {
    const whole = (await this.parsedAt(commit))?.ledger;
    return whole ?? (this.account.released ? (await this.stateAt(commit)).published : undefined);
  }

  /** The rows that a commit lacks because the published branch had removed them. It has met them all the same. */
  private readonly removedBefore = byText(async (commit): Promise<Row[]> => {
    const { removals } = this.account;
    const own = removals.size > 0 ? (await this.parsedAt(commit))?.ledger : undefined;
    if (!own) return [];
    const present = new Set(own.rows.map(placeKey));
    const removed: Row[] = [];
    for (const [removal, ids] of removals) {
      const rows = ids.flatMap((id) => (present.has(id) ? [] : (this.byId().get(id) ?? [])));
      if (rows.length > 0 && (await isAncestor(this.graph.repository, removal, commit))) removed.push(...rows);
    }
    return removed;
  });

  private parsedAt(commit: string): Promise<ParsedLedger | undefined> {
    return remember(this.versions, this.contentOf(commit), () => this.account.reader.read(this.graph.version(commit)));
  }

  private contentOf(commit: string): string {
    return this.graph.version(commit).find(this.account.ledger).file?.id ?? commit;
  }

  /** The same for two commits that have met the same rows. */
  private async nameOf(commit: string): Promise<string> {
    return [this.contentOf(commit), ...(await this.removedBefore(commit)).map(placeKey)].join(" ");
  }
}

function remember<Value>(known: Map<string, Value>, key: string, work: () => Value): Value {
  if (!known.has(key)) known.set(key, work());
  return known.get(key) as Value;
}
