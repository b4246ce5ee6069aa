import { existsSync } from "node:fs";
import { join } from "node:path";
import { foldersUpFrom } from "../../src/core/files.js";
import { expectPassed } from "../support/hooks.js";
import { projectRoot, Sandbox } from "../support/sandbox.js";
import { asFromTerminal, npm } from "./release.js";

type Ran = ReturnType<Sandbox["run"]>;

export interface PackageManager {
  /** The files that make a folder a workspace whose one member is `member`. */
  workspace(member: string): Record<string, string>;
  add(folder: Sandbox, tarball: string): void;
  /** Runs the installed command line, as a user of this manager does. */
  cli(folder: Sandbox, ...args: string[]): Ran;
  /** The same program, for a command that installs no hook: by its link, where the manager makes one. */
  direct(folder: Sandbox, ...args: string[]): Ran;
}

/** The real programs, with their caches in `home`, and with npm's registry and certificates. */
export function packageManagers(home: string) {
  const setting = (key: string) =>
    npm(new Sandbox(home), "config", "get", key)
      .stdout.trim()
      .replace(/^null$/, "");
  const env = {
    ...asFromTerminal(),
    YARN_NPM_REGISTRY_SERVER: setting("registry"),
    YARN_GLOBAL_FOLDER: join(home, "yarn"),
    YARN_ENABLE_TELEMETRY: "0",
    npm_config_store_dir: join(home, "pnpm/store"),
    npm_config_cache_dir: join(home, "pnpm/cache"),
  };
  // Node takes long to read certificates as it starts, so only a command that downloads is given them.
  const online = { ...env, NODE_EXTRA_CA_CERTS: setting("cafile") || undefined };
  const program =
    (name: string) =>
    (folder: Sandbox, ...args: string[]) =>
      folder.run(join(projectRoot, "node_modules/.bin", name), args, /^(add|dlx)$/.test(args[0]) ? online : env);
  const [pnpm, yarn] = [program("pnpm"), program("yarn")];
  const listed = (member: string) => ({ "package.json": JSON.stringify({ private: true, workspaces: [member] }) });
  const byLink = (folder: Sandbox, ...args: string[]) => {
    const links = foldersUpFrom(folder.root).map((at) => join(at, "node_modules/.bin/intrinsic-ledger"));
    return folder.run(links.find(existsSync), args, env);
  };
  const byYarn = (folder: Sandbox, ...args: string[]) => yarn(folder, "intrinsic-ledger", ...args);
  const managers = {
    npm: {
      workspace: listed,
      add: (folder, tarball) => void npm(folder, "install", "--save-dev", tarball),
      cli: (folder, ...args) => folder.run("npx", ["--no-install", "intrinsic-ledger", ...args], env),
      direct: byLink,
    },
    pnpm: {
      workspace: (member) => ({ "package.json": "{}", "pnpm-workspace.yaml": JSON.stringify({ packages: [member] }) }),
      add: (folder, tarball) => expectPassed(pnpm(folder, "add", "--save-dev", "--prefer-offline", tarball)),
      cli: (folder, ...args) => pnpm(folder, "exec", "intrinsic-ledger", ...args),
      direct: byLink,
    },
    yarn: {
      workspace: listed,
      add: (folder, tarball) => expectPassed(yarn(folder, "add", "--dev", `intrinsic-ledger@${tarball}`)),
      cli: byYarn,
      direct: byYarn,
    },
  } satisfies Record<string, PackageManager>;
  return { ...managers, runYarn: yarn };
}
