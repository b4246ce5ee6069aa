import { unlessCannotCheck } from "../core/errors.js";
import { policyOf } from "../engine/history/judging-policy.js";
import { currentRevision } from "../engine/history/revision.js";
import { type Policy, tableLedgers } from "../engine/policy/policy.js";
import type { OpenProject } from "./open.js";

/** For a look-up: the policy of the work tree, or of `HEAD` in a bare repository, if it guards any table. */
export async function policyWithTables(project: OpenProject): Promise<Policy | undefined> {
  const repository = await project.repository().catch(unlessCannotCheck);
  const policy = repository && (await policyOf(project, undefined, await currentRevision(repository)));
  return policy && tableLedgers(policy).length > 0 ? policy : undefined;
}
