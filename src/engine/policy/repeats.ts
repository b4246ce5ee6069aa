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
  const followsFromLedger = ledgerEchoTest(errors);
  const isEcho = (finding: Finding): boolean =>
    finding.rule === UNVERIFIED
      ? finding.path !== undefined && broken.has(finding.path)
      : (!finding.commit && committed.has(place(finding))) || followsFromLedger(finding);
  return reports.map((report) => ({ ...report, findings: report.findings.filter((finding) => !isEcho(finding)) }));
}

/** A published row that was removed or edited also leaves its entry at odds with the ledger, until it is put back. */
function ledgerEchoTest(errors: readonly Finding[]): (finding: Finding) => boolean {
  const under = (rule: string): Finding[] => errors.filter((error) => error.rule === `ledger/${rule}`);
  const removed = new Set(under("entry-removed").map(({ catalog_id }) => catalog_id));
  const changed = new Set(under("entry-changed").map(({ abi_id }) => abi_id));
  const deleted = under("deleted").length > 0;
  return ({ rule, abi_id, catalog_id }) =>
    rule === "catalog/unassigned"
      ? deleted || removed.has(catalog_id)
      : rule === "catalog/ledger-mismatch" && changed.has(abi_id);
}
