import { once } from "../../core/memo.js";
import type { CommitSummary } from "../git/model.js";
import type { Row } from "../ledger/model.js";
import { LedgerAccount, type Visitor } from "./account.js";
import { type Pinned, readMeanings } from "./catalog-version.js";
import { type Context, guardsMeanings } from "./context.js";
import { type Grants, readGrants } from "./grants.js";
import { Layouts } from "./layouts.js";
import { LedgerReader } from "./ledger-reader.js";
import { MeaningTrail } from "./meaning-trail.js";
import type { Release } from "./published-ref.js";
import { inOrderOfGiving } from "./releases.js";
import { PENDING, type Revision } from "./revision.js";
import type { TrackedLedger, Version } from "./version.js";

export interface PublishedQuery {
  /** The tip of the published branch; `undefined` if there is none yet. */
  tip: string | undefined;
  /** The commit on its line that is taken as published with nothing before it. Default: where the policy starts. */
  origin?: string;
  releases?: readonly Release[];
  /** More revisions that will be asked for, in chains that run from older to newer. */
  chains?: readonly (readonly string[])[];
  /** What `PENDING` stands for in those. */
  pending?: Revision;
}

export interface WalkOptions {
  /** Also judge every change of a meaning. Without it, meanings are read when one is asked for. */
  meanings?: boolean;
  visit?: Visitor;
}

/** A first-parent line: where it starts, and each commit that changes a watched file. */
interface Line {
  origin: string | undefined;
  changes: readonly CommitSummary[];
}

/**
 * The one account of what has been given out, which every gate asks. It is built by one walk along the published
 * branch's first-parent line, together with the releases, and it follows the project when its files move.
 */
export class Published {
  private readonly accounts = new Map<TrackedLedger, LedgerAccount>();
  private readonly withMeanings = once(() => this.again().walk({ meanings: true }));
  private readonly grants = new Map<TrackedLedger, Promise<Grants>>();

  private constructor(
    private readonly context: Context,
    readonly layouts: Layouts,
    private readonly line: Line,
    private readonly releases: readonly Release[],
  ) {}

  /** Finds the commits and the places that matter. No ledger is judged until `walk`. */
  static async open(context: Context, query: PublishedQuery): Promise<Published> {
    const { tip, chains = [], pending } = query;
    const releases = await inOrderOfGiving(context.repository, query.releases ?? [], tip);
    const layouts = new Layouts(context);
    const origin = query.origin ?? (await originFor(context, tip));
    const others = [...chains.flat(), ...releases.map(({ commit }) => commit)].filter((id) => id !== PENDING);
    const ends = [...chains.flatMap((chain) => chain.at(-1) ?? []), ...releases.map(({ commit }) => commit)];
    for (;;) {
      const watched = layouts.watched().length;
      const line = await readLine(context, layouts, tip, origin);
      await layouts.list([...idsOf(line), ...others], pending);
      const ids = idsOf(line);
      const pairs = ids.slice(-1).flatMap((newest) => ends.map((end): [string, string] => [newest, end]));
      if (layouts.watched().length === watched)
        await layouts.explore([ids, ...chains], pairs, origin ? undefined : ids);
      if (layouts.watched().length === watched) return new Published(context, layouts, line, releases);
    }
  }

  async walk({ meanings = false, visit }: WalkOptions = {}): Promise<this> {
    const { context, layouts, line } = this;
    const versions = idsOf(line).map((id) => layouts.version(id));
    for (const ledger of layouts.ledgers) {
      const reader = new LedgerReader(context.repository, ledger);
      const trail = meanings && guardsMeanings(context) ? new MeaningTrail() : undefined;
      this.accounts.set(ledger, new LedgerAccount(context, ledger, reader, trail));
    }
    const origin = line.origin ? versions.shift() : undefined;
    const cuts = await context.repository.shallowCuts();
    const starts = new Map<LedgerAccount, number>();
    for (const account of this.accounts.values()) {
      const unpublished = await this.changesBeforeStart(account.ledger);
      const first = versions[unpublished - 1] ?? origin;
      account.reader.expect([...(first ? [first] : []), ...versions.slice(unpublished)]);
      if (first) await account.begin(first);
      else if (versions[0]?.find(account.ledger).file && cuts.has(versions[0].id)) account.cutAt = versions[0].id;
      starts.set(account, unpublished);
    }
    for (const [n, commit] of line.changes.entries()) {
      for (const [account, start] of starts) {
        if (n < start) continue;
        await account.advance(versions[n] as Version);
        if (visit) account.show(commit, visit);
      }
    }
    return this;
  }

  /** The published branch's own account of each ledger. */
  all(): LedgerAccount[] {
    return [...this.accounts.values()];
  }

  accountOf(ledger: TrackedLedger): LedgerAccount {
    return this.accounts.get(ledger) as LedgerAccount;
  }

  /** The account of a ledger that another walk has tracked. */
  accountLike({ paths }: TrackedLedger): LedgerAccount | undefined {
    return this.all().find(({ ledger }) => ledger.paths.some((path) => paths.includes(path)));
  }

  /** Every ID of a ledger that the published branch or a release has given out. */
  grantsOf(ledger: TrackedLedger): Promise<Grants> {
    const grants =
      this.grants.get(ledger) ?? readGrants(this.context, this.layouts, this.accountOf(ledger), this.releases);
    this.grants.set(ledger, grants);
    return grants;
  }

  /** The account as it stood at an earlier commit, or at one that is leaving the line. That commit must have been listed. */
  async upTo(commit: string, options?: WalkOptions): Promise<Published> {
    const line = await readLine(this.context, this.layouts, commit, await originFor(this.context, commit));
    await this.layouts.list(idsOf(line));
    return new Published(this.context, this.layouts, line, []).walk(options);
  }

  /** The published meaning of a row whose entry the published branch has since broken or lost. */
  async departedMeaning(ledger: TrackedLedger, { operationKey }: Row): Promise<Pinned | undefined> {
    return (await this.trailOf(ledger))?.departedMeaning(operationKey);
  }

  /** The meanings that a row has had on the published branch, before changes that broke them. */
  async formerMeanings(ledger: TrackedLedger, { operationKey }: Row): Promise<readonly Pinned[]> {
    return (await this.trailOf(ledger))?.formerMeanings(operationKey) ?? [];
  }

  private async trailOf(ledger: TrackedLedger): Promise<MeaningTrail | undefined> {
    return this.accountOf(ledger).trail ?? (await this.withMeanings()).accountOf(ledger).trail;
  }

  /** The meaning that a row has now, wherever it was published. */
  async meaningOf(ledger: TrackedLedger, row: Row): Promise<Pinned | undefined> {
    const version = (await this.grantsOf(ledger)).releasedIn.get(row.abiId) ?? this.accountOf(ledger).joined;
    return (await this.departedMeaning(ledger, row)) ?? meaningIn(version, row);
  }

  /** The meaning with which the published branch first gave a row out. */
  firstMeaningOf(ledger: TrackedLedger, row: Row): Promise<Pinned | undefined> {
    return meaningIn(this.accountOf(ledger).arrivals.get(row.abiId), row);
  }

  /** How many of the line's commits a ledger's own `start` leaves behind. One that leads nowhere leaves none. */
  private async changesBeforeStart({ spec }: TrackedLedger): Promise<number> {
    const { repository } = this.context;
    const { changes } = this.line;
    const [start, last] = [spec?.start && (await repository.resolve(spec.start)), changes.at(-1)?.id];
    if (!start || !last) return 0;
    return changes.length - (await repository.at("").firstParentChanges(last, [start], this.layouts.watched())).length;
  }

  private again(): Published {
    return new Published(this.context, this.layouts, this.line, []);
  }
}

async function meaningIn(version: Version | undefined, { operationKey }: Row): Promise<Pinned | undefined> {
  const catalog = version?.catalog();
  const meaning = catalog && (await readMeanings(catalog)).byKey.get(operationKey);
  return meaning && { meaning, reader: catalog.reader };
}

async function readLine(
  { repository }: Context,
  layouts: Layouts,
  tip: string | undefined,
  origin: string | undefined,
): Promise<Line> {
  const changes = tip ? await repository.at("").firstParentChanges(tip, origin ? [origin] : [], layouts.watched()) : [];
  return { origin, changes };
}

function idsOf({ origin, changes }: Line): string[] {
  return [...(origin ? [origin] : []), ...changes.map(({ id }) => id)];
}

/** The policy's `start`, or a tip that is older than it. A `start` that leads nowhere hides nothing: all is read. */
async function originFor({ repository, policy }: Context, tip: string | undefined): Promise<string | undefined> {
  const start = policy.history.start && (await repository.resolve(policy.history.start));
  if (!start || !tip) return undefined;
  const bases = await repository.mergeBases(start, tip);
  return [start, tip].find((id) => bases.includes(id));
}
