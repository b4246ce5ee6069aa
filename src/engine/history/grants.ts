import { faultKey, type Problem } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { once } from "../../core/memo.js";
import { isAncestor } from "../git/range.js";
import { sameIdentity } from "../ledger/diff.js";
import type { ParsedLedger } from "../ledger/format.js";
import { describeRow, type Ledger, type Row } from "../ledger/model.js";
import { placeKey, placeKeyOf, tableOf } from "../ledger/table.js";
import { asPublished } from "../ledger/table-names.js";
import { meaningChanged } from "../policy/rules/catalog/meaning-changed.js";
import type { LedgerAccount } from "./account.js";
import { type Context, findingsIn } from "./context.js";
import { bytesAt, parseVersion } from "./descriptions.js";
import type { Layouts } from "./layouts.js";
import { kindOf, type LedgerKind } from "./ledger-kind.js";
import type { Release } from "./published-ref.js";
import { isReleasedIn, type TrackedLedger, type Version } from "./version.js";

/** Every ID of one ledger that has been given out: by the published branch, and then by each release in turn. */
export interface Grants {
  /** `undefined` if none has. */
  ledger: Ledger | undefined;
  /** By ID: the release that has a row which the published branch lacks. */
  releasedIn: ReadonlyMap<string, Version>;
  /** Where a release disagrees with what was given out before it. */
  divergences: Divergence[];
  /** Each release that has the ledger, with its rows. */
  releases: { release: Release; version: Version; parsed: ParsedLedger }[];
}

export interface Divergence {
  release: Release;
  /** The release's own. */
  row: Row;
  /** The published branch once had the row so. It answers for its own change, and the release is not at fault. */
  wasShared?: boolean;
  problem: Problem;
}

interface Grant {
  row: Row;
  /** For messages: "the published branch", or a release's name. */
  giver: string;
}

const MAIN = "the published branch";

export async function readGrants(
  context: Context,
  layouts: Layouts,
  account: LedgerAccount,
  releases: readonly Release[],
): Promise<Grants> {
  const grants = {
    ledger: account.published,
    releasedIn: new Map<string, Version>(),
    divergences: [] as Divergence[],
    releases: [] as Grants["releases"],
  };
  if (releases.length === 0) return grants;
  // A fault that stands on the published branch is what its users get, so a release is held against that.
  const standing = [...(account.published?.rows ?? []), ...((account.released && account.last.ledger?.rows) || [])];
  const byId = new Map(standing.map((row): [string, Grant] => [placeKey(row), { row, giver: MAIN }]));
  const byKey = new Map(standing.map((row): [string, Grant] => [row.operationKey, { row, giver: MAIN }]));
  const isExcused = excusedTest(context, account);
  const kind = kindOf(account.ledger);
  const start = account.ledger.spec?.start && (await context.repository.resolve(account.ledger.spec.start));
  const added: Row[] = [];

  for (const release of releases) {
    if (start && start !== release.commit && (await isAncestor(context.repository, release.commit, start))) continue;
    const version = layouts.version(release.commit);
    const parsed = isReleasedIn(version, account.ledger) ? await account.reader.read(version) : undefined;
    if (!parsed) continue;
    grants.releases.push({ release, version, parsed });
    const ledger = parsed.ledger ?? parsed.partial?.ledger;
    grants.ledger ??= ledger && { ...ledger, rows: [] };
    const olderRows = once(() => rowsFromBeforeStart(context, account.ledger, release));
    const named = asPublished(account.published, ledger?.rows ?? []);
    for (const [index, own] of ledger?.rows.entries() ?? []) {
      const row = named(own);
      const rivals = [byId.get(placeKey(row)), byKey.get(row.operationKey)].filter((grant) => grant !== undefined);
      const rival = rivals.find((grant) => kind.disagrees(row, grant.row, account.published));
      // A row that the published branch has since removed is no release's own.
      if (rivals.length === 0 && !account.hasStrayed(row)) {
        added.push(row);
        grants.releasedIn.set(placeKey(row), version);
        byId.set(placeKey(row), { row, giver: release.name });
        byKey.set(row.operationKey, { row, giver: release.name });
      } else if (rival && !isExcused(row) && !isExcused(own)) {
        if ((await olderRows()).some((old) => old.abiId === own.abiId && sameIdentity(old, own))) continue;
        const place = { path: ledger?.path, line: ledger?.lineOf(index), commit: release.commit };
        const problem = { ...place, ...divergedRow(release, own, rival, kind) };
        grants.divergences.push({ release, row: own, wasShared: account.hasHad(row), problem });
      }
    }
  }
  return {
    ...grants,
    ledger:
      grants.ledger && added.length > 0
        ? { ...grants.ledger, rows: [...grants.ledger.rows, ...added] }
        : account.published,
  };
}

/** The rows with which a release left the published branch, if it did so before the policy's `start`. */
async function rowsFromBeforeStart(
  { repository, policy }: Context,
  ledger: TrackedLedger,
  { commit }: Release,
): Promise<readonly Row[]> {
  const named = ledger.spec?.start ?? policy.history.start;
  const start = named && (await repository.resolve(named));
  const [fork] = start ? await repository.mergeBases(start, commit) : [];
  if (!fork || fork === start) return [];
  for (const path of ledger.paths) {
    const file = await bytesAt(repository.snapshot(fork), path);
    if (file) return parseVersion(ledger, file).ledger?.rows ?? [];
  }
  return [];
}

/** A release may keep a row that the published branch once had, and has changed with the policy's leave. */
function excusedTest(context: Context, account: LedgerAccount): (row: Row) => boolean {
  const ofRows = account.problems.filter(({ rule }) => rule !== meaningChanged.id);
  const problems = groupBy(ofRows, placeKeyOf);
  return (row) => {
    const own = problems.get(placeKey(row));
    return (
      own !== undefined && account.hasHad(row) && findingsIn(context, own).every(({ severity }) => severity !== "error")
    );
  };
}

export const DIVERGED_HELP = "give the newer of the two another ID; if both have shipped, say so in a waiver";

function divergedRow({ name }: Release, row: Row, rival: Grant, { spell }: LedgerKind): Problem {
  const values = { before: spell(rival.row), after: spell(row) };
  const message =
    rival.row.abiId === row.abiId
      ? `${describeRow(row)} in ${name} is not the ${describeRow(rival.row)} of ${rival.giver}`
      : `${row.catalogId} is ${row.abiId} in ${name}, and ${rival.row.abiId} in ${rival.giver}`;
  return {
    rule: "ledger/diverged",
    ...tableOf(row),
    abi_id: row.abiId,
    catalog_id: row.catalogId,
    message,
    values,
    facts: [placeKey(row), values.before, values.after],
    excerpt: [`- ${values.before}`, `+ ${values.after}`],
    help: DIVERGED_HELP,
  };
}

/** One problem for each disagreement, at the first release that has it. */
export function distinctProblems(divergences: readonly Divergence[]): Problem[] {
  return [...groupBy(divergences, ({ problem }) => faultKey(problem)).values()].map(([first]) => first.problem);
}
