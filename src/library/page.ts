import * as z from "zod";
import * as page from "../engine/report/html/page.js";
import type { TimelineReport } from "../engine/report/timeline.js";
import { checkArgument, record, reportSchema } from "./options.js";

const auditSchema = reportSchema.extend({ timeline: z.array(record), releases: z.array(record).optional() });

/** What `audit --format html` prints, for a report of `auditHistory`. */
export function renderHtml(report: TimelineReport): string {
  checkArgument("report", report, auditSchema);
  return page.renderHtml(report);
}
