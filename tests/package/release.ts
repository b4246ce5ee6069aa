import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { projectRoot, Sandbox } from "../support/sandbox.js";

/** Under `npm test`, a package manager would inherit this project's prefix and starting folder. */
export function asFromTerminal() {
  const inherited = Object.keys(process.env).filter((name) =>
    /^(INIT_CWD|npm_(package_|lifecycle_|command|config_local_prefix))/.test(name),
  );
  return Object.fromEntries(inherited.map((name) => [name, undefined]));
}

export function npm(folder: Sandbox, ...args: string[]) {
  const quiet = ["--prefer-offline", "--no-audit", "--no-fund", "--no-update-notifier"];
  const result = folder.run("npm", [...quiet, ...args], asFromTerminal());
  expect(result.status, result.output).toBe(0);
  return result;
}

/** What each hook script of the next version says on stderr, so that a test can tell which version ran. */
export const NEXT = "the next version runs";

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
  // npm clones it three times, and Git would search for deltas each time.
  source.git("config", "pack.window", "0");
  source.commit();
  // Packing takes this library if it is current. The clones of a Git URL do not have it, and build their own.
  for (const path of ["dist/lib", "dist/library-id"].filter((path) => existsSync(join(projectRoot, path))))
    cpSync(join(projectRoot, path), source.path(path), { recursive: true });
  symlinkSync(realpathSync(join(projectRoot, "node_modules")), source.path("node_modules"));
  const name = npm(source, "pack", "--pack-destination", root).stdout.trim().split("\n").at(-1) as string;

  return {
    root,
    tarball: join(root, name),
    source,
    nextTarball: nextVersion(new Sandbox(root), name),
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

function nextVersion(folder: Sandbox, tarball: string) {
  folder.run("tar", ["-xzf", tarball]);
  folder.replace("package/package.json", /"version": ".*"/, '"version": "99.0.0"');
  for (const name of ["pre-commit", "merge-ledger", "merge-output"]) {
    folder.replace(`package/hooks/${name}`, "\n", `\necho "${NEXT} ${name}" >&2\n`);
  }
  folder.run("tar", ["-czf", "next.tgz", "package"]);
  return folder.path("next.tgz");
}
