import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CannotCheck } from "../core/errors.js";
import { POLICY_PATH } from "../policy/policy.js";

const LANDMARKS = [POLICY_PATH, "catalog/abi-v1.toml", "intrinsics/abi-v1.toml", ".git"];

/** The given folder; else the nearest one, from the current folder up, that holds a policy, a ledger or `.git`. */
export function findRoot(repoRoot?: string): string {
  if (repoRoot !== undefined) {
    if (statSync(repoRoot, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(repoRoot);
    throw new CannotCheck({
      message: `${resolve(repoRoot)} is not a folder`,
      help: "give --repo-root the repository's root",
    });
  }
  for (let directory = process.cwd(); ; directory = dirname(directory)) {
    if (LANDMARKS.some((name) => existsSync(join(directory, name)))) return directory;
    if (directory === dirname(directory)) return process.cwd();
  }
}
