import { gateReport, type Report, runGate } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { plural } from "../core/text.js";
import { openRepository } from "../git/repository.js";
import { loadPolicy } from "../policy/load.js";
import { isOutput, mayBeOutput } from "../policy/outputs.js";
import { POLICY_PATH, type Policy } from "../policy/policy.js";
import { isInput } from "../policy/resolve.js";
import { findRoot, type ProjectOptions } from "./project.js";

export interface CheckStagedOptions extends ProjectOptions {
  /** The published branch. */
  baseRef?: string;
  /** The other parents of the commit. Default: `MERGE_HEAD`, which `pre-merge-commit` does not have yet. */
  mergeHeads?: readonly string[];
  /** First run `generate --staged`, if `INTRINSIC_LEDGER_REGENERATE` or the policy asks for it. Default: never write. */
  regenerate?: "if-asked";
}

/** Another policy, such as the base's, may guard a ledger that this one does not name. */
const ANY_LEDGER = /(^|\/)abi-v\d+\.toml$/;

/**
 * Judges exactly what would be committed. Most commits touch no catalog file, so this module loads only what it takes
 * to see that.
 */
export function checkStaged(options: CheckStagedOptions = {}): Promise<Report> {
  return runGate("check", async () => {
    const repository = await openRepository({ repoRoot: findRoot(options.repoRoot), backend: options.backend });
    const head = await repository.resolve("HEAD");
    const mergeHeads = options.mergeHeads ?? (await repository.mergeHeads());
    // A merge can drop the other side's rows and yet equal HEAD.
    if (head && mergeHeads.length === 0) {
      const before = repository.snapshot(head);
      // HEAD's policy is the index's unless it is staged, and a broken one must not stop the commit that mends it.
      const [changed, policy] = await Promise.all([
        repository.changedPaths(head),
        loadPolicy(before, options).catch(() => undefined),
      ]);
      if (policy && !(await touchesCatalog(changed, policy, [repository.index(), before]))) {
        const summary = `no catalog file among ${plural(changed.length, "staged file")}`;
        return gateReport("check", summary, { checked: { staged: changed.length } });
      }
    }
    return (await import("./check-index.js")).checkIndex(repository, { ...options, head, mergeHeads });
  });
}

async function touchesCatalog(
  changed: readonly string[],
  policy: Policy,
  versions: readonly Snapshot[],
): Promise<boolean> {
  if (changed.some((path) => path === POLICY_PATH || ANY_LEDGER.test(path) || isInput(path, policy))) return true;
  // Outputs may share their folders with ordinary source, so it takes a look at a file to know.
  const looks = changed
    .filter((path) => mayBeOutput(path, policy))
    .flatMap((path) =>
      versions.map(async (version) => {
        const bytes = await version.read(path);
        return bytes !== undefined && isOutput(path, bytes, policy);
      }),
    );
  return (await Promise.all(looks)).includes(true);
}
