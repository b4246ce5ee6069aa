import { gateReport, type Report } from "../core/report.js";
import { plural } from "../core/text.js";
import { judge } from "../engine/policy/judge.js";
import type { LoadedCatalog } from "../intrinsics/catalog/load.js";
import { loadOwned, openOwned, refuseExcused, unreadable } from "../intrinsics/catalog/shards.js";
import type { Project, ProjectOptions } from "./open.js";

export interface OpenCatalog extends LoadedCatalog {
  project: Project;
}

/** For a command that describes the catalog: a report if that cannot be read. It may be out of step with its ledger. */
export async function openCatalog(command: string, options: ProjectOptions): Promise<OpenCatalog | Report> {
  const project = await openOwned(command, options);
  const { tree, policy } = project;
  const loaded = await loadOwned(tree, policy);
  const problems = unreadable(loaded);
  if (problems.length === 0) return { ...loaded, project };
  refuseExcused({ problems }, policy);
  return gateReport(command, "the catalog could not be read", { findings: judge(problems, policy) });
}

export function unassignedNotes({ unassigned: { length } }: LoadedCatalog): string[] {
  return length > 0 ? [`left out: ${plural(length, "entry")} with no ABI ID; run: intrinsic-ledger sync`] : [];
}

export function outOfStepNotes(loaded: LoadedCatalog): string[] {
  const disagree = loaded.problems.length > loaded.unassigned.length;
  return [
    ...unassignedNotes(loaded),
    ...(disagree ? ["the shards and the ledger disagree; run: intrinsic-ledger check"] : []),
  ];
}
