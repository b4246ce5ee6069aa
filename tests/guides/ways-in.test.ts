// The README's way into cuda-oxide is in cuda-oxide.test.ts, which has a repository in that layout.
import { expect, test } from "vitest";
import { POLICY } from "../support/paths.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { cloneOf, Page } from "./page.js";

function opcodes(...names: string[]) {
  return { "include/opcodes.h": `enum OpCode {\n${names.map((name) => `  OP_${name},\n`).join("")}};\n` };
}

test("a newcomer audits an enum, and follows the guide to a blocked commit", () => {
  const repo = Sandbox.repository();
  const commit = (subject: string, ...names: string[]) => {
    repo.write(opcodes(...names)).git("add", "--all");
    repo.git("commit", "--message", subject);
  };
  commit("Add the opcodes", "ADD", "MUL", "LOAD");
  commit("Add a store", "ADD", "MUL", "LOAD", "STORE");
  commit("Add a subtraction", "ADD", "SUB", "MUL", "LOAD", "STORE");
  const guide = new Page("guides/existing-table.md");
  guide.runBlock(repo, "intrinsic-ledger scan");
  guide.runBlock(repo, "audit --ledger");
  guide.runBlock(repo, "Guard the opcodes");

  guide.runBlock(repo.write(opcodes("ADD", "SUB", "MUL", "DIV", "LOAD", "STORE")), "Add a division");
  commit("Add a division", "ADD", "SUB", "MUL", "LOAD", "STORE", "DIV");
  guide.runBlock(repo.write(opcodes("ADD", "SUB", "MUL", "READ", "STORE", "DIV")), "Call it a read");
  guide.runInline(repo, "hooks install");
  guide.runInline(repo, "check-abi-history");
  expect(guide.runInline(repo, "show OP_READ")).toContain("OpCode 3");
  expect(guide.runInline(repo, "log 3")).toContain("Call it a read");
  guide.runInline(repo, "list --ledger include/opcodes.h");
  expect(guide.notRun()).toEqual([]);
});

test("a branch that took the same ID as main is mended as the guide shows", () => {
  const origin = Sandbox.repository();
  origin.commit({ ...opcodes("ADD", "MUL"), [POLICY]: 'schema = 1\n[[ledger]]\npath = "include/opcodes.h"\n' });
  const repo = cloneOf(origin);
  origin.commit(opcodes("ADD", "MUL", "REM"));
  repo.git("switch", "--quiet", "--create", "division");
  repo.commit(opcodes("ADD", "MUL", "DIV"));
  repo.git("fetch", "--quiet");
  expect(repo.cli("hooks", "install").status).toBe(0);

  const guide = new Page("guides/merges.md");
  guide.runBlock(repo, "git merge");
  guide.runInline(repo, "reconcile");
  expect(repo.read("include/opcodes.h")).toBe(opcodes("ADD", "MUL", "REM", "DIV")["include/opcodes.h"]);
  expect(guide.notRun()).toEqual([]);
});

test("the README's scan and init print what it shows, on a small schema with a past like ONNX's", () => {
  const repo = Sandbox.repository();
  const commit = (...fields: string[]) => {
    const body = fields.map((field) => `  optional int32 ${field};\n`).join("");
    const types = "enum Type {\n  NONE = 0;\n  INT = 1;\n}\n";
    repo.commit({
      "onnx/onnx.proto": `// Generated. DO NOT EDIT.\nsyntax = "proto2";\n${types}message Graph {\n${body}}\n`,
    });
  };
  commit("node = 1", "name = 2", "input = 3");
  commit("node = 1", "name = 2", "input = 4");
  const fields = ["node = 1", "name = 2", "input = 5"];
  commit(...fields);
  for (const id of [6, 7, 8, 9, 10, 11]) {
    fields.push(`field${id} = ${id}`);
    commit(...fields);
    repo.git("tag", `v1.${id}`);
  }
  new Page("../README.md").runBlock(repo, "init --scan", /\b[0-9a-f]{7}\b|\d+/g);
});

test("a newcomer guards a generator's files as the guide shows", () => {
  const guide = new Page("guides/generated-files.md");
  const repo = Sandbox.repository();
  repo.commit({
    [POLICY]: guide.block("[[generator]]").body,
    "tools/gen.py": 'import shutil\nshutil.copy("spec/api.yml", "include/api.h")\n',
    "spec/api.yml": "one\n",
    "include/api.h": "one\n",
  });
  guide.runInline(repo, "hooks install");
  const commit = "git commit --all --message Two";
  expect(guide.shell(repo.write({ "spec/api.yml": "two\n" }), commit).output).toContain("generated/stale");
  guide.runInline(repo, "generate");
  expect(guide.shell(repo, commit).status).toBe(0);
  guide.runInline(repo, "check-intrinsics");
  repo.write({ "include/api.h": "three\n" });
  expect(repo.cli("check-intrinsics", "--recorded").output).toContain("generated/hand-edit");
  expect(guide.notRun()).toEqual([]);
});

test("the guides for tables and generated files are short, and need none of a catalog's terms", () => {
  const guides = ["install", "existing-table", "generated-files", "hooks", "ci", "merges"].map(
    (name) => `guides/${name}.md`,
  );
  expect(new Page("../README.md", ...guides).text.split(/\s+/).length).toBeLessThanOrEqual(6000);
  expect(new Page(...guides).text.replace(/`[^`\n]+`|\]\(.*?\)/g, "")).not.toMatch(/GPU|PTX|shard|catalog/i);
});

test("the pattern that the tables page gives reads a table of columns, and a pattern comes before a language", () => {
  const repo = Sandbox.repository();
  const GO_ROW = String.raw`^\t(?<name>\w+)(?: \w+ = iota)?$`;
  const go = (names: string) => `package op\n\nconst (\n\tNop Op = iota\n${names})\n`;
  repo.commit({
    [POLICY]: `schema = 1\n${new Page("reference/tables.md").block("syscall.tbl").body}\n[[ledger]]\npath = "op.go"\nrow = '${GO_ROW}'\n`,
    "syscall.tbl": "0\tcommon\tread\tsys_read\n1\tcommon\twrite\tsys_write\n",
    "op.go": go("\tAdd\n"),
  });
  repo.commit({ "op.go": go("\tSub\n\tAdd\n") });
  expect(repo.json("audit")).toMatchObject({
    checked: { entries: 5 },
    findings: [{ message: "Add was 1, and is now 2" }],
  });
});

test.skipIf(lacks(llc && ptxas))("a newcomer starts a catalog as the README shows, and a hand edit is blocked", () => {
  const readme = new Page("../README.md");
  const repo = Sandbox.repository();
  readme.runBlock(repo, "Start the catalog", /\(\w{7}\)|llc 22\.1\.\d+/g);
  repo.replace("catalog/generated/rust/src/dotprod.rs", "dp4a_s32(a: i32", "dp4a_s32(a: u32");
  readme.runBlock(repo, "Make a unsigned");
});
