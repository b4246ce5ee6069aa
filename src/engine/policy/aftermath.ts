import type { Finding } from "../../core/finding.js";
import { listSome } from "../../core/text.js";
import { describeReleases } from "../report/timeline.js";
import type { Symptom } from "./rule.js";
import { describeMove } from "./rules/ledger/causes.js";

/** An audit's finding, saying what has come of the `symptoms` that it tells of. Any other finding is left as it is. */
export function withAftermath(finding: Finding, symptoms: readonly Symptom[]): Finding {
  if (!symptoms.some(({ standing }) => standing)) return finding;
  const joined = (key: "standing" | "releases"): string[] => [...new Set(symptoms.flatMap((one) => one[key] ?? []))];
  const [standing, releases] = [joined("standing"), joined("releases").sort(byVersion)];
  const [open, mended] = [
    symptoms.filter((one) => one.standing?.length),
    symptoms.filter((one) => !one.standing?.length),
  ];
  const told = { ...finding, standing, releases };
  if (symptoms.length > 1 && finding.excerpt?.length === symptoms.length)
    told.excerpt = [...open, ...mended].map(lineFor);
  if (mended.length === 0) return told;

  // The first line of the help is the remedy, and any other says how to accept the change.
  if (open.length === 0)
    return {
      ...told,
      message: `${told.message}; nothing of it stands today`,
      help: told.help.replace(/.*/, NOTHING_OWED),
    };
  const counts = `${mended.length} no longer ${mended.length === 1 ? "stands" : "stand"}, and ${open.length} still ${open.length === 1 ? "does" : "do"}`;
  return { ...told, message: `${told.message}; ${counts}`, help: `for ${listSome(standing, 3)} alone: ${told.help}` };
}

const NOTHING_OWED = "there is nothing to mend; to leave it behind, set `accepted_until` under the policy's [[ledger]]";

function lineFor(symptom: Symptom): string {
  const { standing = [], releases = [] } = symptom;
  const remarks = [
    standing.length === 0 && "put back or gone",
    releases.length > 0 && `was in ${describeReleases(releases)}`,
  ];
  const remark = remarks.filter(Boolean).join("; ");
  return describeMove(symptom) + (remark && ` (${remark})`);
}

function byVersion(one: string, other: string): number {
  return one.localeCompare(other, "en", { numeric: true });
}
