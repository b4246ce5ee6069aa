import { gateReport, type Report, runGate } from "../core/report.js";
import type { Entry, Exclusion } from "../intrinsics/catalog/model.js";
import { requireFamilies } from "../intrinsics/catalog/names.js";
import { ROUTE_STAGES, type RouteStage } from "../intrinsics/catalog/routes.js";
import { type RouteEvidence, readRouteEvidence } from "../intrinsics/proofs/routes/evidence.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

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

export interface RouteCoverage {
  route: RouteStage;
  passed: number;
  /** The entries that have no current evidence on this route. */
  unrecorded: number;
  /** Those that a tool refused, in its own words, and those that their shard leaves out. */
  listed: { abi_id: string; id: string; status: "refused" | "omitted"; reason: string }[];
}

export interface Coverage {
  imported: number;
  catalogued: number;
  families: FamilyCoverage[];
  excluded: readonly Exclusion[];
  /** The records that are neither catalogued nor excluded. They belong to no family, so `family` does not narrow them. */
  left: string[];
  routes: RouteCoverage[];
}

export interface CoverageReport extends Report {
  coverage?: Coverage;
}

/** How much of LLVM the catalog covers. */
export function coverage(project: OpenProject, options: CoverageOptions = {}): Promise<CoverageReport> {
  return runGate("coverage", async () => {
    const loaded = await openCatalog(project, "coverage");
    if ("findings" in loaded) return loaded;
    const { overlay, checkout } = loaded;
    requireFamilies(options.family, overlay.families);

    const wanted = (family: string): boolean => options.family === undefined || family === options.family;
    const symbolsOf = (entries: typeof overlay.definitions): Set<string> =>
      new Set(entries.flatMap(({ llvm }) => llvm?.symbol ?? []));
    const families = overlay.families.filter(({ name }) => wanted(name));
    const decided = new Set([...symbolsOf(overlay.definitions), ...overlay.excluded.map(({ symbol }) => symbol)]);
    const evidence = await readRouteEvidence(checkout.tree, checkout.policy.catalog.directory, families);
    const active = loaded.catalog.entries.filter(({ family }) => wanted(family));
    const found: Coverage = {
      imported: overlay.imported.records.size,
      catalogued: symbolsOf(families.flatMap(({ entries }) => entries)).size,
      families: families
        .filter(({ entries }) => entries.length > 0)
        .map(({ name, entries }) => ({
          family: name,
          entries: entries.length,
          records: symbolsOf(entries).size,
          plain_ptx: entries.filter(({ llvm }) => !llvm).length,
        })),
      excluded: overlay.excluded.filter(({ family }) => wanted(family)),
      left: [...overlay.imported.records.keys()].filter((symbol) => !decided.has(symbol)),
      routes: ROUTE_STAGES.map((route) => routeCoverage(route, active, evidence)),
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

function routeCoverage(route: RouteStage, entries: readonly Entry[], evidence: RouteEvidence): RouteCoverage {
  const found: RouteCoverage = { route, passed: 0, unrecorded: 0, listed: [] };
  for (const entry of entries) {
    const result = evidence.resultOf(entry, route);
    const names = { abi_id: entry.abiId, id: entry.id };
    if (result.status === "omitted") {
      found.listed.push({ ...names, status: "omitted", reason: result.reason });
    } else if (result.status === "unrecorded" || !result.refusal) {
      found[result.status === "unrecorded" ? "unrecorded" : "passed"]++;
    } else {
      const { tool, kind, words } = result.refusal;
      const reason = `${tool}${kind === "mismatch" ? " gave other PTX" : ""}: ${words.join(" ")}`;
      found.listed.push({ ...names, status: "refused", reason });
    }
  }
  return found;
}
