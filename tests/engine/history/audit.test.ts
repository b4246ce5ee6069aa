import { describe, expect, test } from "vitest";
import { logId } from "../../../src/index.js";
import { add, BACKENDS, div, faults, mul, retired, Story, unsafe } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";

describe.each(BACKENDS)("audit, %s", (backend) => {
  test("shows each step, and counts every commit of the range", async () => {
    const repo = Story.start();
    repo.on("work", "main").rows(add, mul, row(3, "draft"));
    const merge = repo.on("main").merge("work", add, mul, div);
    const retire = repo.rows(retired(add), mul, div);

    expect(await repo.audit({ backend })).toMatchObject({
      outcome: "pass",
      checked: { commits: 4, entries: 3, steps: 3 },
      timeline: [
        { subject: "Start", rows: 2, added: ["i0001", "i0002"], date: expect.stringMatching(/^\d{4}-.*Z$/) },
        { commit: merge, rows: 3, added: ["i0003"], retired: [] },
        { commit: retire, rows: 3, added: [], retired: ["i0001"] },
      ],
    });
  });

  test("reports a fault once, and nothing when it is put back", async () => {
    const repo = Story.start();
    const broke = repo.rows(mul);
    repo.rows(mul, div);
    repo.rows(add, mul, div);

    expect(faults(await repo.audit({ backend }))).toEqual([`ledger/entry-removed i0001 ${broke}`]);
    expect(await repo.audit({ backend, range: `${broke}..` })).toMatchObject({ findings: [], checked: { commits: 2 } });
  });

  test("takes a range in any of Git's spellings", async () => {
    const repo = Story.start();
    repo.git("tag", "--annotate", "--message", "One", "v1");
    repo.rows(add, mul, div);
    repo.on("side", "v1").commit();
    repo.on("main").merge("side", add, mul, div);
    repo.commit();

    for (const range of ["v1", "v1..", "..v1", "main~2...side", "@~^!", "@~^@", "@~^-", "@~^-2", "^side main"]) {
      const commits = Number(repo.git("rev-list", "--count", ...range.split(" ")));
      expect([range, await repo.audit({ backend, range })]).toMatchObject([
        range,
        { outcome: "pass", checked: { commits } },
      ]);
    }
    expect(await repo.audit({ backend, range: "v9..main" })).toMatchObject({ outcome: "unverified" });
  });
});

test("an ID that is given out again is found, however long ago its row was removed", async () => {
  const repo = Story.start();
  const removed = repo.rows(add);
  const reused = repo.rows(add, row(2, "sub"));

  expect(faults(await repo.audit({ range: `${removed}..` }))).toEqual([`ledger/entry-changed i0002 ${reused}`]);
});

test("a deleted ledger is found, though nothing is left to say which preset applies", async () => {
  const repo = Story.start();
  repo.git("mv", "catalog", "intrinsics");
  repo.git("commit", "--amend", "--no-edit");
  const deleted = repo.commit({ intrinsics: null });

  expect(faults(await repo.audit())).toEqual([`ledger/deleted ${deleted}`]);
});

test("a range over a ledger that was already unreadable does not pass", async () => {
  const repo = Story.start();
  const broke = repo.commit({ [LEDGER]: "schema = " });
  repo.commit();

  expect(faults(await repo.audit({ range: `${broke}..` }))).toEqual([`ledger/invalid ${broke}`]);
});

test("the policy can name the commit at which auditing starts", async () => {
  const repo = Story.start();
  const start = repo.rows(row(1, "mul"), row(2, "add"));
  const broke = repo.rows(row(1, "mul"));
  repo.commit({ [POLICY]: `schema = 1\n[history]\nstart = "${start}"\n` });

  const report = await repo.audit();
  expect([report.checked.commits, ...faults(report)]).toEqual([3, `ledger/entry-removed i0002 ${broke}`]);
  repo.replace(POLICY, start, "abcdef0123");
  expect(await repo.audit()).toMatchObject({ outcome: "unverified", findings: [{ path: POLICY }] });
});

test("a ledger is published from the commit that releases it, and a release cannot be taken back", async () => {
  const policy = (released: boolean) => `schema = 1\n[[ledger]]\npath = "${LEDGER}"\nreleased = ${released}\n`;
  const repo = Story.start({ [POLICY]: policy(false) });
  repo.rows(row(1, "sub"));
  repo.commit({ [POLICY]: policy(true), [LEDGER]: ledgerText([add, mul]) });
  repo.commit({ [POLICY]: policy(false) });
  const broke = repo.rows(add);
  repo.commit({ [POLICY]: policy(true) });

  expect(faults(await repo.audit())).toEqual([`ledger/entry-removed i0002 ${broke}`]);
});

test("a waiver excuses one commit, and is a finding when it excuses nothing", async () => {
  const repo = Story.start();
  const broke = repo.rows(add);
  const waiver = (commit: string) =>
    `[[waiver]]\nrule = "ledger/entry-removed"\ncommit = "${commit}"\nreason = "Withdrawn."\n`;
  repo.write({ [POLICY]: `schema = 1\n${waiver(broke.slice(0, 9))}` });
  expect(faults(await repo.audit())).toEqual([]);

  repo.write({ [POLICY]: `schema = 1\n${waiver(broke)}${waiver(repo.git("rev-parse", "HEAD~"))}` });
  expect(faults(await repo.audit())).toEqual(["policy/unused-waiver"]);
});

test("a program's own rule sees each step", async () => {
  const repo = Story.start();
  const commit = repo.rows(add, mul, unsafe(div));
  const report = await repo.audit({
    rules: [
      {
        ...{ id: "team/safe-only", severity: "warning", summary: "", why: "", fix: "" },
        check: ({ change, at }) =>
          change.added
            .filter((added) => !added.signature.safe)
            .map((added) => ({ ...at(added), message: "unsafe", help: "" })),
      },
    ],
  });
  expect([report.outcome, ...faults(report)]).toEqual(["pass", `team/safe-only i0003 ${commit}`]);
});

test("the command prints the timeline and the verdict", () => {
  const repo = Story.start();
  repo.rows(retired(add), mul, div);

  const { status, stdout } = repo.cli("audit");
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /2 rows +2 added \(i0001-i0002\) +Start\n.* 3 rows +1 added \(i0003\), 1 retired \(i0001\) +Change\n/,
  );
  expect(stdout).toContain("3 rows in 2 steps over 2 commits");
});

test("log follows one ID through its life, by either of its names", async () => {
  const repo = Story.start();
  repo.rows(add, unsafe(mul), div);
  repo.rows(add, div);
  repo.rows(add, mul, div);
  repo.rows(add, retired(mul), div);

  for (const id of ["mul", "i0002"]) {
    const { events } = await logId({ repoRoot: repo.root, id });
    expect(events.map(({ event }) => event)).toEqual(["added", "changed", "removed", "restored", "retired"]);
  }
  expect(repo.cli("log", "mul").stdout).toContain("signature: fn(u32, *const u8) -> u32 => unsafe fn(");
  expect(repo.json("log", "mull")).toMatchObject({ status: 2, findings: [{ help: "did you mean mul?" }] });
});

test("the timeline starts at the release, as no row was published before it", async () => {
  const policy = (released: boolean) => `schema = 1\n[[ledger]]\npath = "${LEDGER}"\nreleased = ${released}\n`;
  const repo = Story.start({ [POLICY]: policy(false) });
  repo.rows(row(1, "mul"), row(2, "add"));
  const release = repo.commit({ [POLICY]: policy(true) });
  const next = repo.rows(row(1, "mul"), row(2, "add"), row(3, "div"));

  expect((await repo.audit()).timeline).toMatchObject([
    { commit: release, added: ["i0001", "i0002"], changed: [] },
    { commit: next, added: ["i0003"] },
  ]);
});
