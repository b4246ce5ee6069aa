import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { ledgerText, row } from "../support/ledger.js";
import { LEDGER } from "../support/paths.js";
import { lacks, projectRoot, Sandbox } from "../support/sandbox.js";
import { action, runAction, shallowCheckout } from "./runner.js";

describe.skipIf(lacks(!spawnSync("actionlint", ["-version"]).error))("actionlint", () => {
  const lint = (job: object, on: unknown = "pull_request") => {
    const repo = Sandbox.repository();
    cpSync(join(projectRoot, "action.yml"), repo.path("action/action.yml"));
    repo.write({
      ".github/workflows/ids.yml": stringify({ on, jobs: { ids: { "runs-on": "ubuntu-latest", ...job } } }),
    });
    return repo.run("actionlint", []);
  };

  test("accepts a workflow of one step, and knows the action's inputs", () => {
    expect(lint({ steps: [{ uses: "./action", with: { ledger: "ids.json" } }] })).toMatchObject({ status: 0 });
    expect(lint({ steps: [{ uses: "./action", with: { leger: "ids.json" } }] }).output).toContain('"leger" is not');
  });

  // It reads a composite action's metadata alone, so the steps are shown to it as a workflow's.
  test("accepts the action's steps", () => {
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: "string" }]));
    expect(lint({ steps: action.runs.steps }, { workflow_call: { inputs } })).toMatchObject({
      status: 0,
      output: "",
    });
  });
});

test("no value is pasted into a script", () => {
  expect(action.runs.steps.filter(({ run = "" }) => run.includes("${{"))).toEqual([]);
});

function project(folder = "") {
  const origin = Sandbox.repository();
  origin.commit({ [folder + LEDGER]: ledgerText([row(1)]) });
  origin.commit({ [folder + LEDGER]: ledgerText([row(1), row(2)]) });
  return origin;
}

/** A pull request, with the merge commit that GitHub builds. */
function pullRequest(origin: Sandbox, files: Record<string, string>, target = "main") {
  const base = { ref: target, sha: origin.git("rev-parse", "HEAD") };
  origin.git("checkout", "--quiet", "--detach");
  const head = origin.commit(files);
  origin.git("checkout", "--quiet", base.sha);
  origin.git("merge", "--quiet", "--no-ff", head);
  const ref = "refs/pull/1/merge";
  origin.git("update-ref", ref, "HEAD");
  const event = { name: "pull_request", ref, baseRef: target, payload: { pull_request: { base } } };
  return { workspace: shallowCheckout(origin, ref), event };
}

test("a pull request that adds a row passes from a shallow checkout, and the summary shows the row", () => {
  const { workspace, event } = pullRequest(project(), { [LEDGER]: ledgerText([row(1), row(2), row(3)]) });
  const { status, summary, used } = runAction(workspace, { event });
  expect({ status, used }).toEqual({ status: 0, used: [] });
  expect(summary).toContain("| no | `i0003` | `op3` |");
});

test("a pull request that removes a row fails with an annotation, and still has its summary", () => {
  const { workspace, event } = pullRequest(project("gpu/"), { [`gpu/${LEDGER}`]: ledgerText([row(1)]) });
  const { status, output, summary } = runAction(workspace, { event, inputs: { "working-directory": "gpu" } });
  expect(status).toBe(1);
  expect(output).toMatch(/^::error file=gpu\/catalog\/abi-v1.toml.*title=ledger\/entry-removed::/m);
  expect(summary).toContain("| **yes** | `i0002` |");
});

test("a forced push is judged against the tip that it replaced", () => {
  const origin = project();
  const before = origin.git("rev-parse", "HEAD");
  origin.git("reset", "--quiet", "--hard", "HEAD~");
  origin.commit({ [LEDGER]: ledgerText([row(1), row(2, "other")]) });
  const event = { name: "push", ref: "refs/heads/main", payload: { before, forced: true } };
  const { status, output, summary } = runAction(shallowCheckout(origin, "main"), { event });
  expect(status).toBe(1);
  expect(output).toMatch(/^::error .*i0002/m);
  expect(summary).toContain("`i0002`");
});

test("shell syntax in a branch's name is only a name", () => {
  const origin = project();
  const name = "v$(true>ran)";
  origin.git("checkout", "--quiet", "-b", name);
  const { workspace, event } = pullRequest(origin, { [LEDGER]: ledgerText([row(1), row(2), row(3)]) }, name);
  const { status, summary } = runAction(workspace, { event, inputs: { "base-ref": `origin/${name}` } });
  expect([status, workspace.git("status", "--porcelain")]).toEqual([0, ""]);
  expect(summary).toContain("1 added");
});

test("a check that cannot be made fails the job, and the summary says so", () => {
  const { workspace, event } = pullRequest(project(), { "README.md": "Hello" });
  const { status, summary } = runAction(workspace, { event, inputs: { "base-ref": "origin/absent" } });
  expect(status).toBe(2);
  expect(summary).toContain("could not be compared");
});

test("a job that has checked nothing out gets a checkout", () => {
  const event = { name: "push", ref: "refs/heads/main", payload: {} };
  expect(runAction(new Sandbox(), { event }).used).toEqual(["actions/checkout@v5"]);
});

test("a file with no policy is checked, in the tables that are named", () => {
  const file = (a: number, b: number) => `enum A { x = 0, y = ${a} };\nenum B { p = 0, q = ${b} };\n`;
  const origin = Sandbox.repository();
  origin.commit({ "my ids.h": file(1, 1) });
  const { workspace, event } = pullRequest(origin, { "my ids.h": file(2, 2) });
  const { status, output, summary } = runAction(workspace, { event, inputs: { ledger: "my ids.h", tables: "B\n" } });
  expect(status).toBe(1);
  expect(output.match(/^::error .*/gm)).toEqual([expect.stringMatching(/ledger\/renumbered::q was 1/)]);
  expect(summary).toContain("`q`");
  expect(summary).not.toContain("`y`");
});

describe("a removal that has reached main", () => {
  function landed() {
    const origin = project();
    const before = origin.git("rev-parse", "HEAD");
    const stale = shallowCheckout(origin, "main");
    const sha = origin.commit({ [LEDGER]: ledgerText([row(1)]) });
    const event = (name: string, payload = {}) => ({ name, ref: "refs/heads/main", sha, payload });
    return { origin, before, stale, event };
  }
  const removal = { status: 1, output: expect.stringContaining("title=ledger/entry-removed") };

  test("fails its push on a runner that kept the last job's checkout", () => {
    const { before, stale, event } = landed();
    expect(runAction(stale, { event: event("push", { before }) })).toMatchObject(removal);
  });

  test("fails its push where base-ref names main, and the summary shows it", () => {
    const { origin, before, event } = landed();
    const job = { event: event("push", { before }), inputs: { "base-ref": "origin/main" } };
    const summary = expect.stringContaining("`i0002`");
    expect(runAction(shallowCheckout(origin, "main"), job)).toMatchObject({ ...removal, summary, used: [] });
  });

  test("fails a scheduled job, a manual one, and that of the merged pull request", () => {
    const { origin, before, event } = landed();
    const merged = event("pull_request", { pull_request: { base: { ref: "main", sha: before } } });
    const manual = { event: event("workflow_dispatch"), inputs: { "base-ref": "origin/main" } };
    for (const job of [{ event: event("schedule") }, manual, { event: merged }])
      expect(runAction(shallowCheckout(origin, "main"), job)).toMatchObject(removal);
  });

  test("is not passed over by a scheduled job whose workspace holds another commit, unless the job says so", () => {
    const { stale, event } = landed();
    const run = (checkout?: string) => runAction(stale, { event: event("schedule"), inputs: { checkout } });
    expect(run()).toMatchObject({ status: 2, output: expect.stringContaining("Set the input checkout") });
    expect(run("false")).toMatchObject({ status: 0, used: [] });
    expect(run("true")).toMatchObject(removal);
  });
});

test("under pull_request_target, the pull request is judged if the job checked it out, and nothing else passes", () => {
  const origin = project();
  const { workspace, event } = pullRequest(origin, { [LEDGER]: ledgerText([row(1)]) });
  const { base } = event.payload.pull_request;
  const payload = { pull_request: { base, head: { sha: origin.git("rev-parse", "HEAD^2") } } };
  const job = {
    event: { ...event, name: "pull_request_target", sha: base.sha, payload },
    inputs: { "base-ref": "origin/main" },
  };
  expect(runAction(workspace, job)).toMatchObject({ status: 1, used: [] });
  expect(runAction(shallowCheckout(origin, "main"), job).status).toBe(2);
});
