import type { Fault } from "../../../../core/finding.js";
import { compareAbiIds } from "../../../ledger/abi-id.js";
import { describeRow, type Row } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

const UNIQUE = [
  ["abi_id", (row: Row) => row.abiId],
  ["catalog_id", (row: Row) => row.catalogId],
  ["operation_key", (row: Row) => row.operationKey],
] as const;

export const duplicate = defineRule<LedgerStep>({
  id: "ledger/duplicate",
  severity: "error",
  summary: "An ID, `catalog_id` or `operation_key` stands twice. Tombstones count.",
  why: "Each of the three must lead to one row, or a name would mean different things to different tools.",
  fix: "Delete the newer row or give it its own name and key. After a merge, run `intrinsic-ledger reconcile`.",
  check: (step) => [...repeats(step), ...repeatsOfTip(step)],
});

function repeats({ ledger, settled, change, at }: LedgerStep): Fault[] {
  const rows = ledger?.rows ?? [];
  const fresh = rows.slice(settled);
  const rivals = rivalsOf(fresh, rows, settled);
  const isUnique = (value: (row: Row) => string): boolean => new Set(fresh.map(value)).size === fresh.length;
  if (rivals.length === 0 && UNIQUE.every(([, value]) => isUnique(value))) return [];

  // Of two rows that agree, the one that is new or was edited is at fault, wherever it stands.
  const suspects = new Set([...change.added, ...change.copies, ...change.changed.map(({ after }) => after)]);
  fresh.sort((a, b) => Number(suspects.has(a)) - Number(suspects.has(b)));
  const found = new Map<Row, { fields: string[]; owner: Row }>();
  for (const [field, value] of UNIQUE) {
    const owners = new Map(rivals.map((row) => [value(row), row]));
    for (const row of fresh) {
      const owner = owners.get(value(row));
      if (!owner) owners.set(value(row), row);
      else if (found.has(row)) found.get(row)?.fields.push(field);
      else found.set(row, { fields: [field], owner });
    }
  }
  return [...found].map(([row, { fields, owner }]) => ({
    ...at(row),
    facts: [row.abiId, row.catalogId, owner.abiId, owner.catalogId, ...fields],
    message: `${describeRow(row)} repeats the ${fields.join(" and ")} of ${describeRow(owner)}`,
    help: fields.includes("abi_id")
      ? "delete this row, then run: intrinsic-ledger assign (after a merge: intrinsic-ledger reconcile)"
      : `delete this row, or give it its own ${fields.join(" and ")}`,
  }));
}

/** The settled rows that share a value with a fresh one. An audit runs this loop over every row of every version. */
function rivalsOf(fresh: readonly Row[], rows: readonly Row[], settled: number): Row[] {
  if (fresh.length === 0 || settled === 0) return [];
  const names = new Set(fresh.map((row) => row.catalogId));
  const keys = new Set(fresh.map((row) => row.operationKey));
  const last = (rows[settled - 1] as Row).abiId;
  // Settled IDs ascend, so only a fresh ID at or below the last can be among them.
  const ids = new Set(fresh.map((row) => row.abiId).filter((id) => compareAbiIds(id, last) <= 0));
  const rivals: Row[] = [];
  for (let index = 0; index < settled; index++) {
    const row = rows[index] as Row;
    if (names.has(row.catalogId) || keys.has(row.operationKey) || (ids.size > 0 && ids.has(row.abiId)))
      rivals.push(row);
  }
  return rivals;
}

function repeatsOfTip({ change, published, tip, at }: LedgerStep): Fault[] {
  if (!tip || change.added.length === 0) return [];
  const [ids, names, keys] = UNIQUE.map(([, value]) => new Map(tip.rows.map((row) => [value(row), row])));
  // A draft that repeats a row which its own branch has is already reported.
  const known = new Set(published?.rows.map((row) => row.abiId));
  return change.added.flatMap((draft) => {
    const owner = keys?.get(draft.operationKey) ?? names?.get(draft.catalogId);
    if (!owner || ids?.has(draft.abiId) || known.has(owner.abiId)) return [];
    return {
      ...at(draft),
      facts: [draft.abiId, draft.catalogId, owner.abiId],
      message: `${describeRow(draft)} is a draft, and the published branch already has it as ${describeRow(owner)}`,
      help: "merge or rebase onto the published branch, then run: intrinsic-ledger reconcile",
    };
  });
}
