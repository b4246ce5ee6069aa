import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CannotCheck } from "../core/errors.js";
import { POLICY_PATH } from "../engine/policy/policy.js";

const PROJECT_FILES = [POLICY_PATH, "catalog/abi-v1.toml", "intrinsics/abi-v1.toml"];
const LANDMARKS = [...PROJECT_FILES, ".git"];

/** The given folder; else the nearest one, from the current folder up, that holds a policy, a ledger or `.git`. */
export function findRoot(repoRoot?: string): string {
  if (repoRoot !== undefined) {
    if (statSync(repoRoot, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(repoRoot);
    throw new CannotCheck({
      message: `${resolve(repoRoot)} is not a folder`,
      help: "give --repo-root the repository's root",
    });
  }
  return nearestRoot(process.cwd()) ?? process.cwd();
}

/** A folder inside a project has no catalog of its own, so a check of it would pass with nothing read. */
export function refuseSubfolder(root: string): void {
  const nearest = nearestRoot(root);
  if (!nearest || nearest === root || !holdsAny(nearest, PROJECT_FILES)) return;
  throw new CannotCheck({ message: `there is no catalog in ${root}`, help: `give --repo-root ${nearest}` });
}

function nearestRoot(start: string): string | undefined {
  for (let directory = start; ; directory = dirname(directory)) {
    if (holdsAny(directory, LANDMARKS)) return directory;
    if (directory === dirname(directory)) return undefined;
  }
}

function holdsAny(directory: string, names: readonly string[]): boolean {
  return names.some((name) => existsSync(join(directory, name)));
}

/** Where `init` works. Git's own root is no landmark here: in a monorepo, a new catalog belongs where the command is run. */
export function rootForInit(): string {
  const nearest = nearestRoot(process.cwd());
  return nearest && holdsAny(nearest, PROJECT_FILES) ? nearest : process.cwd();
}
