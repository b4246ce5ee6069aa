import type { Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { parseLedger } from "../../engine/formats/abi-toml/parse.js";
import { type AbiRow, describeSignature, type Ledger } from "../../engine/ledger/model.js";
import { holdAgainstLedger } from "./ledger-faults.js";
import type { Catalog, CatalogOf, Definition, Family, Outline } from "./model.js";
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
  const bytes = await snapshot.read(paths.ledger);
  const { ledger, faults = [] } = bytes ? parseLedger(bytes, paths.ledger) : {};
  return { path: paths.ledger, ledger, faults, rows: new Map(ledger?.rows.map((row) => [row.operationKey, row])) };
}

/** Gives each entry the ID of its row. */
export function joinLedger<Member extends Outline>(
  overlay: Overlay<Member>,
  { path, rows }: CatalogLedger,
): CatalogOf<Numbered<Member>> {
  const families = overlay.families.filter(hasEntries).map((family) => withActiveEntries(family, rows));
  const tombstones = [...rows.values()].filter((row) => row.status === "tombstone");
  const byKey = new Map(tombstones.length > 0 ? overlay.definitions.map((entry) => [entry.key, entry]) : []);
  return {
    catalogVersion: overlay.catalogVersion,
    intrinsicAbi: overlay.intrinsicAbi,
    notice: overlay.notice,
    paths: { overlay: overlay.path, ledger: path },
    families,
    entries: families.flatMap((family) => family.entries),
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

export function withActiveEntries<Member extends Outline>(
  family: Family<Member>,
  rows: CatalogLedger["rows"],
): Family<Numbered<Member>> {
  const entries = family.entries.flatMap((entry) => {
    const row = rows.get(entry.key);
    return row?.status === "active" ? [numbered(entry, row)] : [];
  });
  return { ...family, entries };
}

/** The new key goes first. After a spread, V8 would give each entry a layout of its own, and every read would be slow. */
function numbered<Member extends Outline>(entry: Member, { abiId }: AbiRow): Numbered<Member> {
  return { abiId, ...entry };
}
