import type { Finding } from "../../core/finding.js";
import { type Report, UNVERIFIED } from "../../core/report.js";

/**
 * Gates that read the same files meet the same mistake. This keeps the finding that says most about it. Each gate's own
 * outcome stands, and an error only gives way to an error.
 */
export function withoutRepeats(reports: readonly Report[]): Report[] {
  const all = reports.flatMap(({ findings }) => findings);

  const errors = all.filter(({ severity }) => severity === "error");
  const committed = new Set(errors.filter(({ commit }) => commit).map(({ key }) => key));
  const broken = new Set(errors.filter(({ rule }) => rule.endsWith("/invalid")).map(({ path }) => path));
  const followsFromLedger = ledgerRepeatTest(errors);
  const isRepeat = (finding: Finding): boolean =>
    finding.rule === UNVERIFIED
      ? finding.path !== undefined && broken.has(finding.path)
      : (!finding.commit && committed.has(finding.key)) || followsFromLedger(finding);
  return reports.map((report) => ({ ...report, findings: report.findings.filter((finding) => !isRepeat(finding)) }));
}

/** A published row that was removed or edited also leaves its entry at odds with the ledger, until it is put back. */
function ledgerRepeatTest(errors: readonly Finding[]): (finding: Finding) => boolean {
  const under = (rule: string): Finding[] => errors.filter((error) => error.rule === `ledger/${rule}`);
  const removed = new Set(under("entry-removed").map(({ catalog_id }) => catalog_id));
  const changed = new Set(under("entry-changed").map(({ abi_id }) => abi_id));
  const deleted = under("deleted").length > 0;
  return ({ rule, abi_id, catalog_id }) =>
    rule === "catalog/unassigned"
      ? deleted || removed.has(catalog_id)
      : rule === "catalog/ledger-mismatch" && changed.has(abi_id);
}
