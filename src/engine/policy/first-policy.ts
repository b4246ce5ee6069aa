import type { Finding } from "../../core/finding.js";
import { POLICY_PATH, type Policy } from "./policy.js";
import { meaningChanged } from "./rules/catalog/meaning-changed.js";

/** To follow the help of a finding that is usually waived, in a repository with no file to put the waiver in. */
export function firstPolicyFor({ rule, waiver }: Finding, { path, preset }: Policy): string {
  if (path !== undefined || rule !== meaningChanged.id || !waiver) return "";
  const file = `schema = 1\nextends = ${JSON.stringify(preset)}\n\n${waiver.trimEnd()}`;
  return `; there is no policy yet, so land this as ${POLICY_PATH}:\n${file}`;
}
