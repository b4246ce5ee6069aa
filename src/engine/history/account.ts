import { groupBy } from "../../core/group.js";
import type { CommitSummary } from "../git/model.js";
import { sameIdentity, sharedPrefix } from "../ledger/diff.js";
import type { Ledger, Row } from "../ledger/model.js";
import { isTableRow, placeKey, placeKeyOf } from "../ledger/table.js";
import { historyOf } from "../ledger/table-history.js";
import type { Symptom } from "../policy/rule.js";
import { baseline, type JudgedLedger, judgeStep } from "../policy/rules/ledger/judge.js";
import { isWaived } from "../policy/waivers.js";
import { type Context, rulesFor } from "./context.js";
import { kindOf } from "./ledger-kind.js";
import type { LedgerReader } from "./ledger-reader.js";
import { loweredVersion } from "./lowered-version.js";
import { type MeaningTrail, rowsByKey } from "./meaning-trail.js";
import { isReleasedIn, madeAt, type TrackedLedger, type Version } from "./version.js";

/** Sees each readable version, with the readable one before it. A released ledger's first version is its release. */
export type Visitor = (
  commit: CommitSummary,
  before: Ledger | undefined,
  after: Ledger | undefined,
  path: string,
) => void;

/** What one ledger has given out along a line of published commits: each row, and with it the meaning of its entry. */
export class LedgerAccount {
  /** The latest version, judged. */
  last: JudgedLedger;
  /** Each row as it was first published, whatever became of it. A change that was waived beforehand takes its place. */
  published: Ledger | undefined;
  /** A commit's own policy can put off a ledger's release. Nothing can take a release back. */
  released = false;
  /** Whether any version has had the file. */
  exists = false;
  /** Where a shallow clone hides the file's earlier versions: the first commit that it shows. */
  cutAt: string | undefined;
  readonly problems: Symptom[] = [];
  /** By ID: the version that first published it. */
  readonly arrivals = new Map<string, Version>();
  /** By commit: the IDs whose rows it removed, and which stay published. Another project's table may lose rows. */
  readonly removals = new Map<string, string[]>();
  /** The latest version whose catalog gives these rows their meaning. */
  joined: Version | undefined;
  /** By `ID key`: each row that has stood in a faulty version, or was published before one. */
  private readonly strays = new Map<string, Row[]>();
  private version: Version | undefined;
  /** The latest rows that could be read, and the latest that a visitor has seen. */
  private readable: Ledger | undefined;
  private visited: Ledger | undefined;

  constructor(
    private readonly context: Context,
    readonly ledger: TrackedLedger,
    readonly reader: LedgerReader,
    /** Absent where only the rows are wanted, since reading every old catalog is slow. */
    readonly trail: MeaningTrail | undefined,
  ) {
    this.last = baseline(ledger, undefined);
  }

  /** Takes a version as published, with nothing before it. */
  async begin(version: Version): Promise<void> {
    const { path, file } = version.find(this.ledger);
    const { spec } = this.ledger;
    this.last = baseline({ path, spec }, await this.reader.read(version), kindOf(this.ledger).rules);
    this.exists = file !== undefined;
    this.released = this.exists && isReleasedIn(version, this.ledger);
    this.readable = this.last.ledger;
    this.visited = this.last.ledger;
    this.last = { ...this.last, published: undefined };
    if (this.released) this.publish(version);
    this.record(version, this.last.problems);
    await this.followMeanings(version, undefined);
    this.version = version;
  }

  /** Judges the next published version against all that was published before it. */
  async advance(version: Version, { allowsTombstones = false } = {}): Promise<void> {
    const { path, file } = version.find(this.ledger);
    const earlier = this.version?.find(this.ledger).file;
    const hasChanged = file?.id !== earlier?.id;
    const isReleasing = !this.released && file !== undefined && isReleasedIn(version, this.ledger);
    const before = this.published;
    if (hasChanged) {
      // The commit that releases a ledger may also be the last to rebuild it.
      const released = !allowsTombstones && (this.released || (isReleasing && !earlier));
      const parsed = await this.reader.read(version);
      this.last = judgeStep(
        { path, parsed, published: before, spec: this.ledger.spec },
        [this.last],
        rulesFor(this.context, this.ledger, { released, drafts: false }),
      );
      this.record(version, this.last.problems);
      if (this.last.ledger || !file) this.readable = this.last.ledger;
    }
    this.exists ||= file !== undefined;
    this.released ||= isReleasing;
    if (this.released && (isReleasing || hasChanged)) this.publish(version);
    await this.followMeanings(version, before);
    this.version = version;
  }

  /** Shows a visitor what has changed since it last looked. An unreleased ledger is shown only if it still is one. */
  show(commit: CommitSummary, visit: Visitor): void {
    if (this.readable === this.visited || (this.ledger.released && !this.released)) return;
    visit(commit, this.visited, this.readable, this.ledger.path);
    this.visited = this.readable;
  }

  /** Whether the published branch has had this row, though it is not as published. */
  hasStrayed(row: Row): boolean {
    if (isTableRow(row)) return historyOf(this.published)?.hasHeld(row) ?? false;
    return this.strays.has(`${row.abiId} ${row.operationKey}`);
  }

  /** Whether it has had the row just so, and not only under this ID and key. */
  hasHad(row: Row): boolean {
    if (isTableRow(row)) return this.hasStrayed(row);
    return this.strays.get(`${row.abiId} ${row.operationKey}`)?.some((old) => sameIdentity(old, row)) ?? false;
  }

  private record({ id }: Version, problems: readonly Symptom[]): void {
    for (const problem of problems) this.problems.push(madeAt(id, problem));
  }

  /** Whether the policy had a waiver for a change before it landed. */
  private readonly wasAgreed = (problem: Symptom): boolean => isWaived(problem, this.version?.ownPolicy?.waivers ?? []);

  private publish(version: Version): void {
    const { problems, ledger } = this.last;
    const byId = groupBy(problems, placeKeyOf);
    const before = this.published?.rows ?? [];
    this.published = kindOf(this.ledger).publishedAfter(
      this.last,
      (row) => byId.get(placeKey(row))?.every(this.wasAgreed) ?? false,
    );
    const rows = this.published?.rows ?? [];
    const ids = rows.slice(sharedPrefix(before, rows)).map(placeKey);
    // An ID is a slice of its file's text, and would keep all of that in memory.
    for (const id of structuredClone(ids.filter((id) => !this.arrivals.has(id)))) this.arrivals.set(id, version);
    if (problems.length === 0 || this.ledger.spec) return;
    const removed = problems.flatMap(({ rule, abi_id = [] }) => (rule === "ledger/entry-removed" ? abi_id : []));
    if (removed.length > 0) this.removals.set(version.id, removed);
    for (const row of [...before, ...(ledger?.rows ?? [])]) {
      const key = `${row.abiId} ${row.operationKey}`;
      if (!this.hasHad(row)) this.strays.set(key, [...(this.strays.get(key) ?? []), row]);
    }
  }

  private async followMeanings(version: Version, before: Ledger | undefined): Promise<void> {
    const rows = (): Map<string, Row> => rowsByKey(before, this.last.ledger);
    if (!version.isJoinedTo(this.ledger)) return this.trail?.leave(rows);
    if (this.trail && this.joined) this.record(version, await loweredVersion(this.joined.catalog(), version.catalog()));
    this.joined = version;
    this.record(version, (await this.trail?.step(version.catalog(), rows, this.wasAgreed)) ?? []);
  }
}

export function unreleasedNote({ path }: TrackedLedger): string {
  return `${path} is unreleased, so it must be well formed, but its rows may still change`;
}
