import { readdirSync } from "node:fs";
import { CannotCheck } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { workTree } from "../../core/work-tree.js";
import { loadCatalog } from "./load.js";
import type { Catalog } from "./model.js";
import { requireFamilies } from "./names.js";

const DIRECTORY = "catalog";

/** The catalog that the package ships, under the IDs of its newest ledger: these families of it, or all. */
export async function shippedCatalog(names?: readonly string[]): Promise<Catalog> {
  const abis = readdirSync(packagePath(DIRECTORY)).map((name) => Number(/^abi-v(\d+)\.toml$/.exec(name)?.[1] ?? 1));
  const paths = { directory: DIRECTORY, ledger: `${DIRECTORY}/abi-v${Math.max(...abis)}.toml` };
  const { catalog, problems } = await loadCatalog(workTree(packagePath()), paths);
  const [problem] = problems;
  if (problem) {
    const message = `the package's catalog is damaged: ${problem.message}`;
    throw new CannotCheck({ message, help: "install intrinsic-ledger again" });
  }
  requireFamilies(names, catalog.families);
  const families = catalog.families.filter(({ name }) => names?.includes(name) ?? true);
  return { ...catalog, families, entries: families.flatMap(({ entries }) => entries) };
}
