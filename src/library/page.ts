import * as z from "zod";
import * as page from "../engine/report/html/page.js";
import type { TimelineReport } from "../engine/report/timeline.js";
import { checkArgument, record, reportSchema } from "./options.js";

const list = z.array(record).optional();
const auditSchema = reportSchema.extend({ timeline: z.array(record), releases: list, commits: list, ids: list });

/** What `audit --format html` prints, for a report of `auditHistory`. */
export function renderHtml(report: TimelineReport): string {
  checkArgument("report", report, auditSchema);
  return page.renderHtml(report);
}
