import { unlessCannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate, unverified } from "../core/report.js";
import { hasOnlyTables } from "../engine/policy/policy.js";
import { type Candidate, NoSingleEntry } from "../intrinsics/manual/find-entry.js";
import { renderTerminal } from "../intrinsics/manual/outputs/terminal.js";
import type { ShownEntry } from "../intrinsics/manual/shown-entry.js";
import { openCatalog } from "../project/catalog.js";
import type { OpenProject, RevisionOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";
import { policyWithTables } from "../project/tables.js";
import { type ShownRows, showRows } from "./show-rows.js";

export interface ShowOptions extends RevisionOptions, TableOptions {
  /** An ID, another name or a line of code. In a catalog it must mean one entry alone. */
  id: string;
  /** The width of `page`. Default: 100. */
  columns?: number;
}

export interface ShowReport extends Report, Partial<Omit<ShownRows, keyof Report>> {
  entry?: ShownEntry;
  /** The entry's page, as plain text. */
  page?: string;
  /** Where there is no single match: up to 50 entries that may be meant, best first. */
  candidates?: Candidate[];
}

/** An entry of the catalog, or else the rows of the tables. */
export function show(given: OpenProject, options: ShowOptions): Promise<ShowReport> {
  return runGate("show", async () => {
    const { project } = await withTableFile(given, options);
    const policy = await policyWithTables(project);
    if (policy && hasOnlyTables(policy)) return showRows(project, policy, options.id);

    const opened = await openCatalog(project, "show");
    if ("findings" in opened) return opened;
    try {
      const row = await opened.find(options.id);
      const { entry, topic } = await opened.page(row);
      return {
        ...gateReport("show", row.catalogId, { checked: { entries: 1 }, notes: opened.notes }),
        entry,
        page: renderTerminal(topic, options.columns ?? 100),
      };
    } catch (error) {
      if (!(error instanceof NoSingleEntry)) throw error;
      const rows = policy && (await showRows(project, policy, options.id).catch(unlessCannotCheck));
      if (rows) return rows;
      const report = gateReport("show", "did not finish", { findings: [unverified(error.fault)] });
      return { ...report, candidates: error.candidates };
    }
  });
}
