import type { Exclusion } from "../catalog/model.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { judge } from "../policy/engine.js";
import { loadOwned, requireFamily, requireOwned, unreadable } from "./owned.js";
import { openProject, type ProjectOptions } from "./project.js";

export interface CoverageOptions extends ProjectOptions {
  family?: string;
}

export interface FamilyCoverage {
  family: string;
  entries: number;
  /** The LLVM records that its entries call. */
  records: number;
  /** Its entries that have no LLVM record. */
  plain_ptx: number;
}

export interface Coverage {
  imported: number;
  catalogued: number;
  families: FamilyCoverage[];
  excluded: readonly Exclusion[];
  /** The records that are neither catalogued nor excluded. They belong to no family, so `family` does not narrow them. */
  left: string[];
}

export interface CoverageReport extends Report {
  coverage?: Coverage;
}

/** How much of LLVM the catalog covers. */
export function coverage(options: CoverageOptions = {}): Promise<CoverageReport> {
  return runGate("coverage", async () => {
    const { policy, tree } = await openProject(options);
    requireOwned(policy, "coverage");
    const loaded = await loadOwned(tree, policy);
    const broken = unreadable(loaded);
    if (broken.length > 0)
      return gateReport("coverage", "the catalog could not be read", { findings: judge(broken, policy) });
    requireFamily(loaded, options.family);

    const { overlay } = loaded;
    const wanted = (family: string): boolean => options.family === undefined || family === options.family;
    const symbolsOf = (entries: typeof overlay.definitions): Set<string> =>
      new Set(entries.flatMap(({ llvm }) => llvm?.symbol ?? []));
    const families = overlay.families.filter(({ name }) => wanted(name));
    const decided = new Set([...symbolsOf(overlay.definitions), ...overlay.excluded.map(({ symbol }) => symbol)]);
    const found: Coverage = {
      imported: overlay.imported.records.size,
      catalogued: symbolsOf(families.flatMap(({ entries }) => entries)).size,
      families: families.map(({ name, entries }) => ({
        family: name,
        entries: entries.length,
        records: symbolsOf(entries).size,
        plain_ptx: entries.filter(({ llvm }) => !llvm).length,
      })),
      excluded: overlay.excluded.filter(({ family }) => wanted(family)),
      left: [...overlay.imported.records.keys()].filter((symbol) => !decided.has(symbol)),
    };
    const checked = {
      imported: found.imported,
      catalogued: found.catalogued,
      excluded: found.excluded.length,
      left: found.left.length,
    };
    const summary = Object.entries(checked)
      .map(([name, count]) => `${count} ${name}`)
      .join(", ");
    return { ...gateReport("coverage", summary, { checked }), coverage: found };
  });
}
