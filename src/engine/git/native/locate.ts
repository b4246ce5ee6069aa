import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { lines, tryGit } from "../run.js";

/** Where a repository is, and how to run Git in it. */
export interface GitLocation {
  /** Git's own root: the top of the work tree, or a bare repository's folder. */
  top: string;
  prefix: string;
  gitDir: string;
  commonDir: string;
  bare: boolean;
  /** Makes Git find this repository, its index and its quarantined objects from any folder. */
  env: NodeJS.ProcessEnv;
}

const PLACE = /^GIT_(DIR|WORK_TREE|COMMON_DIR|PREFIX|IMPLICIT_WORK_TREE|INDEX_FILE)$/;
const OBJECTS = /^GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE)$/;

/**
 * Finds the repository that holds `root`. Git tells a hook where things are through the environment. Those variables
 * are kept when they describe this repository, and dropped when a hook of one repository asks about another.
 */
export async function locate(root: string): Promise<GitLocation> {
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
async function discover(root: string, env: NodeJS.ProcessEnv): Promise<Omit<GitLocation, "env"> | string> {
  const args = ["rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--git-common-dir", "--show-prefix"];
  const { status, stdout, stderr } = await tryGit(args, { cwd: root, env });
  if (status !== 0) return stderr;
  const [inside, gitDir = "", common = "", below = ""] = stdout.toString().split("\n");
  const bare = inside !== "true";
  const prefix = bare ? "" : below;
  const top = bare ? resolve(gitDir) : resolve(root, prefix.replace(/[^/]+/g, ".."));
  return { top, prefix, gitDir: resolve(gitDir), commonDir: resolve(root, common), bare };
}

function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** No repository holds the folder. */
export class NotARepository extends CannotCheck {}

export function notARepository(root: string, reason = ""): CannotCheck {
  const unusual = reason !== "" && !reason.includes("not a git repository");
  return new (unusual ? CannotCheck : NotARepository)({
    message: unusual ? `Git cannot open a repository at ${root}` : `${root} is not in a Git repository`,
    help: "run the command inside the repository, or name it with --repo-root",
    ...(unusual && { excerpt: lines(reason) }),
  });
}
