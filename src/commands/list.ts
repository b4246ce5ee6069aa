import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { hasOnlyTables } from "../engine/policy/policy.js";
import { requireFamilies, targetNamed } from "../intrinsics/catalog/names.js";
import type { ListedEntry } from "../intrinsics/sources/look-up.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, RevisionOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";
import { policyWithTables } from "../project/tables.js";
import type { RowsReport } from "./list-rows.js";

export interface ListOptions extends RevisionOptions, TableOptions {
  family?: string;
  gpuTarget?: string;
}

export interface ListReport extends Report, Partial<Omit<RowsReport, keyof Report>> {
  /** Absent when the catalog could not be read. */
  entries?: ListedEntry[];
}

/** The active entries, by ABI ID; where there is no catalog, the rows of the tables. */
export function list(opened: OpenProject, options: ListOptions = {}): Promise<ListReport> {
  return runGate("list", async () => {
    const { project } = await withTableFile(opened, options);
    const policy = await policyWithTables(project);
    if (policy && hasOnlyTables(policy)) return (await import("./list-rows.js")).listRows(project, policy);

    const loaded = await openCatalog(project, "list");
    if ("findings" in loaded) return loaded;

    const { family, gpuTarget } = options;
    requireFamilies(family, loaded.families);
    const target = gpuTarget === undefined ? undefined : targetNamed(gpuTarget, loaded.targetTable);
    const entries = (await loaded.entries())
      .filter((entry) => family === undefined || entry.family === family)
      .filter(({ targets }) => target === undefined || targets.includes(target));
    const { notes } = loaded;
    return {
      ...gateReport("list", plural(entries.length, "entry"), { checked: { entries: entries.length }, notes }),
      entries,
    };
  });
}
