import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Readable } from "node:stream";
import { auditHistory } from "../../src/commands/audit.js";
import { checkAbiHistory } from "../../src/commands/check-abi-history.js";
import { preCommit } from "../../src/commands/hook-commit.js";
import { packagePath } from "../../src/core/package.js";
import type { Report } from "../../src/core/report.js";
import { prePush, preReceive } from "../../src/engine/hooks/push.js";
import { projectAt } from "../../src/project/open.js";
import type { Commit } from "./commit.js";
import type { Update } from "./oracle/verdicts.js";
import { type Clone, fullName, type Server } from "./repositories.js";

export interface Answer {
  passed: boolean;
  output: string;
}

/** Each of these tries what Git would, so a commit or a push that passes has been made. `prePush` sends nothing. */
export interface Hooks {
  commit(clone: Clone, commit: Commit, message: string): Promise<Answer>;
  prePush(clone: Clone, updates: readonly Update[]): Promise<Answer>;
  preReceive(clone: Clone, updates: readonly Update[]): Promise<Answer>;
}

const NO_COMMIT = "0".repeat(40);

export function answerOf({ outcome, findings }: Report): Answer {
  const errors = findings.filter(({ severity }) => severity === "error");
  const output = errors.map(({ rule, commit, message }) => `${rule} ${commit?.slice(0, 7) ?? ""} ${message}`);
  return { passed: outcome === "pass", output: output.join("\n") };
}

const openedAt = (repoRoot: string) => projectAt({ repoRoot });
const rootOf = ({ folder, head }: Clone) => join(folder, head.project.root);

export const checkBranch = (clone: Clone) => checkAbiHistory(openedAt(rootOf(clone)));
export const auditClone = (clone: Clone) => auditHistory(openedAt(rootOf(clone)));
export const auditServer = ({ folder }: Server, { project }: Commit) =>
  auditHistory(projectAt({ repoRoot: folder, prefix: project.root }));

/** Calls what the hooks call, in this process, which is several times quicker. They too know only Git's root. */
export function calledHooks(server: Server, clones: readonly Clone[]): Hooks {
  server.borrowObjects(clones);
  const oldTip = (ref: string) => server.refs.get(ref)?.id ?? NO_COMMIT;
  return {
    async commit(clone, commit, message) {
      const repoRoot = clone.folder;
      const answer = answerOf(await preCommit(openedAt(repoRoot), { repoRoot }));
      return answer.passed ? clone.commit(commit, message) : answer;
    },
    async prePush(clone, updates) {
      const lines = updates.map(({ ref, commit }) => `${fullName(ref)} ${commit.id} ${fullName(ref)} ${oldTip(ref)}\n`);
      const repoRoot = clone.folder;
      return answerOf(await prePush(openedAt(repoRoot), { repoRoot, remote: "origin", input: Readable.from(lines) }));
    },
    async preReceive(clone, updates) {
      const lines = updates.map(({ ref, commit }) => `${oldTip(ref)} ${commit.id} ${fullName(ref)}\n`);
      const answer = answerOf(await preReceive(openedAt(server.folder), { input: Readable.from(lines) }));
      return answer.passed ? clone.push(updates) : answer;
    },
  };
}

/** Installs the hooks once, as a user would, and lets Git run them. */
export function installedHooks(server: Server, clones: readonly Clone[]): Hooks {
  const install = [packagePath("dist/bin/intrinsic-ledger.js"), "hooks", "install"];
  for (const { folder } of [server, ...clones]) execFileSync(process.execPath, install, { cwd: folder });
  return {
    commit: async (clone, commit, message) => clone.commit(commit, message),
    prePush: async (clone, updates) => clone.push(updates, "--dry-run"),
    preReceive: async (clone, updates) => clone.push(updates, "--no-verify"),
  };
}
