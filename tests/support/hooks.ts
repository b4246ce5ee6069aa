import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { expect } from "vitest";
import { append, PATH } from "./ledger-text.js";
import { prepared } from "./prepared.js";
import { bin, projectRoot, Sandbox } from "./sandbox.js";

export { PATH as LEDGER };

/** A guarded repository that keeps only a ledger: the cheapest one in which a hook has something to judge. */
export const ledgerRepository = prepared((folder = "") => {
  const repo = Sandbox.repository();
  repo.commit({ [folder + PATH]: append(undefined, "add", "mul"), "README.md": "hello\n" });
  return repo;
});

/** The same, with our hooks. */
export const hookedRepository = prepared((folder = "") =>
  install(ledgerRepository(folder), "--repo-root", folder || "."),
);

export function breakLedger(repo: Sandbox, folder = "") {
  return repo.replace(folder + PATH, '"u32"', '"u64"');
}

export function install(repo: Sandbox, ...flags: string[]) {
  expectPassed(repo.cli("hooks", "install", ...flags));
  return repo;
}

export function tryCommit(repo: Sandbox, args = ["--all"], env = {}) {
  return repo.run("git", ["commit", "--message", "Change", ...args], env);
}

export const push = (repo: Sandbox, ...args: string[]) => repo.run("git", ["push", "origin", ...args]);

export function expectBlocked(
  { status, output }: { status: number | null; output: string },
  rule = "ledger/entry-changed",
) {
  expect(output).toContain(rule);
  expect(status).not.toBe(0);
}

export function expectPassed({ status, output }: { status: number | null; output: string }) {
  expect(status, output).toBe(0);
  return output;
}

export function script(repo: Sandbox, path: string, text: string) {
  chmodSync(repo.write({ [path]: text }).path(path), 0o755);
}

/** A file that an earlier release's `hooks install` wrote. */
export function storedHook(path: string) {
  return new Sandbox(projectRoot).read(`tests/fixtures/hooks/${path}`);
}

/** Puts this package in `node_modules`, as an installation would. */
export function linkPackage(repo: Sandbox) {
  mkdirSync(repo.path("node_modules/.bin"), { recursive: true });
  symlinkSync(projectRoot, repo.path("node_modules/intrinsic-ledger"));
  symlinkSync(bin, repo.path("node_modules/.bin/intrinsic-ledger"));
  return repo.write({ ".git/info/exclude": "node_modules\n" });
}

export function bareRepository() {
  const repo = new Sandbox();
  repo.git("init", "--quiet", "--bare", "--initial-branch=main");
  return repo;
}

/** A bare repository that is `origin`, with main pushed to it. */
export function addServer(repo: Sandbox) {
  const server = bareRepository();
  repo.git("remote", "add", "origin", server.root);
  repo.git("push", "--quiet", "--no-verify", "origin", "main");
  return server;
}
