import { gateReport, type Report, runGate } from "../core/report.js";
import { requireFamilies } from "../intrinsics/catalog/names.js";
import type { Coverage } from "../intrinsics/sources/look-up.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface CoverageOptions extends ProjectOptions {
  family?: string;
}

export interface CoverageReport extends Report {
  coverage?: Coverage;
}

/** How much of LLVM the catalog covers. */
export function coverage(project: OpenProject, options: CoverageOptions = {}): Promise<CoverageReport> {
  return runGate("coverage", async () => {
    const loaded = await openCatalog(project, "coverage");
    if ("findings" in loaded) return loaded;
    requireFamilies(options.family, loaded.families);
    const found = await loaded.coverage(options.family);
    const checked = {
      imported: found.imported,
      catalogued: found.catalogued,
      excluded: found.excluded.length,
      left: found.left.length,
    };
    const summary = Object.entries(checked)
      .map(([name, count]) => `${count} ${name}`)
      .join(", ");
    return { ...gateReport("coverage", summary, { checked, notes: loaded.notes }), coverage: found };
  });
}
