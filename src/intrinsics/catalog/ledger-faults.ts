import { type Fault, type Problem, underRule } from "../../core/finding.js";
import { type AbiRow, describeRow, type Ledger } from "../../engine/ledger/model.js";
import type { Outline } from "./model.js";
import { successorFaults } from "./notice.js";
import type { Overlay } from "./overlay.js";
import { placeOf } from "./place.js";
import type { CatalogLedger } from "./rows.js";

type Words = Pick<Fault, "message" | "help">;

/** The faults of the inputs, and where they have none, the ways in which the shards and the ledger are out of step. */
export function holdAgainstLedger<Member extends Outline>(
  overlay: Overlay<Member>,
  { ledger, rows, faults }: CatalogLedger,
  signatureOf: (entry: Member) => string,
): { unassigned: Member[]; problems: Problem[] } {
  const keyless = overlay.definitions.filter(({ key }) => !rows.has(key));
  const takenIds = new Set(keyless.length > 0 ? ledger?.rows.map((row) => row.catalogId) : []);
  const unassigned = keyless.filter(({ id }) => !takenIds.has(id));
  const unreadable = [...underRule("catalog/invalid", overlay.faults), ...underRule("ledger/invalid", faults)];
  // A shard or a ledger that could not be read would make every one of its entries look unmatched.
  if (unreadable.length > 0) return { unassigned, problems: unreadable };
  const problems = [
    ...underRule("catalog/invalid", successorFaults(overlay.definitions, ledger?.rows ?? [])),
    ...underRule("catalog/unassigned", unassigned.map(unassignedFault)),
    ...underRule("catalog/ledger-mismatch", ledger ? mismatches(ledger, overlay, keyless, signatureOf) : []),
  ];
  return { unassigned, problems };
}

function unassignedFault(entry: Outline): Fault {
  return { ...placeOf(entry), message: `${entry.id} has no row in the ledger`, help: "run: intrinsic-ledger sync" };
}

function mismatches<Member extends Outline>(
  ledger: Ledger<AbiRow>,
  overlay: Overlay<Member>,
  keyless: readonly Member[],
  signatureOf: (entry: Member) => string,
): Fault[] {
  const { path, intrinsicAbi } = ledger;
  if (intrinsicAbi !== overlay.intrinsicAbi) {
    const message = `this ledger is for ABI ${intrinsicAbi}, but ${overlay.path} says intrinsic_abi = ${overlay.intrinsicAbi}`;
    return [{ path, message, help: "make them agree; a new ABI gets a new ledger file" }];
  }
  const byKey = new Map(overlay.definitions.map((entry) => [entry.key, entry]));
  const byId = new Map(keyless.map((entry) => [entry.id, entry]));
  const faults: Fault[] = [];
  ledger.rows.forEach((row, index) => {
    const entry = byKey.get(row.operationKey) ?? byId.get(row.catalogId);
    const words = entry ? difference(row, entry, signatureOf(entry)) : missingEntry(row);
    if (words)
      faults.push({ path, line: ledger.lineOf(index), abi_id: row.abiId, catalog_id: row.catalogId, ...words });
  });
  return faults;
}

function missingEntry(row: AbiRow): Words | undefined {
  if (row.status === "tombstone") return undefined;
  return {
    message: `${describeRow(row)} is active, but no shard has an entry for it`,
    help: `restore the entry, or run: intrinsic-ledger retire ${row.abiId}`,
  };
}

function difference(row: AbiRow, entry: Outline, signature: string): Words | undefined {
  if (row.operationKey !== entry.key) return changed(row, entry, `operation key ${row.operationKey}`, entry.key);
  if (row.catalogId !== entry.id) return changed(row, entry, `name ${row.catalogId}`, entry.id);
  if (row.fields.signature !== signature) return changed(row, entry, `signature ${row.fields.signature}`, signature);
  return undefined;
}

function changed({ abiId }: AbiRow, { source }: Outline, pinned: string, actual: string): Words {
  return {
    message: `${abiId} has the ${pinned}, but ${source.path}:${source.line()} gives ${actual}`,
    help: `a published row cannot change: undo the edit, or give the new entry its own ID and key and run: intrinsic-ledger retire ${abiId}; for a draft, run: intrinsic-ledger assign --redraft`,
  };
}
