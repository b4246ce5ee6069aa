import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { lines, tryGit } from "../run.js";
import { refuseOldGit } from "../version.js";

/** Where a repository is, and how to run Git in it. */
export interface GitLocation {
  /** Git's own root: the top of the work tree, or a bare repository's folder. */
  top: string;
  prefix: string;
  gitDir: string;
  commonDir: string;
  bare: boolean;
  /** Makes Git find this repository, its index and its quarantined objects from any folder. */
  env: Record<string, string | undefined>;
}

export interface LocateOptions {
  /** The user named this very folder, so that `safe.bareRepository=explicit` allows a bare repository there. */
  explicit?: boolean;
}

type Found = Omit<GitLocation, "env">;

/** Git 2.25 brought it. An older one prints it back, and only then is a process spent on asking for its version. */
const RECENT_FLAG = "--show-object-format";
const NO_REPOSITORY = "not a git repository";
const BARE_REFUSED = "safe.bareRepository";

const PLACE = /^GIT_(DIR|WORK_TREE|COMMON_DIR|PREFIX|IMPLICIT_WORK_TREE|INDEX_FILE)$/;
const OBJECTS = /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE)$/;

/**
 * Finds the repository that holds `root`. Git tells a hook where things are through the environment. Those variables
 * are kept when they describe this repository, and dropped when a hook of one repository asks about another.
 */
export async function locate(root: string, { explicit = false }: LocateOptions = {}): Promise<GitLocation> {
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE } = process.env;
  const entries = Object.entries(process.env);
  const neutral = Object.fromEntries(entries.filter(([name]) => !PLACE.test(name) && !OBJECTS.test(name)));
  const named = GIT_DIR && existsSync(GIT_DIR) ? realpathSync(GIT_DIR) : undefined;
  const namedTop = realpathSync(GIT_WORK_TREE && existsSync(GIT_WORK_TREE) ? GIT_WORK_TREE : ".");

  let found = await discover(root, neutral);
  const elsewhere = typeof found === "string" || (found.gitDir !== named && holds(found.top, namedTop));
  if (named && elsewhere && (holds(namedTop, root) || root === named)) {
    found = await discover(root, { ...neutral, GIT_DIR: named, ...(GIT_WORK_TREE && { GIT_WORK_TREE: namedTop }) });
  }
  if (explicit && typeof found === "string" && found.includes(BARE_REFUSED)) {
    found = (await discoverBare(root, neutral)) ?? found;
  }
  if (typeof found === "string") throw notARepository(root, found);

  const env: NodeJS.ProcessEnv = { ...neutral, GIT_DIR: found.gitDir };
  if (!found.bare) env.GIT_WORK_TREE = found.top;
  if (named !== undefined && named !== found.gitDir) return { ...found, env };

  Object.assign(env, Object.fromEntries(entries.filter(([name]) => OBJECTS.test(name))));
  if (GIT_INDEX_FILE) {
    const index = resolve(found.top, GIT_INDEX_FILE);
    const folder = dirname(index);
    const foreign = existsSync(join(folder, "HEAD")) && realpathSync(folder) !== found.gitDir;
    if (!foreign && existsSync(folder)) env.GIT_INDEX_FILE = index;
  }
  return { ...found, env };
}

/** The location, or else Git's reason. */
async function discover(root: string, env: NodeJS.ProcessEnv, settings: string[] = []): Promise<Found | string> {
  const questions = [RECENT_FLAG, "--is-inside-work-tree", "--absolute-git-dir", "--git-common-dir", "--show-prefix"];
  const { status, stdout, stderr } = await tryGit([...settings, "rev-parse", ...questions], { cwd: root, env });
  const [format, inside, gitDir = "", common = "", below = ""] = stdout.toString().split("\n");
  if (format === RECENT_FLAG) await refuseOldGit({ cwd: root, env });
  if (status !== 0) return stderr;
  const bare = inside !== "true";
  const prefix = bare ? "" : below;
  const top = bare ? resolve(gitDir) : resolve(root, prefix.replace(/[^/]+/g, ".."));
  return { top, prefix, gitDir: resolve(gitDir), commonDir: resolve(root, common), bare };
}

/**
 * The bare repository that is `root` itself. Naming it in `GIT_DIR` would also switch off Git's check of its owner.
 * One that another repository tracks stays refused: its settings came with a clone, which is what Git guards against.
 */
async function discoverBare(root: string, env: NodeJS.ProcessEnv): Promise<Found | string | undefined> {
  const around = await tryGit(["--literal-pathspecs", "ls-files", "--", basename(root)], { cwd: dirname(root), env });
  const isUntracked = around.status === 0 ? around.stdout.length === 0 : around.stderr.includes(NO_REPOSITORY);
  if (!isUntracked) return undefined;
  const found = await discover(root, env, ["-c", `${BARE_REFUSED}=all`]);
  return typeof found === "string" || (found.bare && found.gitDir === root) ? found : undefined;
}

function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** No repository holds the folder. */
export class NotARepository extends CannotCheck {}

export function notARepository(root: string, reason = ""): CannotCheck {
  if (reason === "" || reason.includes(NO_REPOSITORY)) {
    const help = "run the command inside the repository, or name it with --repo-root";
    return new NotARepository({ message: `${root} is not in a Git repository`, help });
  }
  return new CannotCheck({
    message: `Git cannot open a repository at ${root}`,
    excerpt: lines(reason),
    help: reason.includes(BARE_REFUSED)
      ? "if you trust it, name the bare repository's own folder with --repo-root, or in GIT_DIR"
      : "mend what Git reports, or name another repository with --repo-root",
  });
}
