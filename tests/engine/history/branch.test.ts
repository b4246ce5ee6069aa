import { describe, expect, test } from "vitest";
import { openRepository } from "../../../src/engine/git/repository.js";
import { checkPendingLedgers } from "../../../src/engine/history/pending.js";
import { projectAt } from "../../../src/project/open.js";
import { add, BACKENDS, div, faults, mul, retired, Story, unsafe } from "../../support/history.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";

describe.each(BACKENDS)("check-abi-history, %s", (backend) => {
  test("a branch that is only behind main passes", async () => {
    const repo = Story.start();
    repo.rows(add, mul, div);
    repo.on("docs", "main~1").commit({ "README.md": "hello" });

    expect(await repo.check({ backend })).toMatchObject({
      outcome: "pass",
      findings: [],
      checked: { commits: 1, entries: 2 },
    });
  });

  test("a row that is broken and then restored is found once, where it broke", async () => {
    const repo = Story.start().on("work", "main");
    const broke = repo.rows(add, unsafe(mul));
    repo.rows(add, unsafe(mul), div);
    repo.rows(add, mul, div);

    const report = await repo.check({ backend });
    expect(faults(report)).toEqual([`ledger/entry-changed i0002 ${broke}`]);
    expect(report).toMatchObject({ outcome: "fail", checked: { commits: 3 }, findings: [{ path: LEDGER, line: 14 }] });
  });

  test("a merge answers for the published rows that it drops", async () => {
    const repo = Story.start();
    repo.rows(add, mul, div);
    repo.on("work", "main~1").commit();
    const merge = repo.merge("main", add, mul);

    expect(faults(await repo.check({ backend }))).toEqual([`ledger/entry-removed i0003 ${merge}`]);
  });

  test("a draft collides with the base's tip until the branch merges it and renumbers", async () => {
    const repo = Story.start();
    repo.rows(add, mul, div);
    const draft = repo.on("work", "main~1").rows(add, mul, row(3, "sub"));
    repo.commit();
    expect(faults(await repo.check({ backend }))).toEqual([`ledger/id-collision i0003 ${draft}`]);

    repo.merge("main", add, mul, div, row(4, "sub"));
    expect(faults(await repo.check({ backend }))).toEqual([]);
  });

  test("the work tree is judged after the commits", async () => {
    const repo = Story.start().write({ [LEDGER]: ledgerText([add]) });
    expect(faults(await repo.check({ backend }))).toEqual(["ledger/entry-removed i0002"]);
    repo.write({ [LEDGER]: null });
    expect(faults(await repo.check({ backend }))).toEqual(["ledger/deleted"]);
  });
});

test("a branch that is older than the ledger passes", async () => {
  const repo = new Story(Sandbox.repository().root);
  repo.commit({ "README.md": "hello" });
  repo.commit({ "intrinsics/abi-v1.toml": ledgerText([add]) });
  repo.on("old", "main~1").commit();

  expect(await repo.check()).toMatchObject({ outcome: "pass", checked: { commits: 1, entries: 0 } });
});

test("a repository with no ledger is not passed", async () => {
  const repo = Sandbox.repository();
  repo.commit();
  for (const command of ["check-abi-history", "audit"]) {
    expect(repo.json(command)).toMatchObject({
      status: 2,
      findings: [{ message: expect.stringContaining("no ledger") }],
    });
  }
});

test("before the first commit, the work tree is judged by itself", async () => {
  const repo = new Story(Sandbox.repository().root).write({ [LEDGER]: ledgerText([add, row(2, "add")]) });
  expect(faults(await repo.check())).toEqual(["ledger/duplicate i0002"]);
});

test("a draft that changes between commits is a warning", async () => {
  const repo = Story.start().on("work", "main");
  repo.rows(add, mul, div);
  const changed = repo.rows(add, mul, unsafe(div));

  const report = await repo.check();
  expect([report.outcome, ...faults(report)]).toEqual(["pass", `ledger/draft-changed i0003 ${changed}`]);
});

test.each([
  ["changed", [add, unsafe(mul), div]],
  ["removed", [add, div]],
  ["renumbered", [add, div, row(4, "mul")]],
])("a branch may put back a row that main itself %s", async (_, broken) => {
  const repo = Story.start();
  repo.rows(add, mul, div);
  repo.rows(...broken);
  repo.on("mend", "main").rows(add, mul, div);

  expect(faults(await repo.check())).toEqual([]);
});

test.each([
  ["broken", "<<<<<<< HEAD\n"],
  ["deleted", null],
])("a ledger that is %s on main still publishes its rows", async (_, content) => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  repo.commit({ [LEDGER]: content });
  const mend = repo.on("mend", "main").rows(add);

  expect(faults(await repo.check())).toEqual([`ledger/entry-removed i0002 ${mend}`]);
});

test("of two merge bases with no ledger, the one that deleted it still publishes its rows", async () => {
  const repo = Story.start({ [POLICY]: "schema = 1\n" });
  repo.commit({ [LEDGER]: null });
  repo.git("checkout", "--quiet", "--orphan", "work");
  repo.commit({}, "Another root");
  repo.on("main").git("merge", "--quiet", "--no-edit", "--allow-unrelated-histories", "work");
  const merge = repo.on("work").merge("main", add);

  expect(faults(await repo.check())).toEqual([`ledger/entry-removed i0002 ${merge}`]);
});

test("a ledger that cannot be read fails every branch until main mends it", async () => {
  const repo = Story.start();
  const broke = repo.commit({ [LEDGER]: "schema = " });
  repo.on("docs", "main").commit();
  expect(faults(await repo.check())).toEqual([`ledger/invalid ${broke}`]);

  repo.on("main").rows(add, mul);
  expect(faults(await repo.on("docs").check())).toEqual([]);
});

test("the next ABI version is judged, though no policy lists it", async () => {
  const v2 = "catalog/abi-v2.toml";
  const repo = Story.start({ [v2]: ledgerText([add, mul], 2) }).on("work", "main");
  const commit = repo.commit({ [v2]: ledgerText([add], 2) });

  for (const report of [await repo.check(), await repo.audit()]) {
    expect(report).toMatchObject({
      checked: { ledgers: 2 },
      findings: [{ rule: "ledger/entry-removed", path: v2, commit }],
    });
  }
});

describe("the policy", () => {
  test.each([
    ["turns the rule off", 'schema = 1\n[rules]\n"ledger/entry-removed" = "off"\n'],
    ["waives the row", 'schema = 1\n[[waiver]]\nrule = "ledger/entry-removed"\nid = "i0002"\nreason = "gone"\n'],
    ["marks the ledger unreleased", `schema = 1\n[[ledger]]\npath = "${LEDGER}"\nreleased = false\n`],
    ["names another ledger", 'schema = 1\n[[ledger]]\npath = "other.toml"\n'],
    ["calls itself published", 'schema = 1\n[history]\npublished = ["work"]\n'],
    ["breaks the policy", "schema = "],
    ["deletes the policy", null],
  ])("of the base judges a branch that %s", async (_, policy) => {
    const repo = Story.start({ [POLICY]: "schema = 1\n" }).on("work", "main");
    const commit = repo.commit({ [POLICY]: policy, [LEDGER]: ledgerText([add]) });

    expect(faults(await repo.check())).toEqual([`ledger/entry-removed i0002 ${commit}`]);
  });

  test("names the published branch", async () => {
    const repo = Story.start({ [POLICY]: 'schema = 1\n[history]\npublished = ["release"]\n' });
    repo.on("release", "main").rows(add, mul, div);
    const commit = repo.on("work", "release").rows(add, mul);

    const report = await repo.check();
    expect(faults(report)).toEqual([`ledger/entry-removed i0003 ${commit}`]);
    expect(report.notes[0]).toMatch(/^base: release /);
  });

  test("can judge a branch by its end alone", async () => {
    const repo = Story.start({ [POLICY]: "schema = 1\n[history]\nend_only = true\n" }).on("work", "main");
    repo.rows(add, div);
    repo.rows(add, mul, unsafe(div));
    expect(await repo.check()).toMatchObject({ findings: [], checked: { commits: 2 } });

    const end = repo.rows(mul);
    expect(faults(await repo.check())).toEqual([`ledger/entry-removed i0001 ${end}`]);
  });

  test("lets an unreleased ledger be rebuilt, but not be malformed", async () => {
    const repo = Story.start({ [POLICY]: `schema = 1\n[[ledger]]\npath = "${LEDGER}"\nreleased = false\n` });
    repo.on("work", "main").rows(row(1, "mul"), retired(row(2, "sub")));
    expect(await repo.check()).toMatchObject({
      findings: [],
      notes: [expect.anything(), expect.stringContaining("unreleased")],
    });

    const commit = repo.rows(add, row(2, "add"));
    expect(faults(await repo.check())).toEqual([`ledger/duplicate i0002 ${commit}`]);
  });
});

describe("the index", () => {
  const staged = async (repo: Story) => {
    const repository = await openRepository({ repoRoot: repo.root });
    return faults(await checkPendingLedgers(projectAt({ repoRoot: repository.root, backend: repository.backend }), {}));
  };

  test("is judged whatever the work tree holds, and not for the faults of earlier commits", async () => {
    const repo = Story.start().on("work", "main");
    repo.rows(unsafe(add), mul);
    repo.write({ [LEDGER]: ledgerText([unsafe(add)]) });
    expect(await staged(repo)).toEqual([]);

    repo.git("add", LEDGER);
    repo.write({ [LEDGER]: ledgerText([add, mul]) });
    expect(await staged(repo)).toEqual(["ledger/entry-removed i0002"]);
  });

  test("answers for a fault that a merge brings in", async () => {
    const repo = Story.start();
    repo.on("bad", "main").rows(add, unsafe(mul));
    repo.on("main").git("merge", "--no-ff", "--no-commit", "bad");

    expect(await staged(repo)).toEqual(["ledger/entry-changed i0002"]);
  });

  test("counts MERGE_HEAD as a parent", async () => {
    const repo = Story.start();
    repo.rows(add, mul, div);
    repo.on("work", "main~1").commit();
    repo.git("merge", "--no-commit", "--strategy=ours", "main");

    expect(await staged(repo)).toEqual(["ledger/entry-removed i0003"]);
  });
});

describe("numbering the later rows again is one mistake", () => {
  const numbered = (names: string) => [...names].map((name, n) => row(n + 1, name));
  const start = (policy = "") =>
    Story.start({ [LEDGER]: ledgerText(numbered("abcdef")), [POLICY]: `schema = 1\n${policy}` });

  test.each([
    ["acdef", ["entry-removed i0002"]],
    ["abcdf", ["entry-removed i0005"]],
    ["adef", ["entry-removed i0002", "entry-removed i0003"]],
    ["acdf", ["entry-removed i0002", "entry-removed i0005"]],
    ["axbcdef", ["entry-changed i0002"]],
    ["bacdef", ["entry-changed i0001", "entry-changed i0002"]],
  ])("abcdef as %s", async (names, expected) => {
    const repo = start().on("work", "main");
    const commit = repo.rows(...numbered(names));
    for (const report of [await repo.check(), await repo.audit()]) {
      expect(faults(report).sort()).toEqual(expected.map((fault) => `ledger/${fault} ${commit}`));
    }
    repo.rows(...numbered("abcdef"));
    expect((await repo.check()).findings.filter((finding) => finding.commit !== commit)).toEqual([]);
  });

  test("and a waiver for the removed row excuses none of the others", async () => {
    const repo = start(
      '[[waiver]]\nrule = "ledger/entry-removed"\nid = "i0002"\nbefore = "b"\nafter = "removed"\nreason = "Never used."',
    ).on("work", "main");
    repo.rows(...numbered("acdef"));
    expect((await repo.check()).findings).toMatchObject([
      { message: expect.stringContaining("4 later rows renumbered") },
    ]);
  });
});
