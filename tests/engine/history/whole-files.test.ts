// Ledgers that take every table of a file, several files, and the files that those include.
import { describe, expect, test } from "vitest";
import { list } from "../../../src/index.js";
import { BACKENDS } from "../../support/history.js";
import { install } from "../../support/hooks.js";
import { POLICY } from "../../support/paths.js";
import { enumOf, HEADER, header, ROWS, Team, verdicts } from "../../support/team.js";

const guarding = (path: string, rest = "") => ({ [POLICY]: `schema = 1\n\n[[ledger]]\npath = "${path}"\n${rest}` });
const publish = (text: string, path = HEADER, more = {}) =>
  Team.publish({ [HEADER]: null, [path]: text, ...guarding(path), ...more });

describe("a glob", () => {
  const [API, KIND] = ["include/api.h", "include/kind.h"];
  const start = () =>
    Team.publish({
      [HEADER]: null,
      [API]: enumOf(ROWS) + enumOf("INT = 1, REAL = 2", "Kind"),
      ...guarding("include/*.h"),
    });

  test.each(BACKENDS)("lets a table move among its files, with its past (%s)", async (backend) => {
    const team = start();
    await team.write({ [API]: enumOf(ROWS) + enumOf("INT = 1", "Kind") }).accept();
    team.force();
    team.force({ [API]: enumOf(ROWS), [KIND]: enumOf("INT = 1", "Kind") });
    expect(verdicts(await team.audit({ backend }))).toEqual([]);

    const { findings } = await team.write({ [KIND]: enumOf("INT = 1, BOOL = 2", "Kind") }).check({ backend });
    expect(findings).toMatchObject([{ rule: "ledger/reused", path: KIND, line: 3 }]);
  });

  test("is guarded by the commit hook in a file that is new", () => {
    const team = install(start()) as Team;
    const moved = { [API]: enumOf(ROWS), [KIND]: enumOf("INT = 1, REAL = 3", "Kind") };
    expect(team.refusalsOfCommit(moved)).toEqual(["ledger/renumbered"]);
  });

  test("holds an extension against those that other files give to its message", async () => {
    const extend = (fields: string) => `syntax = "proto2";\nimport "a.proto";\nextend M { ${fields} }\n`;
    const message = 'syntax = "proto2";\nmessage M { extensions 100 to 200; }\nextend M { optional int32 a = 100; }\n';
    const team = publish(message, "a.proto", { "b.proto": extend("optional int32 b = 101;"), ...guarding("*.proto") });
    team.write({ "b.proto": extend("optional int32 b = 101; optional int32 c = 100;") });
    expect(verdicts(await team.check())).toEqual(["error ledger/duplicate c"]);
  });

  test("keeps apart two tables of one name, and passes over a file with none", async () => {
    const team = start();
    team.force({ "include/aaa.h": enumOf("PING = 7, MORE = 8, REST = 9"), "include/empty.h": "int f(void);\n" });
    expect(verdicts(await team.audit())).toEqual([]);
    expect(await team.verdictsOn({ "include/aaa.h": enumOf("PING = 1, MORE = 8, REST = 9") })).toEqual([
      "error ledger/renumbered PING",
    ]);
  });

  test("may take the place of one of its files, but not the other way round", async () => {
    const team = publish(enumOf(ROWS), API, { [KIND]: enumOf("INT = 1, REAL = 2", "Kind") });
    expect(await team.verdictsOn(guarding("include/*.h"))).toEqual([]);
    team.force();
    expect(await team.verdictsOn(guarding(API))).toContain("error ledger/unguarded INT");
  });
});

test("a table that goes to another ledger may break nothing on the way", async () => {
  const team = publish(enumOf(ROWS) + enumOf("INT = 1, REAL = 2, OLD = 3", "Kind"));
  await team.write({ [HEADER]: enumOf(ROWS) + enumOf("INT = 1, REAL = 2", "Kind") }).accept();
  team.force();
  const breaksOn = async (rows: string) => {
    const files = {
      ...header(ROWS),
      "kind.h": enumOf(rows, "Kind"),
      ...guarding(HEADER, '[[ledger]]\npath = "kind.h"\n'),
    };
    return (await team.verdictsOn(files)).filter((verdict) => !verdict.includes("unguarded"));
  };
  expect(await breaksOn("INT = 1, REAL = 2")).toEqual([]);
  expect(await breaksOn("INT = 1, REAL = 30")).toEqual(["error ledger/renumbered REAL"]);
  expect(await breaksOn("INT = 1, REAL = 2, BOOL = 3")).toEqual(["error ledger/reused BOOL"]);
});

test("--ledger may be repeated", async () => {
  const team = Team.publish({ [POLICY]: null, "other.h": enumOf("A = 1", "Other") });
  team.force({ ...header("PING = 9"), "other.h": enumOf("A = 2", "Other") });
  const found = verdicts(await team.audit({ ledger: [HEADER, "other.h"] }));
  expect(found).toEqual(expect.arrayContaining(["error ledger/renumbered PING", "error ledger/renumbered A"]));
});

describe("a header that a table includes", () => {
  const base = (value: number) => ({ "include/lib/base.h": `#define BASE ${value}\n` });
  const start = () => publish(`#include <lib/base.h>\n${enumOf("PING = BASE")}`, "src/wire.h", base(100));

  test("is watched by the commit hook, the server and the audit", async () => {
    const team = install(start().served()) as Team;
    expect(team.refusalsOfCommit(base(200))).toEqual(["ledger/renumbered"]);
    const commit = team.force();
    expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);
    expect((await team.audit()).findings).toMatchObject([{ commit, message: "PING was 100 in Msg, and is now 200" }]);
  });

  test("counts only if Git has it", async () => {
    const team = publish(`#include "config.h"\n${enumOf("PING = BASE")}`);
    expect(await team.verdictsOn({ "config.h": "#define BASE 1\n" })).toEqual([]);
  });
});

test("a value that cannot be evaluated blocks nobody until its text or its place changes", async () => {
  const team = publish(enumOf("PING = 1"));
  expect(await team.verdictsOn(header("PING = 1, WIDE = ELSEWHERE, NEXT"))).toEqual([]);
  team.force();
  expect(await team.verdictsOn(header("PING = 1, WIDE = ELSEWHERE, NEW, NEXT"))).toEqual([
    "error ledger/renumbered NEXT",
  ]);
});

test("a row that has another ID in another build is renumbered", async () => {
  const both = (wide: number) => `enum Msg {\n#ifdef WIDE\n  PING = ${wide},\n#else\n  PING = 1,\n#endif\n};\n`;
  const { findings } = await publish(both(2))
    .write({ [HEADER]: both(3) })
    .check();
  expect(findings).toMatchObject([
    { rule: "ledger/renumbered", message: expect.stringContaining("now 1 (in other builds 3)") },
  ]);
});

test.each([
  ["enumerators", (rest: string) => `enum Msg {\n  PING = 1,\n${rest}};\n`, "A = 2,", "B = 2,"],
  ["members", (rest: string) => `struct Msg {\n  int ping;\n${rest}};\n`, "int A;", "long B;"],
  ["constants", (rest: string) => `#define X 0\n#define Y 1\n${rest}`, "#define A 2", "#define B 2"],
])("%s that no build has together may share an ID", async (kind, file, a, b) => {
  const team = publish(file(""));
  const verdictsOn = (rest: string) => team.verdictsOn({ [HEADER]: file(rest) });
  expect(await verdictsOn(`#ifdef WIDE\n${a}\n#else\n${b}\n#endif\n`)).toEqual([]);
  expect(await verdictsOn(`#if defined(WIDE)\n${a}\n#endif\n#ifndef WIDE\n${b}\n#endif\n`)).toEqual([]);
  expect(await verdictsOn(`#ifdef WIDE\n${a}\n#endif\n#ifdef DEEP\n${b}\n#endif\n`)).toEqual(
    // Where both members are there, they have two places.
    kind === "members" ? [] : ["error ledger/duplicate B"],
  );
  team.force({ [HEADER]: file(`${a}\n`) });
  expect(await verdictsOn(`#ifdef WIDE\n${b}\n#else\n${a}\n#endif\n`)).toEqual(["error ledger/duplicate B"]);
});

test("a row may be appended after one that only some builds have", async () => {
  const file = (rest: string) => `enum Msg {\n  A,\n#if FEATURE\n  B,\n#endif\n${rest}};\n`;
  expect(await publish(file("")).verdictsOn({ [HEADER]: file("  C,\n") })).toEqual([]);
  expect(await publish(file("")).verdictsOn({ [HEADER]: file("  C = 1,\n") })).toEqual(["error ledger/duplicate C"]);
});

test("a new struct is not a removed one because both start with the members that all have", async () => {
  const structs = (...names: string[]) =>
    names.map((name) => `struct ${name} { int type; void* next; int ${name}Value; };\n`).join("");
  const team = publish(structs("A", "B", "C", "Old"));
  await team.write({ [HEADER]: structs("A", "B", "C") }).accept();
  team.force();
  expect(await team.verdictsOn({ [HEADER]: structs("A", "B", "C", "New") })).toEqual([]);
});

test("a new underlying type is one question, which one waiver answers", async () => {
  const team = publish(enumOf(ROWS, "Msg : char"));
  expect(await team.verdictsOn({ [HEADER]: enumOf(ROWS, "Msg : long") })).toEqual(["error ledger/field-changed PING"]);
  expect((await team.accept()).checked.waivers).toBe(1);
  expect((await team.check()).outcome).toBe("pass");
});

test("a constant keeps its ID and its group's past, however the groups are laid out", async () => {
  const defines = (...lines: string[]) => ({ [HEADER]: lines.map((line) => line && `#define ${line}`).join("\n") });
  const team = publish(defines("ADD 1", "SUB 2", "MUL 3", "LOAD 4", "SAVE 5")[HEADER]);
  await team.write(defines("ADD 1", "SUB 2", "LOAD 4", "SAVE 5")).accept();
  team.force();
  expect(await team.verdictsOn(defines("ADD 1", "SUB 2", "", "LOAD 4", "", "SAVE 5"))).toEqual([]);
  expect(await team.verdictsOn(defines("ADD 1", "SUB 2", "", "LOAD 4", "", "SAVE 6"))).toEqual([
    "error ledger/renumbered SAVE",
  ]);
  expect(await team.verdictsOn(defines("ADD 1", "SUB 2", "DIV 3", "", "LOAD 4", "SAVE 5"))).toEqual([
    "error ledger/reused DIV",
  ]);
});

describe("two names with one value", () => {
  test("are synonyms in a table's first version, and later if they are spelt alike", async () => {
    const team = publish(enumOf(ROWS));
    expect(await team.verdictsOn({ [HEADER]: enumOf(ROWS) + enumOf("I8 = 0, BYTE = 0", "Type") })).toEqual([]);
    expect(await team.verdictsOn(header(`${ROWS}, DATA_KHR = 3`))).toEqual([]);
  });

  test("may come back together, but an ID's first holder may not come back after its second", async () => {
    const synonyms = publish(enumOf("PING = 1, I8 = 2, BYTE = 2"));
    synonyms.force(header("PING = 1"));
    expect(await synonyms.verdictsOn(header("PING = 1, I8 = 2, BYTE = 2"))).not.toContain("error ledger/reused I8");

    const team = publish(enumOf("PING = 1, OLD = 2"));
    for (const rows of ["PING = 1", "PING = 1, NEW = 2", "PING = 1"]) {
      team.force(header(rows));
      await team.accept();
      team.force();
    }
    expect(await team.verdictsOn(header("PING = 1, OLD = 2"))).toEqual(["error ledger/reused OLD"]);
  });

  test("are otherwise a duplicate", async () => {
    expect(await publish(enumOf(ROWS)).verdictsOn(header(`${ROWS}, DIV = 4, REM = 4`))).toEqual([
      "error ledger/duplicate REM",
    ]);
    const withSynonyms = publish(enumOf("I8 = 0, BYTE = 0"));
    expect(await withSynonyms.verdictsOn(header("I8 = 0, BYTE = 0, I16 = 1, SHORT = 1"))).toEqual([]);
    expect(await withSynonyms.verdictsOn(header("I8 = 0, BYTE = 0, REAL = 0"))).toEqual([
      "error ledger/duplicate REAL",
    ]);
  });
});

describe("a counter", () => {
  test("moves freely, also in a table that came after the policy", async () => {
    const team = publish(enumOf(ROWS));
    team.force({ [HEADER]: enumOf(ROWS) + enumOf("T_INT, T_COUNT", "Type") });
    expect(await team.verdictsOn({ [HEADER]: enumOf(ROWS) + enumOf("T_INT, T_BOOL, T_COUNT", "Type") })).toEqual([]);
  });

  test("that was published as a row leaves the guard by a question", async () => {
    const team = publish(enumOf("OP_A, OP_B, OP_MAX, OP_C"));
    expect(await team.verdictsOn(header("OP_A, OP_B, OP_MAX"))).toContain("error ledger/unguarded OP_MAX");
  });

  test("is told by its history, and until then the finding offers the line for it", async () => {
    const rows = (count: number) =>
      header([...Array.from({ length: count }, (_, n) => `OP_${"ABCD"[n]} = ${n}`), `OP_MAX = ${count}`].join(", "));
    const team = Team.publish({ [POLICY]: null, ...rows(2) });
    team.force(rows(3));
    expect((await team.audit({ ledger: HEADER })).findings[0].help).toContain('counters = ["OP_MAX"]');
    team.force(rows(4));
    expect(await team.audit({ ledger: HEADER })).toMatchObject({
      findings: [],
      policy: expect.stringContaining('counters = [ "OP_MAX" ]'),
    });
  });
});

test("a reserved number retires its field, and stays reserved", async () => {
  const message = (body: string) => ({ "a.proto": `syntax = "proto3";\nmessage M {\n  int32 a = 1;\n  ${body}\n}\n` });
  const team = publish(message("int32 b = 2;")["a.proto"], "a.proto");
  team.force(message("reserved 2;"));
  team.force(message("reserved 2 to 4;"));
  expect(verdicts(await team.audit())).toEqual([]);
  expect(await team.verdictsOn(message("reserved 2 to 3, 4 to 9;"))).toEqual([]);
  expect(await team.verdictsOn(message("reserved 2 to 3;"))).toEqual(["error ledger/entry-removed reserved 2 to 4"]);
  expect(await team.verdictsOn(message("int32 c = 2;"))).toContainEqual(
    expect.stringMatching(/^error ledger\/(reused|renamed) c$/),
  );
});

test("a byte that is not UTF-8 blocks nothing in a comment, and is refused in a name", async () => {
  const latin1 = (text: string) => ({ [HEADER]: Buffer.from(text, "latin1") as never });
  const team = publish(enumOf(ROWS));
  expect(await team.verdictsOn(latin1(`/* Ren\xe9 */\n${enumOf(ROWS)}`))).toEqual([]);
  expect(await team.verdictsOn(latin1(enumOf(`${ROWS}, REN\xc9 = 4`)))).toEqual([
    expect.stringMatching(/^error ledger\/invalid/),
  ]);
});

test("a row that is taken for a placeholder is named as unguarded", async () => {
  expect((await publish(enumOf("PING = 1, markUnused2 = 2")).audit()).unguarded).toMatchObject([
    { names: ["markUnused2"], why: "a placeholder, whose ID a later row may take" },
  ]);
});

describe("what was read", () => {
  const TEXT = `enum Op {\n  ADD = 0x10,\n  PLUS = ADD,\n  SUB = 0x11,\n  OP_COUNT\n};\nenum Wide { LONG = sizeof(unknown_t) };\n`;
  const UNGUARDED = [
    { path: HEADER, line: 5, names: ["OP_COUNT"], why: "a counter" },
    { path: HEADER, line: 7, names: ["LONG"], why: "cannot be evaluated, so it is held by its text" },
  ];

  test("is listed, also in a bare repository, with the next ID that was never given out", async () => {
    const team = publish(TEXT.replace("  OP_COUNT", "  MUL = 0x12,\n  OP_COUNT"));
    team.force({ [HEADER]: TEXT });
    team.git("clone", "--quiet", "--bare", ".", "bare.git");
    for (const options of [{ repoRoot: team.root }, { repoRoot: team.path("bare.git"), ledger: HEADER }]) {
      const { rows, next, unguarded } = await list(options);
      expect(rows).toMatchObject([
        { path: HEADER, table: "Op", abi_id: "16", catalog_id: "ADD", aliases: ["PLUS"], status: "active" },
        { abi_id: "17", catalog_id: "SUB" },
      ]);
      expect([next, unguarded]).toEqual([{ Op: "19" }, UNGUARDED]);
    }
  });

  test("is told by init and by the audit, whose messages keep to hex", async () => {
    const team = Team.publish({ [POLICY]: null, [HEADER]: TEXT });
    expect(JSON.parse(team.cli("init", "--no-hooks", "--ledger", HEADER, "--format", "json").stdout).unguarded).toEqual(
      UNGUARDED,
    );
    expect(team.read(POLICY)).toBe(guarding(HEADER)[POLICY]);
    team.force({ [HEADER]: TEXT.replace("0x11", "0x1F") });
    const { findings, unguarded, notes } = await team.audit();
    expect([findings[0].message, unguarded]).toEqual(["SUB was 0x11 in Op, and is now 0x1F", UNGUARDED]);
    expect(notes).toContain(`unguarded in ${HEADER}:5, a counter: OP_COUNT`);
  });

  test("names the tables that there are, if the one that is asked for is not", async () => {
    const { findings } = await Team.publish().audit({ ledger: HEADER, table: ["Msgs"] });
    expect(findings).toMatchObject([{ message: "there is no table named Msgs", help: "did you mean Msg?" }]);
  });
});

test("a removed constant does not live on in its namesake of another module", async () => {
  const module = (name: string, ...names: string[]) =>
    `pub mod ${name} {\n${names.map((one, id) => `    pub const ${one}: u32 = ${id};\n`).join("")}}\n`;
  const team = publish(module("a", "X", "Y", "Z") + module("b", "X", "Y", "Z"), "ops.rs");
  const without = { "ops.rs": module("a", "X", "Y") + module("b", "X", "Y", "Z") };
  expect(await team.verdictsOn(without)).toEqual(["error ledger/entry-removed Z"]);
});

test("a table may be promoted into one that exists, if its names come along with their IDs", async () => {
  const team = publish(enumOf("A_NV = 1, B_NV = 2", "ScopeNV") + enumOf("A = 1, B = 2", "Scope"));
  expect(await team.verdictsOn({ [HEADER]: enumOf("A = 1, B = 2, A_NV = A, B_NV = B", "Scope") })).toEqual([]);
  expect(await team.verdictsOn({ [HEADER]: enumOf("A = 1, B = 2, A_NV = B, B_NV = A", "Scope") })).toContain(
    "error ledger/unguarded A_NV",
  );
});

test("the audit's text has one line for a commit that changes many tables, and one for each of a few", () => {
  const enums = (count: number, rows: string) =>
    Array.from({ length: count }, (_, n) => `enum class E${n} { ${n < 2 ? rows : "A"} };\n`).join("");
  const team = Team.publish({ [HEADER]: enums(9, "A") });
  team.commit({ [HEADER]: enums(9, "A, B") }, "Grow");
  const lines = team.cli("audit").output.split("\n", 3);
  expect(lines.map((line) => line.split(/ {2,}/).slice(2))).toEqual([
    ["9 tables", "9 rows", "9 added", "Start"],
    ["E0", "2 rows", "1 added (1)", "Grow"],
    ["E1", "2 rows", "1 added (1)", "Grow"],
  ]);
});

test.each([
  ["uint32_t flags; long entry; char pad[2];", []],
  ["char reserved[4]; long entry; char pad[9];", []],
  ["char reserved[8]; long entry; char pad[2];", ["error ledger/field-changed reserved"]],
  ["uint64_t flags; long entry; char pad[2];", ["error ledger/field-changed flags"]],
  ["short flags; char reserved[2]; long entry; char pad[2];", ["error ledger/field-changed flags"]],
  ["short flags; char reserved[4]; long entry; char pad[2];", ["error ledger/renumbered entry"]],
  ["char reserved[4]; long entry; char flags; char pad[1];", []],
])("a struct's room may be taken, but not so that a later member moves: %s", async (members, expected) => {
  const struct = (rest: string) => `struct Kernel { int size; ${rest} };\n`;
  const team = publish(struct("char reserved[4]; long entry; char pad[2];"));
  expect((await team.verdictsOn({ [HEADER]: struct(members) })).sort()).toEqual(expected);
});

test("a range in a CSV file keeps its IDs from later rows, and retires none that it swallows", async () => {
  const team = publish("Value,Name\n1,A\n2,B\n4-19,GREASE\n", "a.csv");
  const check = async (rows: string) => verdicts(await team.write({ "a.csv": `Value,Name\n${rows}` }).check());
  expect(await check("1,A\n2,B\n4-19,GREASE\n5,C\n")).toEqual(["error ledger/duplicate C"]);
  expect(await check("1,A\n2-3,PRIVATE\n4-19,GREASE\n")).toEqual(["error ledger/entry-removed B"]);
});

test("a member's old position is not taken, once room before it has been split", async () => {
  const struct = (room: string) => `struct Kernel { int size; ${room} long entry; long exit; };\n`;
  const team = publish(struct("char reserved[12];"));
  team.force({ [HEADER]: struct("int a; char reserved[8];") });
  const verdicts = await team.verdictsOn({ [HEADER]: struct("int a; int b; char reserved[4];") });
  expect(verdicts).toEqual(["error ledger/field-changed b"]);
});

test("a new file does not inherit from a deleted one that only had fields of the same names", async () => {
  const message = (name: string, fields: string) =>
    `syntax = "proto3"; message ${name} { string address = 1; ${fields} }\n`;
  const team = Team.publish({ [POLICY]: null, "types.proto": message("Output", "int32 amount = 2;") });
  team.force({ "types.proto": null });
  team.force({ "ripple.proto": message("Address", "") });
  team.force({ "ripple.proto": message("Address", "bytes mac = 2;") });
  expect(verdicts(await team.audit({ ledger: "ripple.proto" }))).toEqual([]);
});
