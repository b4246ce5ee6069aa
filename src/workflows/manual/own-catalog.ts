import type { LoadedCatalog } from "../../catalog/load.js";
import { gateReport, type Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { catalogManual } from "../../emit/manual/sources/catalog.js";
import { judge } from "../../policy/engine.js";
import { openProject, type Project, type ProjectOptions } from "../project/open.js";
import { loadOwned, requireCatalog, requireOwned, unreadable } from "../project/owned.js";
import { readRecords } from "./records.js";
import type { Source } from "./vendors.js";

export interface OwnCatalog extends LoadedCatalog {
  project: Project;
  notes: string[];
}

/** A report if the catalog cannot be read. One that is only out of step with its ledger is described as far as it goes. */
export async function openCatalog(command: string, options: ProjectOptions): Promise<OwnCatalog | Report> {
  const project = await openProject(options);
  requireOwned(project.policy, command);
  await requireCatalog(project);
  const loaded = await loadOwned(project.tree, project.policy);
  const broken = unreadable(loaded);
  if (broken.length > 0)
    return gateReport(command, "the catalog could not be read", { findings: judge(broken, project.policy) });

  const { unassigned, problems } = loaded;
  const notes: string[] = [];
  if (unassigned.length > 0)
    notes.push(`left out: ${plural(unassigned.length, "entry")} with no ABI ID; run: intrinsic-ledger sync`);
  if (problems.length > unassigned.length)
    notes.push("the shards and the ledger disagree; run: intrinsic-ledger check");
  return { ...loaded, project, notes };
}

export async function readOwnManual(options: ProjectOptions): Promise<Source | Report> {
  const opened = await openCatalog("manual", options);
  if ("findings" in opened) return opened;
  const { catalog, overlay, project, notes } = opened;
  const records = await readRecords(project, overlay.families, options);
  return { manual: catalogManual(catalog, overlay.imported, records), notes };
}
