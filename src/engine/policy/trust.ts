import { CannotCheck } from "../../core/errors.js";
import { sameText } from "../../core/line-ends.js";
import { byText, memoize } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { workTree } from "../../core/work-tree.js";
import { loadPolicy } from "./load.js";
import { POLICY_PATH, type Policy } from "./policy.js";
import { namedCode } from "./resolve.js";

/** Code runs from the user's own work tree alone. This says where that is, and what the code is wanted for. */
export interface Trust {
  root: string;
  policy: Policy;
  /** The index or the commit that is being judged. Absent for the work tree itself. */
  snapshot?: Snapshot;
}

/** Throws unless the work tree names the same code as the snapshot, and has the same text in these files. */
export async function assertOwnCode(trust: Trust | undefined, paths: readonly string[]): Promise<void> {
  if (!trust?.snapshot) return;
  const { root, policy, snapshot } = trust;
  const tree = workTree(root);
  if (policy.path === POLICY_PATH && !(await isNamedAlike(policy)(root))) throw differs(POLICY_PATH, snapshot);
  for (const path of paths) {
    if (!sameText(await tree.read(path), await snapshot.read(path))) throw differs(path, snapshot);
  }
}

/** Whether a work tree's policy names the same code. It is read once, though each of many generators asks. */
const isNamedAlike = memoize((policy: Policy) =>
  byText(async (root) => namedCode(await loadPolicy(workTree(root))) === namedCode(policy)),
);

function differs(path: string, snapshot: Snapshot): CannotCheck {
  return new CannotCheck({
    path,
    message: `this file differs between ${snapshot.label} and the work tree, and code is only run from the work tree`,
    help: "make them the same: stage or stash the change, or check out what is being judged",
  });
}
