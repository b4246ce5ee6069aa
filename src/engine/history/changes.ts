import { compareMeanings, type Difference, type Meaning } from "../../intrinsics/catalog/meaning.js";
import { compareAbiIds } from "../ledger/abi-id.js";
import { changedFields, diffRows } from "../ledger/diff.js";
import { describeSignature, type Row } from "../ledger/model.js";

/** One way in which an ABI ID differs between two versions. */
export interface Change extends Omit<Difference, "kind"> {
  kind: "added" | "retired" | "removed" | "revived" | "redefined" | Difference["kind"];
  /** The ledger that has the ID. */
  path: string;
  abi_id: string;
  catalog_id: string;
  /** For a breaking change: the rule that forbids it once the ID is published. */
  rule?: string;
}

export interface Version {
  rows: readonly Row[];
  /** By operation key. Empty where there is only a ledger. */
  meanings: ReadonlyMap<string, Meaning>;
}

/** In the order of their IDs. */
export function changesBetween(path: string, before: Version, after: Version): Change[] {
  const { added, retired, removed, revived, changed } = diffRows(before.rows, after.rows);
  const change = (row: Row, kind: Change["kind"], message: string, rest: Partial<Change> = {}): Change => {
    return { path, abi_id: row.abiId, catalog_id: row.catalogId, kind, breaking: Boolean(rest.rule), message, ...rest };
  };
  const arrival = (row: Row): Change => {
    const ptx = after.meanings.get(row.operationKey)?.ptx.map((instruction) => instruction.split(" ")[0]);
    const message = row.status === "active" ? "was added" : "was added and retired";
    return change(row, "added", message, { after: [describeSignature(row.signature), ...(ptx ?? [])].join("; ") });
  };
  const olds = new Map(before.rows.map((row) => [row.abiId, row]));
  const shifts = (row: Row): Change[] => {
    const old = olds.get(row.abiId);
    if (row.status !== "active" || old?.status !== "active") return [];
    const [was, is] = [before.meanings.get(old.operationKey), after.meanings.get(row.operationKey)];
    return (was && is ? compareMeanings(was, is) : []).map(({ kind, message, ...rest }) =>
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
