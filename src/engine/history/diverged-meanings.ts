import type { Problem } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { describeRow, type Row } from "../ledger/model.js";
import { meaningChanged } from "../policy/rules/catalog/meaning-changed.js";
import type { LedgerAccount } from "./account.js";
import {
  breaks,
  type CatalogVersion,
  filesNotIn,
  meaningProblems,
  type Pinned,
  readMeanings,
} from "./catalog-version.js";
import { type Context, guardsMeanings } from "./context.js";
import { DIVERGED_HELP, type Divergence } from "./grants.js";
import { rowsByKey, rowsInUse } from "./meaning-trail.js";
import type { Published } from "./published.js";
import type { Release } from "./published-ref.js";

/** The rows to which a release gives another meaning than the published branch, or an earlier release, did. */
export async function divergedMeanings(
  context: Context,
  published: Published,
  account: LedgerAccount,
  only?: Release,
): Promise<Divergence[]> {
  if (!guardsMeanings(context)) return [];
  const grants = await published.grantsOf(account.ledger);
  const given = rowsByKey(grants.ledger, undefined);
  const divergences: Divergence[] = [];
  for (const { release, version, parsed } of grants.releases) {
    if ((only && release !== only) || !version.isJoinedTo(account.ledger)) continue;
    const rows = [...rowsInUse(parsed.ledger, undefined).values()].filter(
      (row) => given.get(row.operationKey)?.abiId === row.abiId,
    );
    for (const [giver, shared] of groupBy(rows, ({ abiId }) => grants.releasedIn.get(abiId) ?? account.joined)) {
      if (!giver) continue;
      const theirs = await meaningsNotIn(giver.catalog(), version.catalog());
      const own = await meaningsNotIn(version.catalog(), giver.catalog());
      for (const row of shared) {
        const [current, meaning] = [theirs(row), own(row)];
        if (!meaning || (current && !disagreement(row, current, meaning))) continue;
        // The published branch may since have retired the entry, or changed it. It answers for that change itself.
        const pinned = (await published.departedMeaning(account.ledger, row)) ?? current;
        const changed = pinned && disagreement(row, pinned, meaning);
        const former = await published.formerMeanings(account.ledger, row);
        if (!changed || former.some((old) => !disagreement(row, old, meaning))) continue;
        const message = `${describeRow(row)} has another meaning in ${release.name}`;
        const problem = { ...changed, rule: "ledger/diverged", commit: release.commit, message, help: DIVERGED_HELP };
        divergences.push({ release, row, problem });
      }
    }
  }
  return divergences;
}

/** Reads only the files in which two catalogs differ. */
async function meaningsNotIn(
  catalog: CatalogVersion,
  other: CatalogVersion,
): Promise<(row: Row) => Pinned | undefined> {
  const { byKey } = await readMeanings(catalog, filesNotIn(catalog, other));
  return ({ operationKey }) => {
    const meaning = byKey.get(operationKey);
    return meaning && { meaning, reader: catalog.reader };
  };
}

/** One side may have widened a claim since they parted, so they disagree only where neither can stand in for the other. */
function disagreement(row: Row, theirs: Pinned, own: Pinned): Problem | undefined {
  if (!breaks(own, theirs)) return undefined;
  return meaningProblems(row, theirs, own).find(({ rule }) => rule === meaningChanged.id);
}
