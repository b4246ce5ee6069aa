import { expect, test } from "vitest";
import { changesAsMarkdown } from "../../src/cli/text/release-notes.js";
import { diff, readCatalog, readLedger } from "../../src/index.js";
import { ledgerText, row } from "../support/ledger.js";
import { edited, files, SHARD } from "../support/meaning.js";
import { LEDGER } from "../support/paths.js";
import { Sandbox } from "../support/sandbox.js";

function changedCatalog() {
  const repo = Sandbox.repository();
  repo.commit(files);
  repo.git("tag", "--annotate", "--message", "One", "v1");
  repo.commit(edited("sub.u32", "add.u32", "sm_61+", "sm_60+"));
  return repo;
}

test("a diff marks each change as breaking or not, in text, JSON and Markdown", () => {
  const repo = changedCatalog();
  expect(repo.cli("diff", "v1", "HEAD")).toMatchObject({
    status: 0,
    stderr: "",
    stdout: `breaking i0001 (sub_u32) gives another instruction
         - sub.u32 $d, $a, $b
         + add.u32 $d, $a, $b
ok       i0001 (sub_u32) gained sm_60
0 added, 0 retired, 2 other changes, 1 breaking
`,
  });
  expect(repo.json("diff", "HEAD~1..").changes).toMatchObject([
    { abi_id: "i0001", kind: "instruction", breaking: true, rule: "catalog/meaning-changed" },
    { abi_id: "i0001", kind: "targets", breaking: false },
  ]);
  expect(repo.cli("diff", "v1", "--format", "markdown").stdout).toContain(
    "| **yes** | `i0001` | `sub_u32` | gives another instruction | `sub.u32 $d, $a, $b` | `add.u32 $d, $a, $b` |",
  );
});

test("with a ledger alone, its rows are compared, and three dots leave out what main did", async () => {
  const repo = Sandbox.repository();
  const path = "intrinsics/abi-v1.toml";
  const dead = { status: "tombstone" } as const;
  repo.commit({ [path]: ledgerText([row(1), row(2), row(3), row(4, "op4", dead)]) });
  repo.git("branch", "topic");
  repo.commit({ [path]: ledgerText([row(1, "op1", dead), row(3, "op3", { catalogId: "x" }), row(4), row(5)]) });

  const { changes, notes } = await diff({ repoRoot: repo.root, from: "topic", to: "main" });
  expect(changes.map(({ kind, breaking }) => `${kind} ${breaking}`)).toEqual([
    "retired false",
    "removed true",
    "redefined true",
    "revived true",
    "added false",
  ]);
  expect(notes).toEqual([expect.stringContaining("only the ledger")]);
  expect(await diff({ repoRoot: repo.root, from: "main...topic" })).toMatchObject({ outcome: "pass", changes: [] });
});

test("an unknown revision or an unreadable shard is exit 2, never an empty diff", () => {
  const repo = changedCatalog().write({ [SHARD]: "[[form" });
  expect(repo.cli("diff", "--", "--output=x")).toMatchObject({ status: 2, stdout: "" });
  expect(repo.json("diff", "HEAD")).toMatchObject({ status: 2, findings: [{ path: SHARD }] });
  expect(repo.cli("diff", "HEAD").output).not.toContain("No change");
});

test("a user's text stays in its Markdown cell, and a long diff fits in a comment", () => {
  const change = { path: "a", abi_id: "i0001", kind: "added", breaking: false, message: "<b>|@all" } as const;
  const text = changesAsMarkdown(
    { changes: Array(5000).fill({ ...change, catalog_id: "a`|\\|\n# b" }), checked: {} },
    [],
  );
  expect(text).toContain("| `` a`\\|\\\\\\|\\n# b `` | \\<b\\>\\|@&#8203;all |");
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/5000 added.*more changes/s);
});

test.each(["native", "isomorphic"] as const)(
  "the ledger and the catalog of any revision are read from a bare repository: %s",
  async (backend) => {
    const bare = new Sandbox();
    bare.git("clone", "--quiet", "--bare", changedCatalog().root, ".");
    const options = { repoRoot: bare.root, backend };
    expect((await readLedger({ ...options, ref: "v1" })).rows).toMatchObject([
      { abiId: "i0001", catalogId: "sub_u32" },
    ]);
    expect((await readCatalog({ ...options, ref: "HEAD~1" })).entries).toMatchObject([{ instruction: "sub.u32" }]);
    expect((await readCatalog(options)).entries).toMatchObject([{ abiId: "i0001", instruction: "add.u32" }]);
    expect((await diff({ ...options, from: "v1" })).changes).toHaveLength(2);
    await expect(readLedger({ ...options, ref: "v2" })).rejects.toThrow("names no commit");
  },
);

test("with no revision the work tree is read, and a broken file is an error with its place", async () => {
  const repo = changedCatalog().write({ [LEDGER]: "schema = " });
  for (const read of [readLedger, readCatalog]) {
    await expect(read({ repoRoot: repo.root })).rejects.toMatchObject({ fault: { path: LEDGER, line: 1 } });
  }
});

test.each([
  ["another id", 'id = "minus_u32"'],
  ["another id under its old key", 'id = "minus_u32"\nkey = "ptx.sub_u32"'],
])("a published entry that is given %s leaves its row with none, which is breaking", async (_, id) => {
  const repo = Sandbox.repository();
  repo.commit(files);
  repo.write(edited('id = "sub_u32"', id));
  expect(await diff({ repoRoot: repo.root, from: "HEAD" })).toMatchObject({
    outcome: "pass",
    changes: [
      { abi_id: "i0001", catalog_id: "sub_u32", kind: "removed", breaking: true, rule: "catalog/ledger-mismatch" },
    ],
  });
  repo.commit();
  expect((await diff({ repoRoot: repo.root, from: "HEAD" })).changes).toEqual([]);
});

test("release notes do not offer a row that came and went between two releases", () => {
  const repo = Sandbox.repository();
  repo.commit({ [LEDGER]: ledgerText([row(1)]) });
  repo.commit({ [LEDGER]: ledgerText([row(1), row(2, "brief", { status: "tombstone" }), row(3, "kept")]) });
  const { stdout } = repo.cli("diff", "HEAD~", "HEAD", "--format", "markdown");
  const [head, added, other] = stdout.split(/^#### /m);
  expect(head).toContain("1 added, 0 retired, 1 other change");
  expect(added).toMatch(/^Added.*`kept`/s);
  expect(added).not.toContain("brief");
  expect(other).toContain("`brief` | was added and retired");
});
