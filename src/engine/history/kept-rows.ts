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
  private readonly byId: ReadonlyMap<string, Row>;
  private readonly kept = new Map<string, Promise<Ledger | undefined>>();
  private readonly states = new Map<string, Promise<JudgedLedger>>();
  private readonly versions = new Map<string, Promise<ParsedLedger | undefined>>();

  constructor(
    private readonly graph: BranchGraph,
    private readonly account: LedgerAccount,
    private readonly given: Ledger | undefined,
  ) {
    this.byId = new Map(given?.rows.map((row) => [placeKey(row), row]));
  }

  /** Whether a row is one that has been given out, as a backport is, or a row that is put back. */
  readonly isGiven = (row: Row): boolean => {
    const given = this.byId.get(placeKey(row));
    return given !== undefined && sameIdentity(given, row);
  };

  /** The rows that a commit with these bases must keep. Bases with the same ledgers give the same object. */
  keptBy(bases: readonly string[]): Promise<Ledger | undefined> {
    return remember(this.kept, [...new Set(bases.map((id) => this.contentOf(id)))].join(), async () => {
      const ledgers = (await Promise.all(bases.map((id) => this.rowsAt(id)))).filter((ledger) => ledger !== undefined);
      return this.given && ledgers.length === 1 && ledgers[0] === this.given
        ? this.given
        : this.given && kindOf(this.account.ledger).met(this.given, ledgers, (row) => this.account.hasStrayed(row));
    });
  }

  /** A published commit, with the faults that stand in it. */
  stateAt(commit: string): Promise<JudgedLedger> {
    return remember(this.states, this.contentOf(commit), async () => {
      const { ledger } = this.account;
      const parsed = await this.parsedAt(commit);
      if (!parsed?.ledger && this.account.released)
        return (await this.graph.published.upTo(commit)).accountOf(ledger).last;
      const published = await this.keptBy([commit]);
      if (parsed === this.account.last.parsed && this.account.last.standing.size === 0)
        return { ...this.account.last, published };
      return judgeStep(
        {
          path: this.graph.version(commit).find(ledger).path,
          parsed,
          published,
          isGiven: this.isGiven,
          spec: ledger.spec,
        },
        [],
        kindOf(ledger).rules,
      );
    });
  }

  /** A missing or broken file does not unpublish its rows: they are then taken from the commits before it. */
  async rowsAt(commit: string): Promise<Ledger | undefined> {
    const whole = (await this.parsedAt(commit))?.ledger;
    return whole ?? (this.account.released ? (await this.stateAt(commit)).published : undefined);
  }

  private parsedAt(commit: string): Promise<ParsedLedger | undefined> {
    return remember(this.versions, this.contentOf(commit), () => this.account.reader.read(this.graph.version(commit)));
  }

  private contentOf(commit: string): string {
    return this.graph.version(commit).find(this.account.ledger).file?.id ?? commit;
  }
}

function remember<Value>(known: Map<string, Value>, key: string, work: () => Value): Value {
  if (!known.has(key)) known.set(key, work());
  return known.get(key) as Value;
}
