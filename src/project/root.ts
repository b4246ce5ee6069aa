import { existsSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { CannotCheck } from "../core/errors.js";
import { foldersUpFrom } from "../core/files.js";
import { outputOf } from "../core/spawn.js";
import { CATALOG_LEDGERS, POLICY_PATH } from "../engine/policy/policy.js";

const PROJECT_FILES = [POLICY_PATH, ...CATALOG_LEDGERS];
const LANDMARKS = [...PROJECT_FILES, ".git"];

/**
 * The given folder; else the nearest one, from the current folder up, that holds a policy, a ledger or `.git`. Where
 * that has no project, it is the only one below it, unless the caller's own policy may describe one right there.
 */
export function findRoot(repoRoot?: string, { hasOwnPolicy = false } = {}): string {
  if (repoRoot !== undefined) {
    if (statSync(repoRoot, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(repoRoot);
    throw new CannotCheck({
      message: `${resolve(repoRoot)} is not a folder`,
      help: "give --repo-root the repository's root",
    });
  }
  const nearest = nearestRoot(process.cwd());
  if (!nearest) return process.cwd();
  if (hasOwnPolicy || holdsAny(nearest, PROJECT_FILES)) return nearest;
  const [only, ...others] = projectsBelow(nearest);
  return only && others.length === 0 && !stoodBesideOneAt(nearest, only) ? join(nearest, only) : nearest;
}

/** The folders below a work tree's that hold a project, as Git lists them. */
export function projectsBelow(top: string): string[] {
  const patterns = PROJECT_FILES.map((file) => `:(glob)*/**/${file}`);
  const listed = outputOf(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns],
    top,
  );
  const folders = (listed?.split("\0") ?? []).flatMap((path) => {
    const file = PROJECT_FILES.find((name) => path.endsWith(`/${name}`));
    return file && existsSync(join(top, path)) ? path.slice(0, -file.length - 1) : [];
  });
  return [...new Set(folders)].sort();
}

/** If so, the project at the top was deleted and did not move there, and it is the one to check. */
function stoodBesideOneAt(top: string, folder: string): boolean {
  const git = (...args: string[]): string => outputOf("git", ["--literal-pathspecs", ...args], top)?.trim() ?? "";
  const holds = (commit: string, at: string): boolean =>
    git("ls-tree", commit, "--", ...PROJECT_FILES.map((file) => at + file)) !== "";
  const lastChange = git("rev-list", "-1", "--first-parent", "HEAD", "--", ...PROJECT_FILES);
  return lastChange !== "" && holds(holds("HEAD", "") ? "HEAD" : `${lastChange}^`, `${folder}/`);
}

/** A folder inside a project has no catalog of its own, so a check of it would pass with nothing read. */
export function refuseSubfolder(root: string): void {
  const nearest = nearestRoot(root);
  if (!nearest || nearest === root || !holdsAny(nearest, PROJECT_FILES)) return;
  throw new CannotCheck({ message: `there is no project in ${root}`, help: `give --repo-root ${nearest}` });
}

function nearestRoot(start: string): string | undefined {
  return foldersUpFrom(start).find((directory) => holdsAny(directory, LANDMARKS));
}

function holdsAny(directory: string, names: readonly string[]): boolean {
  return names.some((name) => existsSync(join(directory, name)));
}

/** Where `init` works. Git's own root is no landmark here: in a monorepo, a new catalog belongs where the command is run. */
export function rootForInit(): string {
  const nearest = nearestRoot(process.cwd());
  return nearest && holdsAny(nearest, PROJECT_FILES) ? nearest : process.cwd();
}
