import { expect, test } from "vitest";
import { auditHistory } from "../../../src/index.js";
import { POLICY } from "../../support/paths.js";
import { HEADER, Team, verdicts } from "../../support/team.js";

const publish = (text: string) =>
  Team.publish({ [HEADER]: text, [POLICY]: `schema = 1\n[[ledger]]\npath = "${HEADER}"\n` });

test("a union may gain a member anywhere, and its members' types stay pinned", async () => {
  const team = publish("union Data { int *i32; double *f64; };\n");
  expect(await team.verdictsOn({ [HEADER]: "union Data { int *i32; float *f32; double *f64; };\n" })).toEqual([]);
  expect(await team.verdictsOn({ [HEADER]: "union Data { long *i32; double *f64; };\n" })).toEqual([
    "error ledger/field-changed i32",
  ]);
});

test("a written maximum that is named after its table's rows is a counter", async () => {
  const contexts = (rows: string) => `enum ContextType { kCpuContext = 0, kGpuContext = 1, ${rows} };\n`;
  const team = publish(contexts("kMaxContexts = 2"));
  expect(await team.verdictsOn({ [HEADER]: contexts("kTpuContext = 2, kMaxContexts = 3") })).toEqual([]);
});

test("a mask of all the flags grows with them", async () => {
  const flags = (rest: string) => `enum Flag { F_A = 1, F_B = 2, F_C = 4, F_D = 8, ${rest} };\n`;
  const team = publish(flags("F_MASK = 0xf"));
  expect(await team.verdictsOn({ [HEADER]: flags("F_E = 16, F_MASK = 0x1f") })).toEqual([]);
});

test("the macros that say which extensions there are do not share an ID", async () => {
  const extension = (name: string, code: number) =>
    `#define xl_${name} 1\n#define XL_${name.toUpperCase()}_A 0x${code}0\n#define XL_${name.toUpperCase()}_B 0x${code}1\n`;
  const team = publish(extension("one", 1));
  expect(await team.verdictsOn({ [HEADER]: extension("one", 1) + extension("two", 2) })).toEqual([]);
});

test("a new struct is not taken for one that went because both start as all structs do", async () => {
  const structs = (...names: string[]) =>
    names.map((name) => `struct ${name} { int type; void *next; int ${name.toLowerCase()}; };\n`).join("");
  const team = publish(structs("A", "B", "Old"));
  expect(await team.verdictsOn({ [HEADER]: structs("A", "B", "Fresh") })).toEqual(["error ledger/unguarded type"]);
});

test("a constant that stood alone repeats nothing when it joins a group, as a new one does", async () => {
  const options = "#define SO_DEBUG 1\n#define SO_REUSE 2\n#define SO_TYPE 3\nint f(void);\n";
  const after = (line: string) =>
    publish(`#define SOL_SOCKET 1\n\n${options}`).verdictsOn({ [HEADER]: line + options });
  expect(await after("#define SOL_SOCKET 1\n")).toEqual([]);
  expect(await after("#define SOL_RAW 1\n")).toEqual(["error ledger/duplicate SOL_RAW"]);
});

test("an alias stays one when a blank line parts it from its row", async () => {
  const signals = (gap: string, id = "SIG_IO") => `#define SIG_HUP 1\n#define SIG_IO 2\n${gap}#define POLL ${id}\n`;
  const team = publish(signals(""));
  expect(await team.verdictsOn({ [HEADER]: signals("\n") })).toEqual([]);
  expect(await team.verdictsOn({ [HEADER]: signals("\n", "SIG_HUP") })).toEqual(["error ledger/renumbered POLL"]);
});

test("a release agrees with a branch on which another group has come to have its group's name", async () => {
  const group = (...names: string[]) => names.map((name, n) => `#define IO_${name} ${n + 1}\n`).join("");
  const team = Team.publish({
    [HEADER]: group("READ", "WRITE"),
    [POLICY]: `schema = 1\n[history]\nreleases = ["v*"]\n[[ledger]]\npath = "${HEADER}"\n`,
  });
  team.git("checkout", "-b", "stable");
  team.commit({ [HEADER]: `${group("READ", "WRITE")}enum Fix { FIXED };\n` }, "Fix");
  team.git("tag", "v1");
  team.git("checkout", "main");
  team.commit({ [HEADER]: `${group("FAST", "SLOW")}\n${group("READ", "WRITE")}` }, "Add modes");
  expect(verdicts(await auditHistory({ repoRoot: team.root }))).toEqual([]);
});
