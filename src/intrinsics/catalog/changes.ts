import { compareAbiIds } from "../../engine/ledger/abi-id.js";
import { changedFields, diffRows, listChanges } from "../../engine/ledger/diff.js";
import type { Difference, Meaning, MeaningReader } from "../../engine/ledger/meaning.js";
import { type AbiRow, nameKey, type Row } from "../../engine/ledger/model.js";

/** One way in which an ABI ID differs between two versions. */
export interface LedgerChange<MeaningKind extends string = string> extends Omit<Difference, "kind"> {
  kind:
    | "added"
    | "retired"
    | "removed"
    | "revived"
    | "redefined"
    | "renumbered"
    | "renamed"
    | "unguarded"
    | MeaningKind;
  /** The ledger that has the ID. */
  path: string;
  /** For another project's file. */
  table?: string;
  abi_id: string;
  catalog_id: string;
  /** For a breaking change: the rule that forbids it once the ID is published. */
  rule?: string;
  /** For a row that was `added`: it has been retired since, so the newer version does not offer it. */
  withdrawn?: true;
}

export interface ComparedSide {
  rows: readonly AbiRow[];
  /** By operation key. Empty where there is only a ledger. */
  meanings: ReadonlyMap<string, Meaning>;
}

/** In the order of their IDs. */
export function changesBetween(
  path: string,
  before: ComparedSide,
  after: ComparedSide,
  reader: MeaningReader,
): LedgerChange[] {
  const { added, retired, removed, revived, changed } = listChanges(diffRows(before.rows, after.rows, "id"), "id");
  const change = (
    row: Row,
    kind: LedgerChange["kind"],
    message: string,
    rest: Partial<LedgerChange> = {},
  ): LedgerChange => {
    return { path, abi_id: row.abiId, catalog_id: row.catalogId, kind, breaking: Boolean(rest.rule), message, ...rest };
  };
  const arrival = (row: Row): LedgerChange => {
    if (row.status !== "active") return change(row, "added", "was added and retired", { withdrawn: true });
    const meaning = after.meanings.get(nameKey(row));
    return change(row, "added", "was added", {
      after: [row.fields.signature, ...(meaning ? reader.outline(meaning) : [])].join("; "),
    });
  };
  const olds = new Map(before.rows.map((row) => [row.abiId, row]));
  const shifts = (row: AbiRow): LedgerChange[] => {
    const old = olds.get(row.abiId);
    if (row.status !== "active" || old?.status !== "active") return [];
    const [was, is] = [before.meanings.get(old.operationKey), after.meanings.get(row.operationKey)];
    return (was && is ? reader.compare(was, is) : []).map(({ kind, message, ...rest }) =>
      change(row, kind, message, rest.breaking ? { ...rest, rule: "catalog/meaning-changed" } : rest),
    );
  };
  return [
    ...added.map(arrival),
    ...retired.map(({ after: row }) => change(row, "retired", "was retired")),
    ...removed.map((row) => change(row, "removed", "was removed", { rule: "ledger/entry-removed" })),
    ...revived.map(({ after: row }) => change(row, "revived", "is active again", { rule: "ledger/revived" })),
    ...changed.flatMap((pair) =>
      changedFields(pair).map(({ field, ...values }) =>
        change(pair.before, "redefined", `has another ${field}`, { ...values, rule: "ledger/entry-changed" }),
      ),
    ),
    ...after.rows.flatMap(shifts),
  ].sort((a, b) => compareAbiIds(a.abi_id, b.abi_id));
}

/** Between two ABI versions an ID promises nothing, so rows are paired by operation. No rule forbids these changes. */
export function changesAcrossAbis(
  path: string,
  before: ComparedSide,
  after: ComparedSide,
  reader: MeaningReader,
): LedgerChange[] {
  const byKey = new Map(after.rows.map((row) => [row.operationKey, row]));
  const byName = new Map(after.rows.map((row) => [row.catalogId, row]));
  const paired: AbiRow[] = [];
  const own: LedgerChange[] = [];
  const keys = new Set(before.rows.map(({ operationKey }) => operationKey));
  for (const old of before.rows) {
    const namesake = byName.get(old.catalogId);
    const now = byKey.get(old.operationKey) ?? (namesake && !keys.has(namesake.operationKey) ? namesake : undefined);
    const place = { path, abi_id: (now ?? old).abiId, catalog_id: old.catalogId, breaking: true };
    if (now) paired.push({ ...old, abiId: now.abiId });
    if (old.status !== "active") continue;
    if (!now) own.push({ ...place, kind: "removed", message: "is not in this ABI" });
    else if (now.abiId !== old.abiId)
      own.push({ ...place, kind: "renumbered", message: "has another ID", before: old.abiId, after: now.abiId });
  }
  const rows = paired.sort((a, b) => compareAbiIds(a.abiId, b.abiId));
  const shared = changesBetween(path, { ...before, rows }, after, reader).map(({ rule: _, ...change }) => change);
  return [...own, ...shared].sort((a, b) => compareAbiIds(a.abi_id, b.abi_id));
}
