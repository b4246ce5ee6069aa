import { readdirSync } from "node:fs";
import { CannotCheck } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { workTree } from "../../core/work-tree.js";
import { loadCatalog } from "./load.js";
import type { Catalog, Entry } from "./model.js";
import { idsOf, noSuchEntry, requireFamilies } from "./names.js";

const DIRECTORY = "catalog";

/** Some whole families, and some single entries. */
interface Part {
  families: readonly string[];
  entries: readonly string[];
}

/** The path in the package of its newest ledger. */
export function shippedLedger(): string {
  const abis = readdirSync(packagePath(DIRECTORY)).map((name) => Number(/^abi-v(\d+)\.toml$/.exec(name)?.[1] ?? 1));
  return `${DIRECTORY}/abi-v${Math.max(...abis)}.toml`;
}

/** The catalog that the package ships, under the IDs of its newest ledger: a part of it, or all. */
export async function shippedCatalog(part?: Part): Promise<Catalog> {
  const paths = { directory: DIRECTORY, ledger: shippedLedger() };
  const { catalog, problems } = await loadCatalog(workTree(packagePath()), paths);
  const [problem] = problems;
  if (problem) {
    const message = `the package's catalog is damaged: ${problem.message}`;
    throw new CannotCheck({ message, help: "install intrinsic-ledger again" });
  }
  if (!part) return catalog;

  requireFamilies(part.families, catalog.families);
  const singles = new Set(part.entries.map((name) => entryNamed(name, catalog).id));
  const families = catalog.families.flatMap((family) => {
    if (part.families.includes(family.name)) return family;
    const entries = family.entries.filter(({ id }) => singles.has(id));
    return entries.length > 0 ? { ...family, entries } : [];
  });
  return { ...catalog, families, entries: families.flatMap(({ entries }) => entries) };
}

function entryNamed(name: string, { entries }: Catalog): Entry {
  const isNamed = ({ id, abiId, betterName }: Entry): boolean => [id, abiId, betterName, `ptx_${id}`].includes(name);
  const entry = entries.find(isNamed);
  if (entry) return entry;
  throw noSuchEntry(name, idsOf(entries), `to search for it, run: intrinsic-ledger show ${name}`);
}
