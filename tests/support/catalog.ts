import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { memorySnapshot } from "../../src/core/snapshot.js";
import { appendRows, newLedger } from "../../src/engine/formats/abi-toml/edit.js";
import { loadCatalog } from "../../src/intrinsics/catalog/load.js";
import { loadOverlay } from "../../src/intrinsics/catalog/overlay.js";
import { rowsFor } from "../../src/intrinsics/catalog/rows.js";
import { LEDGER } from "./paths.js";
import { projectRoot } from "./sandbox.js";

const catalogPaths = { directory: "catalog", ledger: LEDGER };

/** The inputs of a catalog but its ledger: some of the project's families, with their evidence, and other shards by name. */
export function overlayFiles(families: string[] = ["dotprod"], shards: Record<string, string> = {}) {
  const own = families.flatMap((family) => [`overlay/${family}.toml`, `evidence/${family}.json`]);
  const paths = ["overlay.toml", "imported.json", "upstream.lock", ...own].map((path) => `catalog/${path}`);
  const files: Record<string, string> = {};
  for (const path of paths) {
    if (existsSync(join(projectRoot, path))) files[path] = readFileSync(join(projectRoot, path), "utf8");
  }
  for (const [family, text] of Object.entries(shards)) files[`catalog/overlay/${family}.toml`] = text;
  return files;
}

/** As `overlayFiles`, with a ledger that numbers every entry from i0001. */
export async function catalogFiles(families: string[] = ["dotprod"], shards: Record<string, string> = {}) {
  const files = overlayFiles(families, shards);
  const { definitions, faults } = await loadOverlay(memorySnapshot(files), "catalog");
  if (faults.length > 0) throw new Error(JSON.stringify(faults, null, 2));
  files[catalogPaths.ledger] = appendRows(newLedger(1), rowsFor(definitions, 1));
  return files;
}

export async function smallCatalog(families: string[] = ["dotprod"], shards: Record<string, string> = {}) {
  return (await loadCatalog(memorySnapshot(await catalogFiles(families, shards)), catalogPaths)).catalog;
}
