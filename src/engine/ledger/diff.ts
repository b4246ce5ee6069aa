import { compareAbiIds } from "./abi-id.js";
import { describeSignature, type Row, type Signature } from "./model.js";
import { isTableRow } from "./table.js";

export interface RowPair {
  before: Row;
  after: Row;
}

/** How rows differ, matched by ID. A row can be both changed and retired, or both changed and revived. */
export interface RowChanges {
  added: Row[];
  removed: Row[];
  /** The name, key or signature differs. */
  changed: RowPair[];
  retired: RowPair[];
  revived: RowPair[];
  /** @internal Rows that repeat an ID, and so take no part in the rest. */
  copies: Row[];
}

export function diffRows(before: readonly Row[], after: readonly Row[]): RowChanges {
  // Most versions only add to the last, so the rows with which both start are passed over.
  const shared = sharedPrefix(before, after);
  const older = new Map(before.slice(shared).map((row) => [row.abiId, row]));
  const { newer, copies } = originalsAndCopies(after, shared, older);
  const changes: RowChanges = { added: [], removed: [], changed: [], retired: [], revived: [], copies };
  for (const row of newer.values()) {
    const old = older.get(row.abiId);
    if (!old) {
      changes.added.push(row);
      continue;
    }
    const pair = { before: old, after: row };
    if (!sameIdentity(old, row)) changes.changed.push(pair);
    if (old.status !== row.status) changes[row.status === "active" ? "revived" : "retired"].push(pair);
  }
  const gone = [...older.values()].filter((row) => !newer.has(row.abiId));
  const kept = new Set(gone.length > 0 ? after.map((row) => row.abiId) : []);
  changes.removed = gone.filter((row) => !kept.has(row.abiId));
  return changes;
}

/** Parts the rows after the `shared` ones into one original for each ID, and those that repeat an ID. */
function originalsAndCopies(
  rows: readonly Row[],
  shared: number,
  older: ReadonlyMap<string, Row>,
): { newer: Map<string, Row>; copies: Row[] } {
  const newer = new Map<string, Row>();
  const copies: Row[] = [];
  for (const row of rows.slice(shared)) {
    const twin = newer.get(row.abiId);
    // Of two rows with one ID, the one that kept the old key is the original, wherever it stands.
    const key = older.get(row.abiId)?.operationKey;
    const isOriginal = !twin || (row.operationKey === key && twin.operationKey !== key);
    if (twin) copies.push(isOriginal ? twin : row);
    if (isOriginal) newer.set(row.abiId, row);
  }
  // A new row may also repeat the ID of a shared one.
  for (let at = 0; at < shared && newer.size > 0; at++) {
    const { abiId } = rows[at] as Row;
    const copy = newer.get(abiId);
    if (!copy || older.has(abiId)) continue;
    copies.push(copy);
    newer.delete(abiId);
  }
  return { newer, copies };
}

/** How many leading rows are equal. */
export function sharedPrefix(a: readonly Row[], b: readonly Row[]): number {
  const most = Math.min(a.length, b.length);
  let count = 0;
  while (count < most && (a[count] === b[count] || sameRow(a[count] as Row, b[count] as Row))) count++;
  return count;
}

export function sameRow(a: Row, b: Row): boolean {
  return a.abiId === b.abiId && a.status === b.status && sameIdentity(a, b);
}

/** Whether the name, key and signature are equal: all that an ID pins. */
export function sameIdentity(a: Omit<Row, "abiId" | "status">, b: Omit<Row, "abiId" | "status">): boolean {
  if (a === b) return true;
  return a.catalogId === b.catalogId && a.operationKey === b.operationKey && sameSignature(a.signature, b.signature);
}

function sameSignature(a: Signature, b: Signature): boolean {
  return (
    a.safe === b.safe &&
    a.result === b.result &&
    a.arguments.length === b.arguments.length &&
    a.arguments.every((type, at) => type === b.arguments[at])
  );
}

interface FieldChange {
  field: string;
  before: string;
  after: string;
}

/** The fields of an identity that differ, by their names in the file. */
export function changedFields({ before, after }: RowPair): FieldChange[] {
  const both = (field: string, textOf: (row: Row) => string): FieldChange => ({
    field,
    before: textOf(before),
    after: textOf(after),
  });
  const differs = (change: FieldChange): boolean => change.before !== change.after;
  if (isTableRow(before)) {
    const pinned = both("fields", (row) => row.signature.arguments.join("; "));
    return [both("name", (row) => row.catalogId), pinned].filter(differs);
  }
  const names = [both("catalog_id", (row) => row.catalogId), both("operation_key", (row) => row.operationKey)];
  const changes = names.filter(differs);
  if (!sameSignature(before.signature, after.signature)) {
    changes.push(both("signature", (row) => describeSignature(row.signature)));
  }
  return changes;
}

export function highestId(rows: readonly Row[]): string | undefined {
  let highest = rows.at(-1)?.abiId;
  for (const { abiId } of rows) if (compareAbiIds(abiId, highest as string) > 0) highest = abiId;
  return highest;
}

/** What tells one change of a row from another. */
export function changeFacts(pair: RowPair): string[] {
  return [pair.before.abiId, ...changedFields(pair).flatMap(({ before, after }) => [before, after])];
}
