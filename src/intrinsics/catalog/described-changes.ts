import type { AbiRow, Ledger } from "../../engine/ledger/model.js";
import { claimedTargets } from "../ptx/claim.js";
import type { LedgerChange } from "./changes.js";
import type { EntryMeaning, MeaningKind } from "./meaning.js";
import type { Notice } from "./model.js";

/** A change, with what release notes say of its entry where a catalog describes it. */
export interface DescribedChange extends LedgerChange<MeaningKind | "deprecated" | "undeprecated">, Partial<Notice> {
  family?: string;
  /** The operation of which the entry is a variant. */
  operation?: string;
  summary?: string;
  /** Such as `sm_61+`. */
  targets?: string;
}

export interface DescribedSide {
  /** The one that the catalog is joined to. */
  ledger: Pick<Ledger<AbiRow>, "path" | "rows"> | undefined;
  /** By operation key. */
  entries: ReadonlyMap<string, EntryMeaning>;
}

/** Adds the deprecations and the new names, which change no meaning, and describes each change's entry. */
export function describeChanges(
  changes: readonly LedgerChange[],
  before: DescribedSide,
  after: DescribedSide,
): DescribedChange[] {
  const byId = ({ entries }: DescribedSide) => new Map([...entries.values()].map((entry) => [entry.id, entry]));
  const [olds, news] = [byId(before), byId(after)];
  return [...(changes as DescribedChange[]), ...announcements(before, after)].map((change) => {
    const [old, now] = [olds.get(change.catalog_id), news.get(change.catalog_id)];
    const entry = now ?? old;
    if (!entry) return change;
    const { family, operation, summary } = entry;
    const notice = change.kind === "retired" ? (now?.retirement ?? entry.deprecation) : undefined;
    return { ...change, family, operation, summary, targets: claimedTargets(entry), ...notice };
  });
}

function announcements(before: DescribedSide, { ledger, entries }: DescribedSide): DescribedChange[] {
  return (ledger?.rows ?? []).flatMap(({ abiId, catalogId, operationKey, status }) => {
    const [old, now] = [before.entries.get(operationKey), entries.get(operationKey)];
    if (!now || status !== "active") return [];
    const place = { path: ledger?.path ?? "", abi_id: abiId, catalog_id: catalogId, breaking: false };
    const found: DescribedChange[] = [];
    const { deprecation, betterName } = now;
    if (betterName && betterName !== old?.betterName)
      found.push({ ...place, kind: "renamed", message: `is now called ${betterName}`, use: betterName });
    if (deprecation && (deprecation.reason !== old?.deprecation?.reason || deprecation.use !== old?.deprecation?.use))
      found.push({ ...place, kind: "deprecated", message: "was deprecated", ...deprecation });
    if (!deprecation && old?.deprecation)
      found.push({ ...place, kind: "undeprecated", message: "is no longer deprecated" });
    return found;
  });
}

/** The active rows whose entries were deleted or given another `id`. The ledger alone shows nothing of that. */
export function lostEntries({ entries: earlier }: DescribedSide, { ledger, entries }: DescribedSide): LedgerChange[] {
  if (!ledger) return [];
  const hasEntry = (side: DescribedSide["entries"], row: AbiRow): boolean =>
    side.get(row.operationKey)?.id === row.catalogId;
  return ledger.rows
    .filter((row) => row.status === "active" && hasEntry(earlier, row) && !hasEntry(entries, row))
    .map(({ abiId, catalogId }) => ({
      path: ledger.path,
      abi_id: abiId,
      catalog_id: catalogId,
      kind: "removed",
      breaking: true,
      message: "is still active, and has lost its entry",
      rule: "catalog/ledger-mismatch",
    }));
}
