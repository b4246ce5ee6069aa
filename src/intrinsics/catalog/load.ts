import { type Fault, type Problem, underRule } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { formatOf } from "../../engine/ledger/formats/index.js";
import { describeRow, describeSignature, type Ledger, type Row } from "../../engine/ledger/model.js";
import type { Catalog, Definition, Entry } from "./model.js";
import { successorFaults } from "./notice.js";
import { loadOverlay, type Overlay } from "./overlay.js";
import { signatureOf } from "./rows.js";

export interface CatalogPaths {
  /** The folder that holds `overlay.toml`. */
  directory: string;
  ledger: string;
}

export interface LoadedCatalog {
  /** The entries that have a row. Fit to emit only when there are no problems. */
  catalog: Catalog;
  overlay: Overlay;
  /** Absent when the file is missing or invalid. */
  ledger?: Ledger;
  /** The entries that have no row yet, in the order in which `assign` numbers them. */
  unassigned: readonly Definition[];
  /** Under the `catalog/` rules, and `ledger/invalid`. */
  problems: Problem[];
}

export async function loadCatalog(snapshot: Snapshot, paths: CatalogPaths): Promise<LoadedCatalog> {
  const [overlay, bytes] = await Promise.all([loadOverlay(snapshot, paths.directory), snapshot.read(paths.ledger)]);
  const { ledger, faults = [] } = bytes ? formatOf({ path: paths.ledger }).parse(bytes, paths.ledger) : {};
  const rows = new Map(ledger?.rows.map((row) => [row.operationKey, row]));
  const entries = new Map<string, Entry>();
  for (const definition of overlay.definitions) {
    const row = rows.get(definition.key);
    // The new key goes first. After a spread, V8 would give each entry a layout of its own, and every read would be slow.
    if (row) entries.set(definition.key, { abiId: row.abiId, ...definition });
  }

  const families = overlay.families
    .filter((family) => family.entries.length > 0)
    .map((family) => ({
      ...family,
      entries: family.entries.flatMap(({ key }) => (rows.get(key)?.status === "active" && entries.get(key)) || []),
    }));
  const catalog: Catalog = {
    catalogVersion: overlay.catalogVersion,
    intrinsicAbi: overlay.intrinsicAbi,
    notice: overlay.notice,
    paths: { overlay: overlay.path, ledger: paths.ledger },
    families,
    entries: families.flatMap((family) => family.entries),
    retired: [...rows.values()]
      .filter((row) => row.status === "tombstone")
      .map((row) => ({ row, entry: entries.get(row.operationKey) })),
    excluded: overlay.excluded,
    targetTable: overlay.imported.targetTable,
  };

  const keyless = overlay.definitions.filter(({ key }) => !rows.has(key));
  const takenIds = new Set(keyless.length > 0 ? ledger?.rows.map((row) => row.catalogId) : []);
  const unassigned = keyless.filter(({ id }) => !takenIds.has(id));
  const problems = [...underRule("catalog/invalid", overlay.faults), ...underRule("ledger/invalid", faults)];
  // A shard or a ledger that could not be read would make every one of its entries look unmatched.
  if (problems.length === 0) {
    problems.push(...underRule("catalog/invalid", successorFaults(overlay.definitions, ledger?.rows ?? [])));
    problems.push(...underRule("catalog/unassigned", unassigned.map(unassignedFault)));
    if (ledger) problems.push(...underRule("catalog/ledger-mismatch", mismatches(ledger, overlay, entries, keyless)));
  }
  return { catalog, overlay, ledger, unassigned, problems };
}

function unassignedFault({ id, source }: Definition): Fault {
  return {
    path: source.path,
    line: source.line(),
    catalog_id: id,
    message: `${id} has no row in the ledger`,
    help: "run: intrinsic-ledger sync",
  };
}

function mismatches(
  ledger: Ledger,
  overlay: Overlay,
  entries: ReadonlyMap<string, Entry>,
  keyless: Definition[],
): Fault[] {
  const { path, intrinsicAbi } = ledger;
  if (intrinsicAbi !== overlay.intrinsicAbi) {
    const message = `this ledger is for ABI ${intrinsicAbi}, but ${overlay.path} says intrinsic_abi = ${overlay.intrinsicAbi}`;
    return [{ path, message, help: "make them agree; a new ABI gets a new ledger file" }];
  }
  const byId = new Map(keyless.map((definition) => [definition.id, definition]));
  return ledger.rows.flatMap((row, index) => {
    const found = mismatch(row, entries.get(row.operationKey) ?? byId.get(row.catalogId));
    return found ? [{ path, line: ledger.lineOf(index), abi_id: row.abiId, catalog_id: row.catalogId, ...found }] : [];
  });
}

function mismatch(row: Row, entry: Definition | undefined): Pick<Fault, "message" | "help"> | undefined {
  const retire = `run: intrinsic-ledger retire ${row.abiId}`;
  if (!entry) {
    if (row.status === "tombstone") return undefined;
    return {
      message: `${describeRow(row)} is active, but no shard has an entry for it`,
      help: `restore the entry, or ${retire}`,
    };
  }
  const differ = (what: string, pinned: string, actual: string): Pick<Fault, "message" | "help"> | undefined =>
    pinned === actual
      ? undefined
      : {
          message: `${row.abiId} has the ${what} ${pinned}, but ${entry.source.path}:${entry.source.line()} gives ${actual}`,
          help: `a published row cannot change: undo the edit, or give the new entry its own ID and key and ${retire}; for a draft, run: intrinsic-ledger assign --redraft`,
        };
  return (
    differ("operation key", row.operationKey, entry.key) ??
    differ("name", row.catalogId, entry.id) ??
    differ("signature", describeSignature(row.signature), describeSignature(signatureOf(entry)))
  );
}
