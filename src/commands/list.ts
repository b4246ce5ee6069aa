import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { compareAbiIds } from "../engine/ledger/abi-id.js";
import type { Entry } from "../intrinsics/catalog/model.js";
import { requireFamilies, targetNamed } from "../intrinsics/catalog/names.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ListOptions extends ProjectOptions {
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

export interface ListReport extends Report {
  /** Absent when the catalog could not be read. */
  entries?: ListedEntry[];
}

/** The active entries, by ABI ID. */
export function list(project: OpenProject, options: ListOptions = {}): Promise<ListReport> {
  return runGate("list", async () => {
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
