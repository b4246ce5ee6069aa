import type { Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { readAbiLedger } from "../../engine/formats/abi-toml/parse.js";
import { type AbiRow, describeSignature, type Ledger } from "../../engine/ledger/model.js";
import { holdAgainstLedger } from "./ledger-faults.js";
import type { Catalog, Definition, Family, Outline } from "./model.js";
import { loadOverlay, type Overlay } from "./overlay.js";
import { type CatalogLedger, signatureOf } from "./rows.js";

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
  ledger?: Ledger<AbiRow>;
  /** The entries that have no row yet, in the order in which `assign` numbers them. */
  unassigned: readonly Definition[];
  /** Under the `catalog/` rules, and `ledger/invalid`. */
  problems: Problem[];
}

type Numbered<Member> = Member & { abiId: string };

export async function loadCatalog(snapshot: Snapshot, paths: CatalogPaths): Promise<LoadedCatalog> {
  const [overlay, ledger] = await Promise.all([loadOverlay(snapshot, paths.directory), readLedger(snapshot, paths)]);
  const verdict = holdAgainstLedger(overlay, ledger, (entry) => describeSignature(signatureOf(entry)));
  return { catalog: joinLedger(overlay, ledger), overlay, ledger: ledger.ledger, ...verdict };
}

export async function readLedger(snapshot: Snapshot, paths: CatalogPaths): Promise<CatalogLedger> {
  const { ledger, faults = [] } = (await readAbiLedger(snapshot, paths.ledger)) ?? {};
  return { path: paths.ledger, ledger, faults, rows: new Map(ledger?.rows.map((row) => [row.operationKey, row])) };
}

/** Gives each entry the ID of its row. */
export function joinLedger(overlay: Overlay, ledger: CatalogLedger): Catalog {
  const head = headOf(overlay, ledger);
  const families = head.families.map((family) => ({ ...family, entries: activeEntries(family.entries, ledger.rows) }));
  return { ...head, families, entries: families.flatMap((family) => family.entries) };
}

/** A catalog whose families' entries have no IDs yet, which is all that its shared outputs need. */
export function headOf<Member extends Outline>(overlay: Overlay<Member>, { path, rows }: CatalogLedger) {
  const tombstones = [...rows.values()].filter((row) => row.status === "tombstone");
  const byKey = new Map(tombstones.length > 0 ? overlay.definitions.map((entry) => [entry.key, entry]) : []);
  return {
    catalogVersion: overlay.catalogVersion,
    intrinsicAbi: overlay.intrinsicAbi,
    notice: overlay.notice,
    paths: { overlay: overlay.path, ledger: path },
    families: overlay.families.filter(hasEntries),
    retired: tombstones.map((row) => {
      const entry = byKey.get(row.operationKey);
      return { row, entry: entry && numbered(entry, row) };
    }),
    excluded: overlay.excluded,
    targetTable: overlay.imported.targetTable,
  };
}

/** A shard that only excludes records is no family of the catalog. One whose entries are all retired still is. */
export function hasEntries({ entries }: Family<unknown>): boolean {
  return entries.length > 0;
}

export function activeEntries<Member extends Outline>(
  entries: readonly Member[],
  rows: CatalogLedger["rows"],
): Numbered<Member>[] {
  return entries.flatMap((entry) => {
    const row = rows.get(entry.key);
    return row?.status === "active" ? [numbered(entry, row)] : [];
  });
}

/** The new key goes first. After a spread, V8 would give each entry a layout of its own, and every read would be slow. */
function numbered<Member extends Outline>(entry: Member, { abiId }: AbiRow): Numbered<Member> {
  return { abiId, ...entry };
}
