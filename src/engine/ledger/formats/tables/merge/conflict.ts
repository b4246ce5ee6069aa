import type { Fault } from "../../../../../core/finding.js";
import type { TableRow } from "../../../table.js";
import { describeTableId } from "../../../table-words.js";

export const BY_HAND = "resolve the file by hand and stage it, then run: intrinsic-ledger reconcile";

/** Ends a merge that a person must settle. */
export class Conflict extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function rowConflict({ table, abiId, catalogId }: TableRow, what: string, help = BY_HAND): Conflict {
  const message = `${describeTableId(table, abiId)} (${catalogId}) ${what}`;
  const keyedAs = `${table} ${abiId} (${catalogId}) ${what}`;
  return new Conflict({ message, keyedAs, help, table, abi_id: abiId, catalog_id: catalogId });
}
