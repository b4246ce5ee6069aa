import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { below } from "../../core/files.js";
import { once } from "../../core/memo.js";
import { locate } from "../git/native/locate.js";
import { records, runGit } from "../git/run.js";
import type { Project } from "../outputs/project.js";

export const CLIENT_HOOKS = ["pre-commit", "pre-merge-commit", "pre-push"] as const;
export type HookName = (typeof CLIENT_HOOKS)[number] | "pre-receive";

export interface HooksOptions {
  repoRoot?: string;
  /** In a bare repository: the folder, in its commits, that holds the catalog and its policy. */
  prefix?: string;
}

/** Where a repository keeps its hooks. Every path is absolute. */
export interface HookLocation {
  root: string;
  /** Where Git runs a hook: the top of the work tree, or a bare repository's folder. */
  top: string;
  /** From Git's root down to the catalog's, or `.`. Each catalog of a monorepo has its own lines in a hook. */
  folder: string;
  commonDir: string;
  bare: boolean;
  hooks: readonly HookName[];
  /** What a hook passes to the command line. */
  flags: readonly string[];
  /** The folder in which Git looks for hooks. */
  directory: string;
  /** The folder of husky's scripts, in a repository that uses it. It is `active` if Git's hooks call them. */
  husky?: { directory: string; active: boolean };
  git(...args: string[]): Promise<string>;
  config(key: string, scope?: "--local"): Promise<string | undefined>;
  /** Sets a key in the repository's own configuration; `undefined` removes it. */
  configure(key: string, value: string | undefined): Promise<void>;
}

export async function locateHooks(
  project: Project,
  options: HooksOptions = { repoRoot: project.root },
): Promise<HookLocation> {
  // A bare repository may lie inside another's work tree, whose root the project would find.
  const explicit = options.repoRoot !== undefined;
  const here = await locate(explicit ? project.root : process.cwd(), { explicit });
  const root = here.bare ? here.top : project.root;
  const { top, prefix, commonDir, bare, env } =
    explicit || here.bare || root === process.cwd() ? here : await locate(root);
  const git = async (...args: string[]): Promise<string> => (await runGit(args, { cwd: top, env })).replace(/\n$/, "");
  const { config, configure } = settingsOf(git);
  const folder = (bare ? options.prefix : prefix)?.replace(/^\.\/|\/+$/g, "") || ".";
  const directory = resolve(top, await git("rev-parse", "--git-path", "hooks"));
  const { policy: named, preset } = project.choice;
  const policy = typeof named === "string" && resolve(named);
  return {
    root,
    top,
    folder,
    commonDir: realpathSync(commonDir),
    bare,
    hooks: bare ? ["pre-receive"] : CLIENT_HOOKS,
    flags: [
      ...(bare ? (folder === "." ? [] : [`--prefix=${folder}`]) : [`--repo-root=${folder}`]),
      ...(policy ? [`--policy=${(!bare && below(top, policy)) || policy}`] : []),
      ...(preset ? [`--preset=${preset}`] : []),
    ],
    directory,
    husky: bare ? undefined : findHusky(directory, top, root, (await config("core.hooksPath")) !== undefined),
    git,
    config,
    configure,
  };
}

/** Git's settings, which are listed once and not asked for key by key, since each question starts a process. */
function settingsOf(git: HookLocation["git"]): Pick<HookLocation, "config" | "configure"> {
  const list = async (...scope: string[]): Promise<Map<string, string | undefined>> => {
    const settings = records(await git("config", ...scope, "--list", "-z")).map((record) => record.split("\n"));
    return new Map(settings.map(([key = "", ...lines]) => [key, lines.join("\n")]));
  };
  const local = once(() => list("--local"));
  let effective = once(list);
  return {
    // Git lists the keys in lower case.
    config: async (key, scope) => (await (scope ? local() : effective())).get(key.toLowerCase()),
    async configure(key, value) {
      if ((await local()).get(key.toLowerCase()) === value) return;
      await git("config", "--local", ...(value === undefined ? ["--unset-all", key] : ["--replace-all", key, value]));
      (await local()).set(key.toLowerCase(), value);
      effective = once(list);
    },
  };
}

function findHusky(directory: string, top: string, root: string, hasHooksPath: boolean): HookLocation["husky"] {
  if (basename(directory) === "_" && below(top, directory)) {
    return { directory: dirname(directory), active: existsSync(join(directory, "h")) };
  }
  // A new clone has husky's scripts, and will use them once its packages are installed.
  const waiting = hasHooksPath ? undefined : [top, root].map((at) => join(at, ".husky")).find(existsSync);
  return waiting ? { directory: waiting, active: false } : undefined;
}

/** Whether a folder, with its links followed, belongs to the repository, so that we may write in it. */
export function isOwn(location: HookLocation, directory: string): boolean {
  let existing = directory;
  while (!existsSync(existing)) existing = dirname(existing);
  const real = realpathSync(existing);
  const mainWorkTree = basename(location.commonDir) === ".git" ? [dirname(location.commonDir)] : [];
  return [location.top, location.commonDir, ...mainWorkTree].some((own) => below(own, real) !== undefined);
}

/** Takes the place of a hooks folder that lies outside the repository. */
export function standIn(location: HookLocation): string {
  return join(location.commonDir, "intrinsic-ledger-hooks");
}
