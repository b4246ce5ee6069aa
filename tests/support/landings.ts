import { expect } from "vitest";
import { reconcile } from "../../src/index.js";
import type { Sandbox } from "./sandbox.js";

export async function mend(repo: Sandbox) {
  const report = await reconcile({ repoRoot: repo.root });
  expect(report.findings.filter(({ severity }) => severity === "error")).toEqual([]);
  return report;
}

/** Runs a Git command to its end as a user would: at each stop, `reconcile` and then what that says to do next. */
export async function finish(repo: Sandbox, ...args: string[]) {
  let stopped = repo.run("git", args).status !== 0 || args.includes("--squash");
  for (let stops = 0; stopped || repo.git("status").includes("rebase in progress"); stops++) {
    expect(stops).toBeLessThan(20);
    const next = (await mend(repo)).notes.join("\n").match(/^next, run: git (.*)$/m)?.[1];
    const { status, output } = repo.run("git", (next as string).split(" "));
    if (next === "commit") expect(status, output).toBe(0);
    stopped = status !== 0;
  }
  expect(repo.git("status", "--porcelain")).toBe("");
}

/** The ways in which `side` can reach `main`. Each starts and ends on main. */
export const LANDINGS: Record<string, (repo: Sandbox) => Promise<void>> = {
  "a merge into main": (repo) => finish(repo, "merge", "--no-ff", "side"),
  "a merge into the branch": async (repo) => {
    repo.git("checkout", "--quiet", "side");
    await finish(repo, "merge", "main");
    repo.git("checkout", "--quiet", "main");
    await finish(repo, "merge", "--no-ff", "side");
  },
  "a squash": (repo) => finish(repo, "merge", "--squash", "side"),
  "cherry-picks": (repo) => finish(repo, "cherry-pick", "main..side"),
  "a rebase": async (repo) => {
    await finish(repo, "rebase", "main", "side");
    repo.git("checkout", "--quiet", "main");
    repo.git("merge", "--ff-only", "side");
  },
};

/** Each landing's name, with and without our hooks and merge driver. */
export const LANDING_CASES = Object.keys(LANDINGS).flatMap((name) =>
  ["with", "without"].map((driver) => [name, driver] as const),
);
