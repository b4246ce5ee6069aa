import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { projectRoot, Sandbox } from "../support/sandbox.js";

/** Runs npm as from a terminal. Under `npm test` it would inherit this project's prefix and starting folder. */
function npm(folder: Sandbox, ...args: string[]) {
  const inherited = Object.keys(process.env).filter((name) =>
    /^(INIT_CWD|npm_(package_|lifecycle_|command|config_local_prefix))/.test(name),
  );
  const env = Object.fromEntries(inherited.map((name) => [name, undefined]));
  const result = folder.run(
    "npm",
    ["--prefer-offline", "--no-audit", "--no-fund", "--no-update-notifier", ...args],
    env,
  );
  expect(result.status, result.output).toBe(0);
  return result;
}

/** The work tree as a Git URL and as a tarball. Packing rebuilds dist/, which other tests are running, so it is a copy. */
export function release() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "intrinsic-ledger-")));
  const repository = (name: string) => {
    mkdirSync(join(root, name));
    const repo = new Sandbox(join(root, name));
    repo.git("init", "--quiet", "--initial-branch=main");
    return repo;
  };
  const source = repository("source");
  const files = new Sandbox(projectRoot).git("ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const path of files.split("\0").filter((path) => path && existsSync(join(projectRoot, path)))) {
    cpSync(join(projectRoot, path), source.path(path));
  }
  source.commit();
  symlinkSync(realpathSync(join(projectRoot, "node_modules")), source.path("node_modules"));
  const name = npm(source, "pack", "--pack-destination", root).stdout.trim().split("\n").at(-1) as string;

  return {
    tarball: join(root, name),
    gitUrl: `git+${pathToFileURL(source.root)}`,
    /** A new repository with the package installed, and its hooks and Git settings before and after that. */
    install(name: string, spec: string) {
      const repo = repository(name).write({ "package.json": '{ "type": "module" }\n', ".gitignore": "node_modules\n" });
      const hooks = () => [repo.read(".git/config"), repo.run("ls", ["-lRA", ".git/hooks", ".git/info"]).stdout];
      const before = hooks();
      npm(repo, "install", "--save-dev", spec);
      return { repo, hooks: { before, after: hooks() }, files: repo.git("status", "--porcelain", "--ignored") };
    },
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}
