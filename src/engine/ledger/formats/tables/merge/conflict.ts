import type { Fault } from "../../../../../core/finding.js";
import { describeRow, type Row } from "../../../model.js";

export const BY_HAND = "resolve the file by hand and stage it, then run: intrinsic-ledger reconcile";

/** Ends a merge that a person must settle. */
export class Conflict extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function rowConflict(row: Row, what: string, help = BY_HAND): Conflict {
  const { table, abiId, catalogId } = row;
  return new Conflict({ message: `${describeRow(row)} ${what}`, help, table, abi_id: abiId, catalog_id: catalogId });
}
