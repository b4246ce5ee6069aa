// The README's way into cuda-oxide is in cuda-oxide.test.ts, which has a repository in that layout.
import { expect, test } from "vitest";
import { POLICY } from "../support/paths.js";
import { lacks, Sandbox } from "../support/sandbox.js";
import { llc, ptxas } from "../support/tools.js";
import { Page } from "./page.js";

function opcodes(...names: string[]) {
  return { "include/opcodes.h": `enum OpCode {\n${names.map((name) => `  OP_${name},\n`).join("")}};\n` };
}

test("a newcomer audits an enum as the README shows, and follows the guide to a blocked commit", () => {
  const repo = Sandbox.repository();
  const commit = (subject: string, ...names: string[]) => {
    repo.write(opcodes(...names)).git("add", "--all");
    repo.git("commit", "--message", subject);
  };
  commit("Add the opcodes", "ADD", "MUL", "LOAD");
  commit("Add a store", "ADD", "MUL", "LOAD", "STORE");
  commit("Add a subtraction", "ADD", "SUB", "MUL", "LOAD", "STORE");
  const readme = new Page("../README.md");
  readme.runBlock(repo, "intrinsic-ledger scan");
  readme.runBlock(repo, "audit --ledger");

  const guide = new Page("guides/existing-table.md");
  guide.runInline(repo, "scan");
  guide.runBlock(repo, "Guard the opcodes");

  guide.runBlock(repo.write(opcodes("ADD", "SUB", "MUL", "DIV", "LOAD", "STORE")), "Add a division");
  commit("Add a division", "ADD", "SUB", "MUL", "LOAD", "STORE", "DIV");
  guide.runBlock(repo.write(opcodes("ADD", "SUB", "MUL", "READ", "STORE", "DIV")), "Call it a read");
  guide.runInline(repo, "hooks install");
  guide.runInline(repo, "check-abi-history");
  guide.runInline(repo, "audit --ledger include/opcodes.h", 1);
  guide.runInline(repo, "list --ledger include/opcodes.h");
  expect(guide.notRun()).toEqual([]);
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
