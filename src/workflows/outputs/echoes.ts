import type { Finding } from "../../core/finding.js";
import { type Report, UNVERIFIED } from "../../core/report.js";

/**
 * Gates that read the same files meet the same mistake. This keeps the finding that says most about it. Each gate's own
 * outcome stands, and an error only gives way to an error.
 */
export function withoutEchoes(reports: readonly Report[]): Report[] {
  const all = reports.flatMap(({ findings }) => findings);
  const place = ({ rule, path, message }: Finding): string => `${rule} ${path} ${message}`;
  const errors = all.filter(({ severity }) => severity === "error");
  const committed = new Set(errors.filter(({ commit }) => commit).map(place));
  const broken = new Set(errors.filter(({ rule }) => rule.endsWith("/invalid")).map(({ path }) => path));
  const isEcho = (finding: Finding): boolean =>
    finding.rule === UNVERIFIED
      ? finding.path !== undefined && broken.has(finding.path)
      : !finding.commit && committed.has(place(finding));
  return reports.map((report) => ({ ...report, findings: report.findings.filter((finding) => !isEcho(finding)) }));
}
