import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { compareAbiIds } from "../engine/ledger/abi-id.js";
import { hasOnlyTables } from "../engine/policy/policy.js";
import type { Entry } from "../intrinsics/catalog/model.js";
import { requireFamilies, targetNamed } from "../intrinsics/catalog/names.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, RevisionOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";
import { policyWithTables } from "../project/tables.js";
import type { RowsReport } from "./list-rows.js";

export interface ListOptions extends RevisionOptions, TableOptions {
  family?: string;
  gpuTarget?: string;
}

export interface ListedEntry {
  id: string;
  abi_id: string;
  family: string;
  summary: string;
  /** Without overload suffixes; `null` for plain PTX. */
  llvm_symbol: string | null;
  instruction: string;
  minimum_ptx: string;
  targets: string[];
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
    const target = gpuTarget === undefined ? undefined : targetNamed(gpuTarget, loaded.catalog.targetTable);
    const entries = loaded.catalog.entries
      .filter((entry) => family === undefined || entry.family === family)
      .filter(({ support }) => target === undefined || support.some((claim) => claim.target === target))
      .sort((a, b) => compareAbiIds(a.abiId, b.abiId))
      .map(listed);
    const { notes } = loaded;
    return {
      ...gateReport("list", plural(entries.length, "entry"), { checked: { entries: entries.length }, notes }),
      entries,
    };
  });
}

function listed({ id, abiId, family, summary, llvm, instruction, minimumPtx, support }: Entry): ListedEntry {
  const targets = support.map(({ target }) => target);
  return {
    id,
    abi_id: abiId,
    family,
    summary,
    llvm_symbol: llvm?.symbol ?? null,
    instruction,
    minimum_ptx: minimumPtx,
    targets,
  };
}
