import { gateReport, type Report, runGate } from "../core/report.js";
import { renderTerminal } from "../intrinsics/manual/outputs/terminal.js";
import type { ShownEntry } from "../intrinsics/manual/shown-entry.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ShowOptions extends ProjectOptions {
  /** A catalog ID or an ABI ID; or any other name that only one entry has, such as its instruction. */
  id: string;
  /** The width of `page`. Default: 100. */
  columns?: number;
}

export interface ShowReport extends Report {
  entry?: ShownEntry;
  /** The entry's page, as plain text. */
  page?: string;
}

export function show(project: OpenProject, options: ShowOptions): Promise<ShowReport> {
  return runGate("show", async () => {
    const opened = await openCatalog(project, "show");
    if ("findings" in opened) return opened;
    const row = opened.find(options.id);
    const { entry, topic } = await opened.page(row);
    return {
      ...gateReport("show", row.catalogId, { checked: { entries: 1 }, notes: opened.notes }),
      entry,
      page: renderTerminal(topic, options.columns ?? 100),
    };
  });
}
