import { gateReport, type Report, runGate, unverified } from "../core/report.js";
import { type Candidate, NoSingleEntry } from "../intrinsics/manual/find-entry.js";
import { renderTerminal } from "../intrinsics/manual/outputs/terminal.js";
import type { ShownEntry } from "../intrinsics/manual/shown-entry.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ShowOptions extends ProjectOptions {
  /** An ID, another name or a line of code. It must mean one entry alone. */
  id: string;
  /** The width of `page`. Default: 100. */
  columns?: number;
}

export interface ShowReport extends Report {
  entry?: ShownEntry;
  /** The entry's page, as plain text. */
  page?: string;
  /** Where there is no single match: up to 50 entries that may be meant, best first. */
  candidates?: Candidate[];
}

export function show(project: OpenProject, options: ShowOptions): Promise<ShowReport> {
  return runGate("show", async () => {
    const opened = await openCatalog(project, "show");
    if ("findings" in opened) return opened;
    try {
      const row = opened.find(options.id);
      const { entry, topic } = await opened.page(row);
      return {
        ...gateReport("show", row.catalogId, { checked: { entries: 1 }, notes: opened.notes }),
        entry,
        page: renderTerminal(topic, options.columns ?? 100),
      };
    } catch (error) {
      if (!(error instanceof NoSingleEntry)) throw error;
      const report = gateReport("show", "did not finish", { findings: [unverified(error.fault)] });
      return { ...report, candidates: error.candidates };
    }
  });
}
