import type { Entry } from "../catalog/model.js";
import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { compareAbiIds } from "../ledger/abi-id.js";
import { judge } from "../policy/engine.js";
import { findTarget, TARGETS } from "../ptx/targets.js";
import { openProject, type ProjectOptions } from "./project/open.js";
import { loadOwned, requireCatalog, requireFamily, requireOwned, unreadable } from "./project/owned.js";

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
export function list(options: ListOptions = {}): Promise<ListReport> {
  return runGate("list", async () => {
    const project = await openProject(options);
    const { policy, tree } = project;
    requireOwned(policy, "list");
    await requireCatalog(project);
    const loaded = await loadOwned(tree, policy);
    const broken = unreadable(loaded);
    if (broken.length > 0)
      return gateReport("list", "the catalog could not be read", { findings: judge(broken, policy) });

    const { family, gpuTarget } = options;
    requireFamily(loaded, family);
    const target = gpuTarget === undefined ? undefined : targetName(gpuTarget);
    const entries = loaded.catalog.entries
      .filter((entry) => family === undefined || entry.family === family)
      .filter(({ support }) => target === undefined || support.some((claim) => claim.target === target))
      .sort((a, b) => compareAbiIds(a.abiId, b.abiId))
      .map(listed);
    const { length } = loaded.unassigned;
    const notes = length > 0 ? [`left out: ${plural(length, "entry")} with no ABI ID; run: intrinsic-ledger sync`] : [];
    return {
      ...gateReport("list", plural(entries.length, "entry"), { checked: { entries: entries.length }, notes }),
      entries,
    };
  });
}

function targetName(spelling: string): string {
  const target = findTarget(spelling);
  if (target) return target.name;
  const help = didYouMean(
    spelling,
    TARGETS.map(({ name }) => name),
    "name one such as sm_80 or sm_90a",
  );
  throw new CannotCheck({ message: `"${spelling}" is no GPU target`, help });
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
