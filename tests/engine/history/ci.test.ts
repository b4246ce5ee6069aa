import { afterEach, describe, expect, test, vi } from "vitest";
import { add, div, faults, mul, Story } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";

afterEach(() => vi.unstubAllEnvs());

function stub(env: Record<string, string>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

function github(name: string, payload: object, env: Record<string, string> = {}) {
  const path = new Sandbox().write({ "event.json": JSON.stringify(payload) }).path("event.json");
  stub({ GITHUB_ACTIONS: "true", GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path, ...env });
}

const gitlab = (env: Record<string, string>) => stub({ GITLAB_CI: "true", CI_DEFAULT_BRANCH: "main", ...env });

describe("a proposed change is judged against its target", () => {
  test.each<[string, (base: string) => void]>([
    ["GitHub pull request", (sha) => github("pull_request", { pull_request: { base: { ref: "release", sha } } })],
    ["GitHub pull request", () => github("pull_request", {}, { GITHUB_BASE_REF: "release" })],
    [
      "GitHub merge queue",
      (base_sha) => github("merge_group", { merge_group: { base_sha, base_ref: "refs/heads/gone" } }),
    ],
    [
      "GitLab merge request",
      (sha) => gitlab({ CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "release", CI_MERGE_REQUEST_DIFF_BASE_SHA: sha }),
    ],
  ])("in a %s", async (name, setUp) => {
    const origin = Story.start();
    const base = origin.on("release", "main").rows(add, mul, div);
    const broke = origin.on("work", "release").rows(add, mul);
    const repo = origin.clone();
    setUp(base);

    const report = await repo.check();
    expect(faults(report)).toEqual([`ledger/entry-removed i0003 ${broke}`]);
    expect(report.notes[0]).toContain(`the target of this ${name}`);
  });

  test("at its newest, when the event is older than the fetch", async () => {
    const origin = Story.start();
    const sha = origin.git("rev-parse", "main");
    origin.rows(add, mul, div);
    const draft = origin.on("work", sha).rows(add, mul, row(3, "sub"));
    const repo = origin.clone();
    github("pull_request", { pull_request: { base: { ref: "main", sha } } });

    expect(faults(await repo.check())).toEqual([`ledger/id-collision i0003 ${draft}`]);
  });

  test("and not against GitLab's merge base, which hides a collision", async () => {
    const origin = Story.start();
    const sha = origin.git("rev-parse", "main");
    origin.rows(add, mul, div);
    const draft = origin.on("work", sha).rows(add, mul, row(3, "sub"));
    gitlab({ CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main", CI_MERGE_REQUEST_DIFF_BASE_SHA: sha });

    expect(faults(await origin.clone().check())).toEqual([`ledger/id-collision i0003 ${draft}`]);
    expect(await origin.clone("--single-branch").check()).toMatchObject({
      outcome: "unverified",
      findings: [{ help: expect.stringContaining("git fetch origin") }],
    });
  });

  test("only if it is checked out, which under pull_request_target it need not be", async () => {
    const repo = Story.start();
    const broke = repo.on("work", "main").rows(add);
    github("pull_request_target", { pull_request: { base: { ref: "main" }, head: { sha: broke } } });

    expect(faults(await repo.check())).toEqual([`ledger/entry-removed i0002 ${broke}`]);
    expect(await repo.on("main").check()).toMatchObject({ outcome: "unverified" });
  });
});

describe.each<[string, (branch: string, before: string) => void]>([
  ["GitHub", (branch, before) => github("push", { ref: `refs/heads/${branch}`, before })],
  ["GitLab", (branch, before) => gitlab({ CI_COMMIT_BRANCH: branch, CI_COMMIT_BEFORE_SHA: before })],
])("a %s push", (_, push) => {
  function pushed(branch: string) {
    const origin = Story.start();
    if (branch !== "main") origin.on(branch, "main");
    const before = origin.commit();
    const broke = origin.rows(add);
    origin.rows(add, mul);
    origin.commit();
    return { origin, before, fault: [`ledger/entry-removed i0002 ${broke}`] };
  }

  test("to the published branch is audited from its tip before", async () => {
    const { origin, before, fault } = pushed("main");
    push("main", before);
    const report = await origin.clone().check();
    expect([report.checked.commits, faults(report)]).toEqual([3, fault]);
  });

  test("that was forced, and whose tip before was not fetched, cannot be judged", async () => {
    const { origin } = pushed("main");
    push("main", "f".repeat(40));
    expect(await origin.clone().check()).toMatchObject({
      outcome: "unverified",
      findings: [{ help: expect.stringContaining(`git fetch origin ${"f".repeat(40)}`) }],
    });
  });

  test("that has no tip before is audited whole", async () => {
    const { origin, fault } = pushed("main");
    push("main", "0".repeat(40));
    const report = await origin.clone().check();
    expect([report.checked.commits, faults(report)]).toEqual([5, fault]);
    expect(report.notes[0]).toContain("audited whole");
    expect(await origin.clone("--depth=1").check()).toMatchObject({ outcome: "unverified" });
  });

  test("to another branch is judged from the published one, which must be fetched", async () => {
    const { origin, fault } = pushed("work");
    push("work", origin.git("rev-parse", "HEAD~"));
    expect(faults(await origin.clone().check())).toEqual(fault);
    expect(await origin.clone("--single-branch").check()).toMatchObject({
      findings: [{ help: expect.stringContaining("git fetch origin") }],
    });
  });

  describe("to a release", () => {
    function released() {
      const origin = Story.start({ [POLICY]: 'schema = 1\n[history]\nreleases = ["release/*"]\n' });
      const before = origin.on("release/1", "main").rows(add, mul, div);
      push("release/1", before);
      return { origin, before };
    }

    test("may add rows, and must keep those of its tip before", async () => {
      const { origin } = released();
      origin.rows(add, mul, div, row(4, "sub"));
      expect(await origin.clone().check()).toMatchObject({ outcome: "pass", findings: [] });
      const dropped = origin.rows(add, mul);
      expect(faults(await origin.clone().check())).toContain(`ledger/entry-removed i0003 ${dropped}`);
    });

    test("that was forced is held against that tip, which must be fetched", async () => {
      const { origin, before } = released();
      origin.git("reset", "--quiet", "--hard", "main");
      const forced = origin.rows(add, mul, row(3, "sub"));
      const clone = origin.clone();
      expect(await clone.check()).toMatchObject({
        outcome: "unverified",
        findings: [{ help: expect.stringContaining(`git fetch origin ${before}`) }],
      });
      clone.git("fetch", "--quiet", "origin", before);
      expect(faults(await clone.check())).toContain(`ledger/entry-changed i0003 ${forced}`);
    });
  });

  test("cannot excuse itself", async () => {
    const origin = Story.start({ [POLICY]: "schema = 1\n" });
    push("main", origin.git("rev-parse", "HEAD"));
    const policy = 'schema = 1\n[rules]\n"ledger/entry-removed" = "off"\n';
    const broke = origin.commit({ [POLICY]: policy, [LEDGER]: ledgerText([add]) });
    expect(faults(await origin.clone().check())).toEqual([`ledger/entry-removed i0002 ${broke}`]);
  });
});

test("a release tag that is moved on GitHub must keep its rows, and any other tag need not", async () => {
  const repo = Story.start({ [POLICY]: 'schema = 1\n[history]\nreleases = ["v*"]\n' });
  const before = repo.on("work", "main").rows(add, mul, div);
  const after = repo.rows(add, mul);
  repo.git("tag", "v1");
  github("push", { ref: "refs/tags/v1", before });
  expect(faults(await repo.check())).toContain(`ledger/entry-removed i0003 ${after}`);
  repo.git("tag", "--delete", "v1");
  github("push", { ref: "refs/tags/nightly", before });
  expect(await repo.check()).toMatchObject({ outcome: "pass" });
});

test("the event is ignored for a given base, and for a repository that CI did not check out", async () => {
  const repo = Story.start();
  github("pull_request", { pull_request: { base: { ref: "gone", sha: "f".repeat(40) } } });
  expect(await repo.check()).toMatchObject({ outcome: "unverified" });
  expect(await repo.check({ baseRef: "main" })).toMatchObject({ outcome: "pass" });
  stub({ GITHUB_WORKSPACE: new Sandbox().root });
  expect(await repo.check()).toMatchObject({ outcome: "pass" });
});

test("a plain clone takes the first published ref, and one with none says that it took HEAD", async () => {
  const repo = Story.start();
  expect((await repo.clone().check()).notes[0]).toMatch(/^base: origin\/main \(\w{7}\), the first of the policy's/);
  repo.git("branch", "--move", "mainline");
  expect((await repo.clone().check()).notes[0]).toMatch(/^base: origin\/HEAD /);
  expect((await repo.check()).notes[0]).toMatch(/^base: HEAD .*none of the policy's published refs exists/);
});

test("a GitLab merge request from a fork does not take the fork's own main for its target", async () => {
  const fork = Story.start();
  const base = fork.git("rev-parse", "HEAD");
  const dropped = fork.rows(add);
  const clone = fork.clone();
  const variables = {
    GITLAB_CI: "true",
    CI_PROJECT_ID: "2",
    CI_MERGE_REQUEST_PROJECT_ID: "1",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect(await clone.check()).toMatchObject({
    outcome: "unverified",
    findings: [{ help: expect.stringContaining("upstream") }],
  });

  clone.git("update-ref", "refs/remotes/upstream/main", base);
  expect(faults(await clone.check())).toEqual([`ledger/entry-removed i0002 ${dropped}`]);
});
