// Random tables, read by us and by the language's own tool. Every row must have a number, and the same one.
import ts from "typescript";
import { expect, test } from "vitest";
import { Dice } from "../../model/dice.js";
import { lacks, Sandbox } from "../../support/sandbox.js";
import { readTables } from "../../support/table-files.js";
import { hasProgram, pinnedTool } from "../../support/tools.js";

const SEED = Number(process.env.SEED ?? 1);
const rustc = await pinnedTool("rustc");
const times = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

interface Grammar {
  leaves: string[];
  /** Each `_` is an operand. */
  forms: string[];
}

function expression(dice: Dice, grammar: Grammar, depth = 3): string {
  if (depth === 0 || dice.chance(0.2)) return dice.pick(grammar.leaves);
  return dice.pick(grammar.forms).replace(/\b_\b/g, () => expression(dice, grammar, depth - 1));
}

/** Each name's IDs in all builds, the row's own first. No name is taken for a counter. */
function idsIn(path: string, text: string): Map<string, string[]> {
  const { ledger, faults } = readTables(path, text, { counters: ["!*"] });
  expect(faults).toEqual([]);
  return new Map(
    ledger.rows.flatMap(({ catalogId, aliases, abiId, fields }) =>
      [catalogId, ...aliases].map((name) => [name, [abiId, ...(fields["ID in other builds"]?.split(", ") ?? [])]]),
    ),
  );
}

function expectSame(path: string, text: string, printed: string) {
  const ours = [...idsIn(path, text)].map(([name, [id]]) => `${name} ${id}`);
  const theirs = printed.trim().split("\n");
  expect(theirs.length).toBeGreaterThan(200);
  expect(ours.filter((line) => !theirs.includes(line))).toEqual(theirs.filter((line) => !ours.includes(line)));
}

function output(files: Record<string, string>, ...commands: string[][]) {
  const sandbox = new Sandbox().write(files);
  const results = commands.map(([program, ...args]) => sandbox.run(program, args));
  for (const { status, stderr } of results) expect(status, stderr).toBe(0);
  return results.map(({ stdout }) => stdout).join("");
}

test.skipIf(lacks(rustc))("Rust's constants and discriminants are those that rustc gives", () => {
  const dice = new Dice(SEED);
  const types = ["u8", "i8", "u16", "i32", "u32", "i64", "u64", "usize", "i128"];
  const constants = times(200, (n) => ({ name: `K_${n}`, type: dice.pick(types) }));
  // No form can overflow, which would not compile.
  const grammar = (type: string, later: number): Grammar => ({
    leaves: [
      ...["1", "0x7_f", "0o17", "0b101", "!0", `9${type}`, `${type}::MAX`, `${type}::MIN`, `(b'a' as ${type})`],
      ...[`((1 << 31) as ${type})`, `(-1i8 as ${type})`, `(!0u8 as u16 as ${type})`, `('\\n' as ${type} + 2 * 3)`],
      ...constants.slice(later, later + 4).map(({ name }) => `(${name} as ${type})`),
    ],
    forms: ["_ | _", "_ & _", "_ ^ _", "!(_)", "(_) << 3", "((_) >> 2)", "((_) / 3 + 1)", "((_) % 7 * 2)"],
  });
  const variants = times(12, (table) => times(6, (n) => `V${table}_${n}`));
  const variant = (name: string, n: number) =>
    (dice.chance(0.4) ? `#[cfg(${dice.pick(["a", "b", "not(a)"])})] ` : "") +
    name +
    (dice.chance(0.3) ? ` = K_${n} as u8 as i32 % 5 + ${n * 20}` : "");
  const enums = variants.map((names) => ["First", ...names.map((name, n) => variant(name, n + 1))]);
  const text = [
    ...constants.map(({ name, type }, n) => `const ${name}: ${type} = ${expression(dice, grammar(type, n + 1))};`),
    ...enums.map((own, n) => `#[repr(i32)] enum E${n} { ${own.join(", ").replace("First", `F${n}`)} }`),
  ].join("\n");
  const shown = enums.flatMap((own, table) =>
    own.slice(1).map((one) => one.replace(/(V\w+).*/, `println!("$1 {}", E${table}::$1 as i32);`)),
  );
  const main = `fn main() { ${constants.map(({ name }) => `println!("${name} {}", ${name});`).join("")} ${shown.join("")} }`;
  const ids = idsIn("a.rs", text);
  const seen = new Map<string, Set<string>>();
  for (const flags of [[], ["a"], ["b"], ["a", "b"]]) {
    const build = [rustc.path, "-Awarnings", ...flags.map((flag) => `--cfg=${flag}`), "a.rs"];
    for (const line of output({ "a.rs": text + main }, build, ["./a"])
      .trim()
      .split("\n")) {
      const [name, id] = line.split(" ");
      seen.set(name, (seen.get(name) ?? new Set()).add(id));
    }
  }
  expect(seen.size).toBe(272);
  // A variant that shares its ID with one of another build is that one's alias.
  const { ledger } = readTables("a.rs", text);
  for (const name of ledger.rows.flatMap(({ aliases }) => (aliases[0]?.[0] === "V" ? aliases : []))) {
    expect(seen.get(name)).toContain(ids.get(name)[0]);
    seen.delete(name);
  }
  expect(new Map([...seen.keys()].map((name) => [name, new Set(ids.get(name))]))).toEqual(seen);
});

test.skipIf(lacks(hasProgram("python3")))("Python's members and constants are those that Python gives", () => {
  const dice = new Dice(SEED);
  const grammar = (earlier: string[]): Grammar => ({
    leaves: ["1", "0x1_F", "0o17", "0b101", "1_000", "ord('a')", "2 ** 3 ** 2", ...earlier],
    forms: [
      "_ | _",
      "_ & _",
      "_ ^ _",
      "_ + _",
      "_ - _",
      "_ * _",
      "-_",
      "~_",
      "(_ << 3)",
      "(_ >> 1)",
      "_ // -7",
      "_ % 5",
    ],
  });
  const constants = times(80, (n) => `K_${n} = ${expression(dice, grammar(n > 0 ? [`K_${n - 1} % 99`] : []))}`);
  const classes = times(40, (table) => {
    const base = dice.pick(["Enum", "enum.IntEnum", "Flag", "IntFlag", "Own"]);
    const written = (n: number) =>
      base.endsWith("Flag")
        ? dice.pick(["0", "1 << 4", "3", "0x180"])
        : expression(dice, grammar(n ? [`M${table}_0`] : []), 2);
    const members = times(5, (n) => `    M${table}_${n} = ${dice.chance(0.5) ? "auto()" : written(n)}`);
    return `class E${table}(${base}):\n${members.join("\n")}`;
  });
  const text = [
    "import enum\nfrom enum import *\nclass Own(IntEnum):\n    pass",
    ...constants,
    ...classes,
    "E_a = Enum('E_a', 'A0, A1 A2', start=5)\nE_b = enum.Flag('E_b', ['B0', 'B1', 'B2'])",
    "E_c = IntEnum('E_c', names=[('C0', 7), ('C1', auto())])\nE_d = Enum('E_d', {'D0': K_0, 'D1': 2})",
    "class E_e(Enum):\n    R0, R1, R2 = range(4, 10, 2)\n    R3 = auto()\n",
  ].join("\n");
  const show = `for name, one in list(globals().items()):
    if name.startswith("K_"): print(name, one)
    for key, member in getattr(one, "__members__", {}).items() if name[0] == "E" and name[1] != "n" else []: print(key, member.value)`;
  expectSame("a.py", text, output({ "a.py": text + show }, ["python3", "a.py"]));
});

test.skipIf(lacks(hasProgram("go")))("Go's constants are those that Go gives", () => {
  const dice = new Dice(SEED);
  const grammar = (later: string[]): Grammar => ({
    leaves: ["iota", "iota", "1", "017", "0x_1F", "0b101", "'a'", "'\\x41'", ...later],
    forms: [
      "_ | _",
      "_ & _",
      "_ ^ _",
      "_ &^ _",
      "_ + _",
      "_ - _",
      "(_) * 3",
      "-(_)",
      "^(_)",
      "_ << 2",
      "_ >> 1",
      "_ / 3",
      "_ % 5",
    ],
  });
  const names: string[] = [];
  const blocks = times(50, (block) => {
    const specs = times(7, (n) => {
      const name = n > 0 && dice.chance(0.1) ? "_" : `K${block}_${n}`;
      if (name !== "_") names.push(name);
      const value = expression(dice, grammar(block < 49 ? [`int64(K${block + 1}_0) % 99`] : []));
      const forms = [`= ${value}`, `Wide = Wide(${value})`, `= ^Narrow((${value}) & 0x7f)`];
      return n === 0 || dice.chance(0.4) ? `${name} ${dice.pick(forms)}` : name;
    });
    return `const (\n${specs.join("\n")}\n)`;
  });
  const text = `package main\ntype Wide int64\ntype Narrow byte\n${blocks.join("\n")}\n`;
  const main = `func main() {\n${names.map((name) => `println("${name}", int64(${name}))`).join("\n")}\n}\n`;
  const { status, stderr } = new Sandbox()
    .write({ "a.go": text + main })
    .run("go", ["run", "a.go"], { CGO_ENABLED: "0" });
  expect(status, stderr).toBe(0);
  expectSame("a.go", text, stderr);
});

test("TypeScript's members are those that tsc gives", () => {
  const dice = new Dice(SEED);
  const grammar = (earlier: string[]): Grammar => ({
    leaves: ["1", "31", "0xFFFF_FFFF", "0o17", "0b101", "1e3", "(2 ** 5)", "(12 / 4)", "BASE", ...earlier],
    forms: [
      "_ | _",
      "_ & _",
      "_ ^ _",
      "_ + _",
      "_ - _",
      "_ * _",
      "-(_)",
      "~_",
      "_ << _",
      "_ >> _",
      "_ >>> _",
      "_ % 7",
      "(_)",
    ],
  });
  const enums = times(50, (table) => {
    const earlier = (n: number) =>
      n > 0 ? [`M${table}_0`, `E${table}["M${table}_${n - 1}"]`] : table > 0 ? [`n.E${table - 1}.M${table - 1}_1`] : [];
    const members = times(6, (n) => {
      const name = dice.pick([`M${table}_${n}`, `"M${table}_${n}"`]);
      return dice.chance(0.6) ? `${name} = (${expression(dice, grammar(earlier(n)))}) % 2 ** 40` : name;
    });
    return `namespace n { export enum E${table} { ${members.join(", ")} } }`;
  });
  const text = `const BASE = 100;\n${enums.join("\n")}\n`;
  const emitted = [...ts.transpile(text).matchAll(/\["(M\w+)"\] = (-?\d+)\]/g)];
  expectSame("a.ts", text, ["BASE 100", ...emitted.map(([, name, id]) => `${name} ${BigInt(id)}`)].join("\n"));
});
