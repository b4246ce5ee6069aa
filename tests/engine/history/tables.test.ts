import { describe, expect, test } from "vitest";
import { diff, logId } from "../../../src/index.js";
import { BACKENDS, Story, waiverOf } from "../../support/history.js";
import { addServer, expectBlocked, expectPassed, tryCommit } from "../../support/hooks.js";
import { ledgerText, row } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";
import { guard } from "../../support/team.js";

const FILE = "ids.json";
type Ids = Record<string, number | { id: number; aliases?: string[]; type?: string; provisional?: boolean }>;

const file = (ids: Ids, table = "ops") => {
  const rows = Object.entries(ids).map(([name, row]) => ({ name, ...(typeof row === "number" ? { id: row } : row) }));
  return { [FILE]: `${JSON.stringify({ tables: [{ kind: table, rows }] }, null, 1)}\n` };
};

const policy = (keys = "", rest = "") => ({
  [POLICY]: `schema = 1\n${rest}\n[[ledger]]\npath = "${FILE}"\nrows = "tables[kind].rows[]"\nid = "id"\nname = "name"
aliases = "aliases"\npinned = ["type"]\nplaceholder = ["Reserved*"]\nprovisional = ["draft*"]\n${keys}\n`,
});

function start(ids: Ids, keys = "", rest = "") {
  const repo = new Story(Sandbox.repository().root);
  repo.commit({ ...file(ids), ...policy(keys, rest) }, "Start");
  return repo;
}

const said = ({ findings }) =>
  findings.map(({ severity, rule, abi_id }) => `${severity} ${rule.replace("ledger/", "")} ${abi_id}`);
const ABC = { a: 1, b: 2, c: 3 };

test.each<[string, Ids, string, string[]]>([
  ["an added row", { ...ABC, d: 9 }, "", []],
  ["rows in another order", { c: 3, b: 2, a: 1 }, "", []],
  ["another ID", { ...ABC, b: 7 }, "", ["error renumbered 2"]],
  ["a row inserted, and the rest shifted", { x: 1, a: 2, b: 3, c: 4 }, "", ["error renumbered 1"]],
  ["a row removed, and the gap closed", { b: 1, c: 2 }, "", ["error renumbered 2"]],
  ["a removed row", { a: 1, c: 3 }, "", ["error entry-removed 2"]],
  ["a removed row, where that is allowed", { a: 1, c: 3 }, "removal = true", []],
  ["a new name", { a: 1, x: 2, c: 3 }, "", ["error renamed 2"]],
  ["a new name that keeps the old as an alias", { a: 1, x: { id: 2, aliases: ["b"] }, c: 3 }, "", []],
  ["a row that becomes a placeholder", { a: 1, Reserved2: 2, c: 3 }, "", ["error renamed 2"]],
  ["a pinned field", { ...ABC, b: { id: 2, type: "u64" } }, "", ["error field-changed 2"]],
  ["a second row with one ID", { ...ABC, d: 3 }, "", ["error duplicate 3"]],
  ["a second row with one ID, where that is allowed", { ...ABC, d: 3 }, "shared_ids = true", []],
  [
    "a second row with one ID, in a file that has aliases for that",
    { ...ABC, d: 3, e: { id: 4, aliases: ["f"] } },
    "shared_ids = true",
    ["error duplicate 3"],
  ],
  ["an alias that is another row's name", { ...ABC, d: { id: 4, aliases: ["a"] } }, "", ["error duplicate 4"]],
  ["an ID in a gap", { ...ABC, d: 0 }, "", []],
  ["an ID in a gap, where they go in order", { ...ABC, d: 0 }, 'allocate = "next"', ["error out-of-order 0"]],
])("%s gets one verdict on a branch and in the audit", async (_, ids, keys, expected) => {
  const repo = start(ABC, keys);
  repo.on("work", "main").commit(file(ids));
  expect([said(await repo.check()), said(await repo.audit())]).toEqual([expected, expected]);
});

test.each<[string, Ids[], string[]]>([
  [
    "a removed ID goes to another name",
    [
      { a: 1, c: 3 },
      { a: 1, x: 2, c: 3 },
    ],
    ["error reused 2"],
  ],
  ["a removed row comes back", [{ a: 1, c: 3 }, ABC], []],
  [
    "a removed name comes back under a fresh ID",
    [
      { a: 1, c: 3 },
      { a: 1, c: 3, b: 4 },
    ],
    ["error revived 4"],
  ],
  ["a renumbered row is put back", [{ ...ABC, b: 7 }, ABC], []],
  [
    "the ID that a renumbered row left is taken",
    [
      { ...ABC, b: 7 },
      { ...ABC, b: 7, x: 2 },
    ],
    ["error reused 2"],
  ],
  [
    "a placeholder is taken",
    [
      { ...ABC, Reserved4: 4 },
      { ...ABC, d: 4 },
    ],
    [],
  ],
  [
    "a provisional row moves, and its ID is taken",
    [
      { ...ABC, draft: 4 },
      { ...ABC, draft: 5 },
      { ...ABC, d: 4 },
    ],
    [],
  ],
])("where %s, the last step is judged by all before it", async (_, versions, expected) => {
  const repo = start(ABC, "removal = true");
  for (const ids of versions.slice(0, -1)) repo.commit(file(ids));
  repo.on("work", "main").commit(file(versions.at(-1) as Ids));
  expect([said(await repo.check()), said(await repo.audit({ range: "main..work" }))]).toEqual([expected, expected]);
});

test.each(BACKENDS)("a shift of 50 rows is one finding, whose waiver excuses them all, %s", async (backend) => {
  const numbered = (from: number) => Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`op${n}`, from + n]));
  const repo = start(numbered(1));
  const commit = repo.commit(file(numbered(2)));
  const { findings } = await repo.audit({ backend });
  expect(findings).toMatchObject([{ rule: "ledger/renumbered", commit, table: "ops", abi_id: "1", catalog_id: "op0" }]);
  expect(findings[0]?.excerpt).toHaveLength(50);

  repo.commit(policy("", waiverOf(findings[0])));
  expect(said(await repo.audit({ backend }))).toEqual([]);
  repo.commit(file(numbered(3)));
  expect(said(await repo.audit({ backend }))).toEqual(["error renumbered 2"]);
});

test("a draft collides with what main gave out since, and main's old duplicate is not its fault", async () => {
  const repo = start({ ...ABC, twin: 3 });
  repo.commit(file({ ...ABC, twin: 3, d: 4, e: 5 }));
  repo.on("work", "main~1").commit(file({ ...ABC, twin: 3, x: 4, e: 6, y: 7 }));
  expect(said(await repo.check()).sort()).toEqual(["error duplicate 6", "error id-collision 4"]);
});

test("a draft that main has had is a backport, whatever main has made of it since", async () => {
  const repo = start(ABC);
  repo.commit(file({ ...ABC, d: 4 }));
  repo.commit(file({ ...ABC, e: 4, d: 5 }));
  repo.on("work", "main~2").commit(file({ ...ABC, d: 4 }), "The same row, on an older base");
  expect(said(await repo.check())).toEqual([]);
});

test("a new name for the table or the file frees none of its IDs", async () => {
  const repo = start(ABC, "removal = true");
  repo.commit({ [FILE]: null, "defs/opcodes.json": file({ ...ABC, c: 4 }, "opcodes")[FILE] });
  const policyObject = {
    ledger: [{ path: "defs/opcodes.json", rows: "tables[kind].rows[]", id: "id", name: "name", removal: true }],
  };
  repo.commit({ [POLICY]: null, "defs/opcodes.json": file({ ...ABC, c: 4 }, "opcodes")[FILE] });
  expect(said(await repo.audit({ policy: policyObject }))).toEqual(["error renumbered 3"]);
});

test("a ledger's own start leaves its earlier faults behind", async () => {
  const repo = start(ABC);
  const from = repo.commit(file({ ...ABC, b: 7 }));
  repo.commit({ ...file({ ...ABC, b: 7, c: 8 }), ...policy(`start = "${from}"`) });
  expect(said(await repo.audit())).toEqual(["error renumbered 3"]);
});

test("two releases that number a name differently diverge, and a rename since a release does not", async () => {
  const repo = start(ABC, "", 'history.releases = ["v*"]');
  repo.git("tag", "v0");
  repo.git("tag", "v1", repo.on("one", "main").commit(file({ ...ABC, d: 4 })));
  repo.on("main").commit(file({ a: 1, x: 2, c: 3, d: 5 }));
  expect(said(await repo.audit())).toEqual(["error renamed 2", "error diverged 4"]);
});

test("log and diff speak of a table's rows", async () => {
  const repo = start(ABC);
  repo.commit(file({ a: 1, x: 2, c: 5, d: 4 }));
  const { changes } = await diff({ repoRoot: repo.root, from: "HEAD~" });
  expect(changes.map(({ table, abi_id, kind, breaking }) => [table, abi_id, kind, breaking].join(" "))).toEqual([
    "ops 2 renamed true",
    "ops 3 renumbered true",
    "ops 4 added false",
  ]);
  const { events } = await logId({ repoRoot: repo.root, id: "b" });
  expect(events).toMatchObject([
    { table: "ops", event: "added" },
    { event: "changed", details: ["name: b => x"] },
  ]);
});

describe("with no policy", () => {
  const bare = () => {
    const repo = new Story(Sandbox.repository().root);
    repo.commit({
      "src/ids.json": '{\n "ops": { "a": 1, "b": 2, "c": 3 },\n "types": { "u8": 1, "u16": 2, "u32": 3 }\n}\n',
    });
    return repo;
  };

  test("audit --ledger finds the tables, and prints the policy that it used", () => {
    const repo = bare();
    const commit = repo.replace("src/ids.json", '"b": 2', '"b": 9').commit();
    const report = repo.json("audit", "--ledger", "src/ids.json");
    expect(report).toMatchObject({ status: 1, findings: [{ rule: "ledger/renumbered", table: "ops", commit }] });
    expect(repo.cli("audit", "--ledger", "src/ids.json").stdout).toContain(report.policy);
    expect(repo.write({ [POLICY]: report.policy }).json("audit").findings).toEqual(
      report.findings.map((finding) => ({ ...finding, help: expect.stringContaining("intrinsic-ledger accept") })),
    );

    expect(repo.json("audit", "--ledger", "src/ids.json", "--table", "types").status).toBe(0);
    expect(repo.json("audit", "--ledger", "src/ids.json", "--start", "HEAD").status).toBe(0);
    expect(repo.json("audit", "--ledger", "ids.json")).toMatchObject({
      status: 2,
      findings: [{ help: "did you mean src/ids.json?" }],
    });
  });

  test("init --ledger saves it, and all four hooks then guard the file", () => {
    const repo = bare();
    expectPassed(repo.cli("init", "--ledger", "src/ids.json"));
    repo.commit();
    guard(addServer(repo));
    expectPassed(repo.cli("check-intrinsics"));

    repo.on("work", "main").replace("src/ids.json", '"b": 2', '"b": 9');
    expectBlocked(tryCommit(repo), "ledger/renumbered");
    expectPassed(tryCommit(repo, ["--all", "--no-verify"]));
    expectBlocked(repo.run("git", ["push", "origin", "work"]), "ledger/renumbered");
    expectBlocked(repo.run("git", ["push", "--no-verify", "origin", "work"]), "ledger/renumbered");
    expectBlocked(repo.on("main").run("git", ["merge", "--no-ff", "--no-edit", "work"]), "ledger/renumbered");
  });

  test("init --ledger keeps the ledger that a policy already guards", async () => {
    const repo = bare();
    repo.commit({ [POLICY]: "schema = 1\r\n", [LEDGER]: ledgerText([row(1)]) });
    expectPassed(repo.cli("init", "--ledger", "src/ids.json", "--no-hooks"));
    expect((await repo.audit()).checked).toMatchObject({ ledgers: 2, entries: 7 });
  });
});
