import type { Finding } from "../../core/finding.js";
import { type Report, UNVERIFIED } from "../../core/report.js";

/**
 * Gates that read the same files meet the same mistake. This keeps the finding that says most about it. Each gate's own
 * outcome stands, and an error only gives way to an error.
 */
export function withoutRepeats(reports: readonly Report[]): Report[] {
  const errors = reports.flatMap(({ findings }) => findings).filter(({ severity }) => severity === "error");
  const committed = new Set(errors.filter(({ commit }) => commit).map(({ key }) => key));
  const broken = new Set(errors.filter(({ rule }) => rule.endsWith("/invalid")).map(({ path }) => path));
  const followsFromLedger = ledgerRepeatTest(errors);
  const isRepeat = (finding: Finding): boolean => {
    // That a file could not be read says less than why it is invalid.
    if (finding.rule === UNVERIFIED) return finding.path !== undefined && broken.has(finding.path);
    // A fault in the work tree says less than the same one with the commit that made it.
    if (!finding.commit && committed.has(finding.key)) return true;
    return followsFromLedger(finding);
  };
  return reports.map((report) => ({ ...report, findings: report.findings.filter((finding) => !isRepeat(finding)) }));
}

/** A published row that was removed or edited also leaves its entry at odds with the ledger, until it is put back. */
function ledgerRepeatTest(errors: readonly Finding[]): (finding: Finding) => boolean {
  const under = (rule: string): Finding[] => errors.filter((error) => error.rule === `ledger/${rule}`);
  const removed = new Set(under("entry-removed").map(({ catalog_id }) => catalog_id));
  const changed = new Set(under("entry-changed").map(({ abi_id }) => abi_id));
  const deleted = under("deleted").length > 0;
  return ({ rule, abi_id, catalog_id }) => {
    if (rule === "catalog/unassigned") return deleted || removed.has(catalog_id);
    return rule === "catalog/ledger-mismatch" && changed.has(abi_id);
  };
}
