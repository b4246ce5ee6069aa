import { expect, test } from "vitest";
import { readTables } from "../../support/table-files.js";

const leftOut = (body: string, keys = {}) => readTables("a.h", `enum Thing { ${body} };`, keys).unguarded();

test.each([
  ["OP_A, OP_B, OP_COUNT", "OP_COUNT"],
  ["OP_A, OP_B, OP_MAX", "OP_MAX"],
  ["J_A, J_B, J_INSTRUCTION_COUNT", "J_INSTRUCTION_COUNT"],
  ["A, B, Count", "Count"],
  ["A, B, kNumThings", "kNumThings"],
  ["RED, BLUE, NUM_COLORS", "NUM_COLORS"],
  ["A = 0, B = 1, NumOps_1_0 = 1, NumOps_1_1 = 2, NumOps = 2", "NumOps_1_0 NumOps_1_1 NumOps"],
  ["NumThings = 2, A = 0, B = 1", "NumThings"],
  ["OP_A = 0, OP_B = 7, OP_COUNT = 8", "OP_COUNT"],
  ["OP_A, OP_B, OP_COUNT, OP_VENDOR_DOT = 0x8000", "OP_COUNT"],
  [`${[..."ABCDEFGHIJ"].map((name, n) => `OP_${name} = ${n}`).join()}, OP_VulkanLast, OP_DX = 0x100`, "OP_VulkanLast"],
  ["CB_A = 0, CB_B = 1, CB_SIZE", "CB_SIZE"],
  ["V_OLD = 9, TAG_A = 0, TAG_B, TAG__COUNT", "TAG__COUNT"],
  ["OP_A, OP_B, __OP_AFTER_LAST", "__OP_AFTER_LAST"],
  ["OP_A, OP_B, __OP_CNT, OP_MAX = __OP_CNT - 1", "__OP_CNT OP_MAX"],
  ["OP_A, OP_B, OP_RANGE_SIZE = (OP_B - OP_A + 1)", "OP_RANGE_SIZE"],
  ["SW_A = 0, SW_B = 1, SW_C = 2, SW_MAX = 2", "SW_MAX"],
  ["REL_A = 0, REL_B = 1, REL_C = 5, REL_MAX = 0x0f", "REL_MAX"],
  ["EM_A = 0, EM_B = 1, EM_C = 2, EM_NUM = 3, EM_ALPHA = 0x9026", "EM_NUM"],
  [`${Array.from({ length: 40 }, (_, n) => `Node${n} = ${n}`).join()}, Count = 40`, "Count"],
  [`${Array.from({ length: 40 }, (_, n) => `CB_f${n} = ${n}`).join()}, CB_SIZE = 40`, "CB_SIZE"],
  ["NAME = 0, PLUS = 1, STAR = 2, N_TOKENS = 3, NT_OFFSET = 256", "N_TOKENS"],
  ["PROP_A, PROP_B, N_PROPERTIES", "N_PROPERTIES"],
  ["__NR_read = 0, __NR_write = 1, __NR_open = 2, __NR_syscalls = 3", "__NR_syscalls"],
  ["SCALE_A = 0, SCALE_B = 1, SCALE_LAST = 2", "SCALE_LAST"],
  ["OP_A = 1, OP_B = 2, OP_ALL = OP_A | OP_B", "OP_ALL"],
])("in %s, the counters are %s", (body, names) => {
  expect(leftOut(body)).toEqual(names.split(" ").map((name) => `${name}: a counter`));
});

test.each([
  ["First = 1, Add = 1, Mul", "First"],
  ["Add, Mul, LastBinary = Mul, Neg", "LastBinary"],
  ["OP_A, OP_B, OP_FORCE_UINT32 = 0x7fffffff", "OP_FORCE_UINT32"],
  ["V_1_0 = 1, V_1_1 = 2, V_CURRENT = 2", "V_CURRENT"],
])("in %s, the sentinel is %s", (body, name) => {
  expect(leftOut(body)).toEqual([`${name}: a sentinel`]);
});

test.each([
  "Sum, Min, Max",
  "Add, Max, Mul",
  "OP_ADD, OP_MUL, OP_MAX",
  "SEEK_SET, SEEK_CUR, SEEK_END",
  "STAT_A = 0, STAT_B = 1, STAT_TOTAL = 2",
  "OP_A = 0, OP_B = 1, OP_MAX = 2",
  "Level, Size",
  "SEEK_SET = 0, SEEK_CUR = 1, SEEK_END = 2",
  "MSG_PING = 1, MSG_DATA = 2, MSG_END = 3",
  "VD_A = 1, VD_B = 2, VD_END = 255",
  "NAME = 0, PLUS = 1, N_TOKENS = 40",
  "N_UNDF = 0, N_TEXT = 1, N_DATA = 2, N_BSS = 3",
  "__NR_read = 0, __NR_write = 1, __NR_open = 2, __NR_times = 3",
  "DEV_LIST = 0x4104, DEV_NUM = 0x4105",
  "CMD_GET, CMD_START_AP, CMD_NEW_BEACON = CMD_START_AP, CMD_STOP",
  "KEY_A = 0, KEY_B = 1, KEY_C = 2, KEY_NUM = 3, KEY_D = 4",
  "OP_ADD = 0, OP_NEG = 1, OP_REM = 2, OP_MAX = 2",
  "_AT_DISK = 5, _AT_START = 6, _AT_ENTRIES_TOTAL = 7, _AT_SIZE_OF_DIR = 8",
  "Q_A = 0, Q_B = 1, Q_ITEM_COUNT = 2",
  "V_1_0, V_2_0, V_NEW = V_2_0, V_STABLE = V_2_0",
  "CB_A = 0, CB_B = 1, CB_SIZE = 2",
  "CB_A = 0, CB_B = 1, CB_BLOCK_SIZE",
  "ATTR_CLOCK = 0, ATTR_NAME = 1, ATTR_NUM_CORES = 2",
  "ATTR_CLOCK, ATTR_NAME, ATTR_NUM_CORES",
  "OP_ADD = 3, OP_REM = 4, OP_MAX = 4",
  "CMD_DRAW = 3, CMD_COPY = 4, CMD_END_QUERY = 4",
  "ATTR_CLOCK, ATTR_THREAD_COUNT",
  "ATTR_NUM_CORES, ATTR_CLOCK, ATTR_NAME",
  "OP_A = 0, OP_B = 1, OP_COUNT = 40",
  "F_MEAN = 0, F_MIN = 1, F_MAX = 2, F_MIN_EXT = F_MIN, F_MAX_EXT = F_MAX",
  "Q_BASE = 16, Q_NAME = Q_BASE + 1, Q_MAX_LOD = Q_BASE + 2",
])("%s are all rows", (body) => {
  expect(leftOut(body)).toEqual([]);
});

test("the policy overrules a guess, either way", () => {
  expect(leftOut("OP_A, OP_COUNT", { counters: ["!OP_COUNT"] })).toEqual([]);
  expect(leftOut("OP_A, OP_END", { format: "enum" })).toEqual([]);
  expect(leftOut("OP_A = 0, OP_TOP = 1", { counters: ["OP_TOP"] })).toEqual(["OP_TOP: a counter"]);
  expect(leftOut("OP_A, OP_B", { ignore: ["OP_B"] })).toEqual(["OP_B: ignored by the policy"]);
});

test("a struct has no counter, and only its spare members are placeholders", () => {
  const { ledger } = readTables(
    "a.h",
    "struct S { int reserved_memory; int bytes_reserved; int count; int s_reserved[4]; };",
  );
  expect(ledger.rows.map(({ status }) => status)).toEqual(["active", "active", "active", "placeholder"]);
});

test.each([
  ["a.h", "typedef enum { SAME } Mode; struct S { Mode padding; float pad; unsigned char spare[3]; };"],
  ["a.h", "struct Box { int top; }; struct S { struct Box padding; double pad; void *spare; };"],
])("in %s, a member that is called padding is a row unless it could be mere room", (path, text) => {
  const statuses = readTables(path, text).ledger.rows.map(({ catalogId, status }) => `${catalogId} ${status}`);
  expect(statuses.slice(-3)).toEqual(["padding active", "pad active", "spare placeholder"]);
});

test.each([
  ["a.proto", 'syntax = "proto3"; message M { int32 pad = 1; int32 unused_2 = 2; }'],
  ["a.fbs", "table Conv { padding:int; pad:ubyte; }"],
])("in %s there are no gaps to fill, so no field is a placeholder", (path, text) => {
  const { ledger } = readTables(path, text);
  expect(ledger.rows.map(({ status }) => status)).toEqual(["active", "active"]);
});

test("a numbered reserved row is a placeholder, and one that only has the word is a row", () => {
  const { ledger } = readTables("a.h", "enum E { Reserved0, ReservedReadPipe, MEM_RESERVED };");
  expect(ledger.rows.map(({ status }) => status)).toEqual(["placeholder", "active", "active"]);
});

test("a row that is called invalid is a placeholder only if its name gives its own ID", () => {
  const { ledger } = readTables("a.h", "enum E { Invalid_0x15 = 21, INVALID_UTF8 = 8, ERR_INVALID_2 = 7, Op22 = 22 };");
  expect(ledger.rows.map(({ status }) => status)).toEqual(["placeholder", "active", "active", "active"]);
});

test("a version is no row for standing before flags that happen to count on from it", () => {
  const text = "#define X_MINOR_VERSION 0\n\n#define X_READ (1 << 0)\n\n#define X_COPY (1 << 1)\n";
  expect(readTables("a.h", text).unguarded()).toEqual(["X_MINOR_VERSION: a version, a size or a setting"]);
});

test.each([
  ["a.ts", "export namespace K {\n/** a */\nexport const Text: 1 = 1;\n\n/** b */\nexport const Read = 2;\n}"],
  ["a.hpp", "namespace k {\nconst int Text = 1;\n\n// b\nconst int Read = 2;\n}"],
  ["a.py", "TEXT = 1\n\n# b\nREAD = 2\n"],
  ["a.rs", "mod k {\npub const TEXT: u8 = 1;\n\n/// b\npub const READ: u8 = 2;\n}"],
])("small constants that fill a scope are a group in %s", (path, text) => {
  expect(readTables(path, text).rows).toHaveLength(2);
  expect(readTables(path, text.replace("= 2", "= 5000")).rows).toEqual([]);
});

test.each([
  ["ICE_ENABLE_A 1,ICE_ENABLE_B 2,ICE_ENABLE_C 4", 3],
  ["ENABLE_A 1,ENABLE_B 0,ENABLE_C 1", 0],
  ["MAX_A 1,MAX_B 2,MAX_C 4", 0],
  [Array.from({ length: 8 }, (_, n) => `__NR_call${n} ${n}`).join(), 8],
  [[..."ABCDEFGHIJ"].map((name, n) => `${name}_MAJOR ${Math.max(n, 1)}`).join(), 10],
  ["PLIP_GET_TIMEOUT 1,PLIP_SET_TIMEOUT 2", 2],
  ["USE_MAJOR 1,USE_MINOR 2,USE_PATCH 3", 0],
])("a word that a run shares makes no setting, unless the run is short and of sizes or versions: %s", (list, count) => {
  const text = list.split(",").map((line) => `#define ${line}\n`);
  expect(readTables("a.h", text.join("")).rows).toHaveLength(count);
});

test("a last enumerator is a counter also when a macro makes it, unless that gives it a value", () => {
  const read = (last: string) => readTables("a.h", `#define EL(x) VM_##x\nenum vm_insn { EL(ADD), EL(SUB), ${last} };`);
  expect(read("EL(INSN_BOUND)").unguarded()).toEqual(["VM_INSN_BOUND: a counter"]);
  expect(read("EL(INSN_BOUND) = 7").unguarded()).toEqual([]);
  expect(leftOut("SOCK_UNBOUND, SOCK_BOUND")).toEqual([]);
});
