import type { Report } from "../../core/report.js";

/** Git runs a hook at its own root, and a monorepo's projects have files of the same names. So a finding needs its folder. */
export function withSubfolderNote(report: Report, prefix: string): Report {
  if (prefix === "" || report.findings.length === 0) return report;
  const note = `this is about the project in ${prefix}: the paths start there, and commands are run there`;
  return { ...report, notes: [...report.notes, note] };
}
