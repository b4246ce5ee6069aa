import type { Report } from "../../core/report.js";
import { openCatalog, outOfStepNotes } from "../../project/catalog.js";
import type { ProjectOptions } from "../../project/open.js";
import { catalogManual } from "./readers/catalog.js";
import type { Source } from "./readers/vendor-file.js";
import { readRecords } from "./records.js";

export async function readOwnManual(options: ProjectOptions): Promise<Source | Report> {
  const opened = await openCatalog("manual", options);
  if ("findings" in opened) return opened;
  const { catalog, overlay, project } = opened;
  const records = await readRecords(project, overlay.families, options);
  return { manual: catalogManual(catalog, overlay.imported, records), notes: outOfStepNotes(opened) };
}
