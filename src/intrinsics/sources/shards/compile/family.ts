import { posix } from "node:path";
import type { Problem } from "../../../../core/finding.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { type Emitter, familyFilesOf } from "../../../bindings/emitter.js";
import type { LlvmFacts } from "../../../catalog/llvm/imported.js";
import { activeEntries, type CatalogPaths, hasEntries, readLedger } from "../../../catalog/load.js";
import { loadShard, readSharedInputs, type SharedInputs, withEntries } from "../../../catalog/overlay.js";
import type { CatalogLedger } from "../../../catalog/rows.js";
import type { LoadedShard } from "../../../catalog/shard/read.js";
import { evidencePath, evidenceProblems } from "../../../proofs/evidence.js";
import type { Pins } from "../../../toolchain/pins.js";
import { emittersNamed } from "../emitters.js";
import { type StoredOutlines, storeOutlines } from "./outline.js";
import { type Blobs, type KnownFile, render } from "./rendered.js";

/** All that a family is compiled from, besides its own shard and evidence in `snapshot`. */
export interface FamilyInputs {
  snapshot: Snapshot;
  directory: string;
  facts: LlvmFacts;
  pins: Pins;
  rows: CatalogLedger["rows"];
  emitters: readonly Emitter[];
}

/** All that a gate needs of one family, as plain data. */
export interface CompiledFamily {
  /** Its entries are in `outlines`. */
  shard: LoadedShard<never>;
  outlines: StoredOutlines;
  /** The IDs that it was compiled with. Which rows are its own is not known until its shard has been read. */
  numbering: string;
  /** The entries that their evidence does not prove. */
  unproven: Problem[];
  files: KnownFile[];
  /** By emitter. */
  summaries: Record<string, unknown>;
}

/** The inputs that are no one family's. */
export interface CommonInputs {
  shared: SharedInputs;
  ledger: CatalogLedger;
  /** Absent if the shared inputs have a fault that lets no shard be read. */
  inputs?: FamilyInputs;
}

export async function readCommonInputs(
  snapshot: Snapshot,
  paths: CatalogPaths,
  emitters: readonly string[],
): Promise<CommonInputs> {
  const { directory } = paths;
  const [shared, ledger] = await Promise.all([readSharedInputs(snapshot, directory), readLedger(snapshot, paths)]);
  const { imported: facts, pins } = shared;
  const inputs = pins && { snapshot, directory, facts, pins, rows: ledger.rows, emitters: emittersNamed(emitters) };
  return { shared, ledger, inputs };
}

export function evidenceOfShard(directory: string, path: string): string {
  return evidencePath(directory, posix.basename(path, ".toml"));
}

/** A family, and the bytes of its outputs. */
export async function compileFamily(
  path: string,
  inputs: FamilyInputs,
): Promise<{ family: CompiledFamily; blobs: Blobs }> {
  const { snapshot, directory, facts, pins, rows, emitters } = inputs;
  const loaded = await loadShard(snapshot, path, facts);
  const outlines = storeOutlines(loaded.family?.entries ?? []);
  const shard = withEntries(loaded, []);
  const bare = { shard, outlines, numbering: numberingOf(outlines, rows), unproven: [], files: [], summaries: {} };
  const blobs: Blobs = new Map();
  if (!loaded.family || !hasEntries(loaded.family) || loaded.faults.length > 0) return { family: bare, blobs };

  const active = { ...loaded.family, entries: activeEntries(loaded.family.entries, rows) };
  const family = {
    ...bare,
    unproven: await evidenceProblems(snapshot, directory, active, pins),
    files: emitters.flatMap((emitter) => render(emitter.name, familyFilesOf(emitter, active), blobs)),
    summaries: Object.fromEntries(emitters.map((emitter) => [emitter.name, emitter.summarise?.(active)])),
  };
  return { family, blobs };
}

/** All that a family takes from the ledger: the ID of each of its entries that is active. */
export function numberingOf({ keys }: StoredOutlines, rows: FamilyInputs["rows"]): string {
  const activeId = (key: string): string => {
    const row = rows.get(key);
    return row?.status === "active" ? row.abiId : "";
  };
  return keys.map(activeId).join();
}
