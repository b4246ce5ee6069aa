import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readTables } from "../../support/table-files.js";

const fieldsOf = ({ ledger }) => Object.fromEntries(ledger.rows.map((row) => [row.catalogId, row.fields]));
const OTHERS = "ID in other builds";

describe("Rust", () => {
  const read = (text: string) => readTables("src/ops.rs", text);

  test("a variant's place has its attributes, and its payload and the enum's repr are fields", () => {
    const file = read(`#![no_std]
      #[repr(u8, C)] pub enum Op<T> where T: Into<u8> {
        /// Adds, } as "ever
        #[default] Add = 0x10u8,
        Load(Box<T>, /* a /* nested */ comment */ u8,),
        r#Store { #[serde(with = "x")] at: Map<u8, u8> },
      }`);
    expect(file.rows).toEqual(["Op/Add=16", "Op/Load=17", "Op/Store=18"]);
    expect(file.places()[0]).toEqual(["#[default] Add = 0x10u8", "0x10u8"]);
    expect(fieldsOf(file)).toEqual({
      Add: { repr: "C, u8" },
      Load: { repr: "C, u8", payload: "(Box<T>,u8)" },
      Store: { repr: "C, u8", payload: "{at:Map<u8,u8>}" },
    });
  });

  test("each cfg is a build, and builds invent no duplicate", () => {
    const file = read(`enum Op {
      Add, #[cfg(test)] Probe, #[cfg(feature = "x")] Mul, Div,
      #[cfg(unix)] Fork = 9, #[cfg(not(unix))] Spawn = 9, #[cfg(unix)] Wait, #[cfg(not(unix))] Wait, Exit }
      #[cfg(unix)] const SYS_A: u8 = 1;
      #[cfg(not(unix))] const SYS_A: u8 = 2;
      const SYS_B: u8 = SYS_A + 5;`);
    expect(file.rows).toEqual([
      ...["Op/Add=0", "Op/Mul=1", "Op/Div=2", "Op/Fork=9 Spawn", "Op/Wait=10", "Op/Exit=11"],
      ...["SYS_*/SYS_A=1", "SYS_*/SYS_B=(SYS_A + 5)"],
    ]);
    expect(fieldsOf(file)).toMatchObject({ Div: { [OTHERS]: "1" }, SYS_A: { [OTHERS]: "2" } });
    expect(fieldsOf(file).Exit).toEqual({});
  });

  test("serde's position is a field where it is not the ID", () => {
    const fields = (derived: string) => fieldsOf(read(`#[derive(${derived})] enum Op { Add, Nop = 9, Mul = 1 }`));
    expect(fields("serde::Serialize")).toEqual({ Add: {}, Nop: { position: "1" }, Mul: { position: "2" } });
    expect(fields("Serialize_repr")).toEqual({ Add: {}, Nop: {}, Mul: {} });
  });

  test("flags, wrapped numbers and enums in macros are tables, and other macros are named", () => {
    const file = read(`
      bitflags::bitflags! { pub struct Mode: u8 { const READ = 1; const RUN = Self::READ.bits() << 2; const _ = !0; } }
      pub struct Format(pub(crate) i32);
      impl Format { pub const R8: Self = Self(9); pub const RED: Format = Format::R8; pub const R16: Self = Self(70); }
      builder! { #[repr(u8)] pub enum Alert { Close => 0x00, Bad => 0x14 } }
      cfg_if! { if #[cfg(a)] { enum Os { Own = 1 } } else { enum Os { Own = 2 } } }
      named! { enum Word { Add = 1 => "add" } }
      opcodes! { Add = 1, Mul = 2 }`);
    expect(file.rows).toEqual([
      ...["Mode/READ=1", "Mode/RUN=4", "Format/R8=9 RED", "Format/R16=70"],
      ...["Alert/Close=0", "Alert/Bad=20", "Os/Own=1"],
    ]);
    expect(fieldsOf(file).Own).toEqual({ [OTHERS]: "2" });
    expect(file.unguarded()).toEqual([
      "Word: an enum in a macro's own syntax",
      "opcodes!: a macro, which is not expanded",
    ]);
  });

  test("a module has its own names, and functions and tests have no tables", () => {
    const file = read(`
      const BASE: isize = 10;
      mod near { use super::*; pub enum Op { Add = BASE } }
      mod far { use other::BASE; pub enum Op { Add = BASE  +1, Mul, Div = crate::BASE } }
      fn f<'a>(x: &'a str) { enum Local { A } let _ = ('}', r#"" enum No { A }"#); become gen { ??? } }
      #[cfg(test)] mod tests { enum Fake { A } }`);
    expect(file.rows).toEqual([
      ...["near::Op/Add=10", "far::Op/Add=(BASE + 1)", "far::Op/Mul=(BASE + 1 + 1)", "far::Op/Div=(crate::BASE)"],
    ]);
  });
});

describe("Python", () => {
  const read = (text: string) => readTables("ops.py", text);

  test("an enum's members are what Python takes for members", () => {
    const file = read(`from enum import IntEnum as _Int
class Base(_Int):
    def show(self):
        HIDDEN = f"{self["("]}"
class Op(Base):
    """A = 1"""
    _ignore_ = "step"
    step = 10
    __private = 3
    ADD = PLUS = step  # the first
    MUL: int = auto(); TIMES = MUL
    label = property(lambda self: 1)
    DIV = \\
  20
`);
    expect(file.rows).toEqual(["Op/ADD=10 PLUS", "Op/MUL=11 TIMES", "Op/DIV=20"]);
    expect(file.places()).toEqual([
      ["ADD = PLUS = step", "step"],
      ["MUL: int = auto()", "follows"],
      ["DIV = \\\n  20", "20"],
    ]);
  });

  test("what only running a class would tell is held by its text and its position", () => {
    expect(
      read(`class Status(IntEnum):
    def __new__(cls, code, phrase):
        own = int.__new__(cls, code)
        own._value_ = code
        return own
    OK = 200, "OK"
class Counted(Enum):
    def __new__(cls):
        own = object.__new__(cls)
        own._value_ = len(cls.__members__)
        return own
    RED = ()
    BLUE = ()
class Far(lib.BaseEnum):
    ONE = auto()
class Word(StrEnum):
    ADD = auto()
    MUL = 'times'
class Some(Enum):
    if NEW:
        ADD = auto()
    MUL = auto()
`).rows,
    ).toEqual([
      ...["Status/OK=200", "Counted/RED=(() #1)", "Counted/BLUE=(() #2)", "Far/ONE=(auto() #1)"],
      ...['Word/ADD=("add")', 'Word/MUL=("times")', "Some/ADD=1", "Some/MUL=(auto() #1 after 1)"],
    ]);
  });

  test("constants have their last value, and one in each branch", () => {
    const file = read(`OP_ADD, OP_MUL = range(1, 3)
OP_DIV = 7
OP_DIV = 3
if WINDOWS:
    OP_REM = 4
elif FAR:
    OP_REM = far.REM
else:
    OP_REM = 5
OP_NEG = OP_REM + 9
count = 0
class Color(object):
    Red = 0
    green: Final = 1
@dataclass
class Options:
    retries: int = 3
    wait: int = 3
Late = Enum("Late", names())
OP_NEW = next(ids)
`);
    expect(file.rows).toEqual([
      ...["OP_*/OP_ADD=1", "OP_*/OP_MUL=2", "OP_*/OP_DIV=3", "OP_*/OP_REM=4", "OP_*/OP_NEG=(OP_REM + 9)"],
      ...["Color/Red=0", "Color/green=1"],
    ]);
    expect(fieldsOf(file).OP_REM).toEqual({ [OTHERS]: "(far.REM), 5" });
    expect(file.unguarded()).toContain("Late: an enum whose members are worked out when it runs");
    expect(file.unguarded()).toContain("OP_NEW: a constant that a call gives");
  });
});

describe("Go", () => {
  const read = (text: string) => readTables("ops.go", `package ops\n${text}`);

  test("a type's constants are its table, wherever they stand", () => {
    const file = read(`const (
        Add Op = iota + 1 // the first
        _
        Mul
        Times = Mul
      )
      func f() { const Local Op = 7; s := \`}\` }
      const Div = Op(010)
      type ( Op byte; Color string )
      const Red Color = "red"
      const greeting, ratio = "hello", 1.5`);
    expect(file.rows).toEqual(["Op/Add=1", "Op/Mul=3 Times", "Op/Div=8", 'Color/Red=("red")']);
    expect(file.places().slice(1, 3)).toEqual([
      ["Mul", "follows"],
      ["const Div = Op(010)", "Op(010)"],
    ]);
    expect(fieldsOf(file).Add).toEqual({ type: "uint8" });
  });

  test("what one iota counts is one table, and an unknown value is held with its count", () => {
    expect(read("const (\nadd = iota\n\nmul\n)\nconst (\nA Op = far.Base + iota\nB\nC = ^Op(0)\n)").rows).toEqual([
      ...["*/add=0", "*/mul=1", "Op/A=(far.Base + 0)", "Op/B=(far.Base + 1)", "Op/C=(^Op(0))"],
    ]);
  });
});

describe("TypeScript", () => {
  const read = (text: string, path = "ops.ts") => readTables(path, text);

  test("declarations of one enum are one table, named with its namespaces", () => {
    const file = read(`export namespace gpu.ir {
      export const enum Op { Add = 1, "mul-hi", 'div' = Op["mul-hi"] * 2, }
      export const enum Op { Rem = div + 1, Plus = Op.Add }
    }
    enum Word { Add = 'add' }
    declare enum Far { A, B }`);
    expect(file.rows).toEqual([
      ...["gpu.ir.Op/Add=1 Plus", "gpu.ir.Op/mul-hi=2", "gpu.ir.Op/div=4", "gpu.ir.Op/Rem=5"],
      ...['Word/Add=("add")', "Far/A=(its first value)", "Far/B=(its first value + 1)"],
    ]);
    expect(file.places()[1]).toEqual(['"mul-hi"', "follows"]);
  });

  test("an object of numbers is a table if it cannot change", () => {
    const file = read(`export const OP_ADD = 1
      export const OP_MUL: number = 2;
      const Space = { Local: 0, "far-off": OP_MUL, Inner: { A: 7 } } as const satisfies Record<string, unknown>
      const Frozen = Object.freeze({ A: 1 })
      const loose = { A: 1 }
      const mixed = { port: 80, host: "x" } as const`);
    expect(file.rows).toEqual([
      ...["OP_*/OP_ADD=1", "OP_*/OP_MUL=2", "Space/Local=0", "Space/far-off=2", "Space.Inner/A=7", "Frozen/A=1"],
    ]);
    expect(file.places()[1]).toEqual(["export const OP_MUL: number = 2;", "2"]);
    expect(file.unguarded()).toEqual([
      "A: in an object that is not `as const`",
      "port: in an object that holds more than numbers",
    ]);
  });

  test("templates, regular expressions, JSX and unknown syntax hide nothing", () => {
    const code = [
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the text of a file
      "const a = `enum No { A } ${[1].map((n) => `}${n}`)}`, b = /[/'{]\\//g, c = a.length / 2 / (1)",
      "function f() { enum Local { A }; x |> match (%) { when 1: 2 } }",
      "const view = () => <p>It's {a ? '(' : 1} :) http://x</p>",
      "type T = Array<1>",
      "enum Op { Add }",
    ];
    expect(read(code.join("\n"), "view.tsx").rows).toEqual(["Op/Add=0"]);
  });
});

const SOUND = {
  "a.rs": '#[repr(u8)]\nenum Op { Add = 1 << 1, #[cfg(x)] Mul(u8), Div = B as u8 }\nconst B: u32 = 9; // "b"\n',
  "a.py": 'class Op(Flag):\n    """Ops"""\n    ADD = auto()\n    MUL = (ADD << 2)\nA, B = 1, 2\nE = Enum("E", ["X"])\n',
  "a.go": "package a\ntype Op uint8\nconst (\n\tAdd Op = 1 << iota /* a */\n\tMul\n\tDiv = ^Op('a')\n)\n",
  "a.ts": "namespace n { enum Op { Add = 1 << 1, 'mul' } }\nexport const O = { A: `a`, B: /b/, C: 2 } as const;\n",
};

test.each([
  ["a.rs", "enum Op {\n  Add,\n  Mul,", "1: this { is never closed"],
  ["a.rs", "enum Op { Add }\nconst A: u8 = 1", "2: the file ends in the middle of this item"],
  ["a.rs", "enum Op { Add }\n/* /* */", "2: this /* is never closed"],
  ["a.rs", "enum Op { Add = 1 Mul = 2 }", "1: in the table Op, `Add = 1 Mul = 2` is not a variant"],
  ["a.rs", "mod a {".repeat(99) + "}".repeat(99), "the limit of 32"],
  ["a.py", "class Op(Enum):\n  A = 1\n  B =", "3: this assignment has no value"],
  ["a.py", "A = 1\nB = 2\nclass Op(Enum):", "3: this block has no body"],
  ["a.py", "class Op(Enum):\n  A = 1\n    B = 2", "2: this statement is cut short"],
  ["a.py", 'A = 1\n"""B = 2', '2: this """ is never closed'],
  ["a.go", "const (\nA, B = 1\n)", "2: this constant lacks a name or a value"],
  ["a.go", "const A = 1)", "1: this ) closes nothing"],
  ["a.ts", "enum A { X }\nenum Op", "2: this enum has no body"],
  ["a.ts", "enum Op { Add = 1 Mul }", "1: in the table Op, `Add = 1 Mul` is not a member"],
])("a malformed file is refused: %s %j", (path, text, fault) => {
  expect(readTables(path, text).faults).toEqual([expect.stringContaining(fault)]);
});

test("a string of millions of escapes is read or refused, and overflows no stack", () => {
  const { faults, rows } = readTables("a.ts", `enum Op { Add }\nconst a = "${"\\n".repeat(8e6)}"`);
  expect([...faults, ...rows]).toEqual([expect.stringMatching(/too long to read|Op.Add=0/)]);
});

test("a value that is too deep, too large or circular is held by its text", () => {
  const chain = Array.from({ length: 3000 }, (_, n) => `const C${n}: u64 = C${n + 1} as u64 + 1;`).join("\n\n");
  const files = [
    ["a.rs", `enum E { A = C0 as isize }\n${chain}`],
    ["a.go", "const A Op = B + 1\nconst B Op = A + 1"],
    ["a.py", "class E(Enum):\n  A = 9 ** 9 ** 9 ** 9"],
    ["a.ts", `enum E { A = ${"(".repeat(500)}1${")".repeat(500)} }`],
  ];
  for (const [path, text] of files) expect(readTables(path, text).rows[0]).toMatch(/^\w+\/A=\(/);
});

test.each(Object.entries(SOUND))("a damaged %s is read or refused, and every place lies in it", (path, sound) => {
  const scraps = [..."(){}[]\"'`,;:=#\\\n /*<!-_0", "", " as ", "enum ", "const ", "class ", "auto()", "é"];
  const edits = fc.array(fc.tuple(fc.nat(sound.length), fc.nat(4), fc.constantFrom(...scraps)), { maxLength: 3 });
  const property = fc.property(edits, (all) => {
    const text = all.reduce((old, [at, length, put]) => old.slice(0, at) + put + old.slice(at + length), sound);
    const { ledger, faults, places } = readTables(path, text);
    if (!ledger) expect(faults).toHaveLength(1);
    else for (const [own] of places()) expect(own).toMatch(/^\S(.*\S)?$/s);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

test.each([
  [
    "a.py",
    'BY_ID = {0x1: ("a", int), 2: B}\nids = frozendict({"a": 1, "b": -2})\nTEXT = {"a": "1", "b": "2"}',
    "BY_ID ids",
  ],
  ["a.py", "wire_a = as_byte(E.A)\nop_b = 2\nlog = getLogger(__name__)", "wire_a op_b"],
  ["a.py", "class Ping(Frame):\n  type = 0x06\n  name = 'ping'\n  def size(self): return 8", "Ping.type"],
  ["a.py", "def_op('POP', 1)\n@opcode(2)\nclass Push: pass\n__all__ = ['a', 'b']", "def_op @opcode"],
  [
    "a.py",
    "OPS = codes('NOP', 'ADD')\nclass S(Structure):\n  _fields_ = [('a', c_int), ('b', c_int)]",
    "OPS S._fields_",
  ],
  ["a.ts", "export type Pop = 1;\nconst names = { 1: 'a' };\nconst ops = ['nop', 'add'] as const;", "Pop names ops"],
  ["a.ts", "class Ping { readonly id = 6; size(): number { return 8; } }\nconst f = () => 1;", "Ping.id"],
  ["a.rs", "ops! { 0x10 ADD add [dst: Reg] }\nnames! { Add, Sub }\nderive_for!(Op);", "ops! names!"],
  ["a.rs", 'const IDS: [(&str, u8); 1] = [("a", 1)];\nconst NAME: &str = "a";', "IDS"],
  ["a.rs", 'struct Wire { #[prost(int32, tag = "1")] a: i32 } struct Own { a: [u8; 4] }', "Wire"],
  ["a.go", "func (m *start) id() (uint16, uint16) { return 10, 11 }\nfunc size(n int) int { return n + 1 }", "id"],
  ["a.rs", "impl E { fn code(self) -> i8 { match self { E::A => -1, E::B(_) => 2 } } }", "E::code"],
  ["a.rs", "fn of(n: u8) -> Option<E> { match n { 1 => Some(E::A), 2 => Some(E::B), _ => None } }", "of"],
  ["a.rs", "#[repr(C, packed)] pub struct Wire { a: u32, b: u16 } struct Own { a: u32 }", "Wire"],
  ["a.rs", "fn count(n: Option<u8>) -> u8 { match n { Some(_) => 1, None => 0 } }", ""],
])("a mapping between names and numbers is listed: %s %j", (path, text, names) => {
  const tables = { "a.py": "class E(Enum):\n  A = 1", "a.go": "package p\ntype E int\nconst A E = 1" };
  const table = tables[path] ?? "enum E { A }";
  const listed = readTables(path, `${table}\n${text}\n`).unguarded();
  expect(listed.map((line) => line.split(": ")[0]).join(" ")).toBe(names);
});

test("a Rust variant has the ID under which its attribute stores it", () => {
  const variants = ["#[codec(index = 5)] A", '#[prost(int32, tag = "0x10")] B(i32)', "#[br(magic(7u8))] C", "D"];
  const file = readTables("a.rs", `#[derive(Encode)] enum E { ${variants.join(", ")} }`);
  expect(file.rows).toEqual(["E/A=5", "E/B=16", "E/C=7", "E/D=3"]);
  expect(file.places().map(([, id]) => id)).toEqual(["5", "0x10", "7", "follows"]);
});

test("any other number in a Rust variant's attributes is pinned, but not one in a message or a condition", () => {
  const text = '#[repr(u8)] enum E { #[n(4)] #[http(status = 404)] A, #[error("bad (1)")] #[cfg(width = "64")] B }';
  expect(readTables("a.rs", text).ledger.rows).toEqual([
    expect.objectContaining({ abiId: "0", fields: { repr: "u8", n: "4", status: "404" } }),
    expect.objectContaining({ abiId: "1", fields: { repr: "u8" } }),
  ]);
});

test.each([
  ["#[derive(Deserialize)] enum E { A, @ B, C }", "#[serde(skip)]"],
  ["#[derive(BorshSerialize)] @ enum E { A = 4, B = 7 }", "#[borsh(use_discriminant = false)]"],
])("what changes the numbers that a library stores is pinned: %s", (text, attribute) => {
  const [plain, marked] = ["", attribute].map(
    (own) => readTables("a.rs", text.replace("@", own)).ledger.rows[1].fields,
  );
  expect(marked).not.toEqual(plain);
});

test("in Python one byte is a code, and a longer string is none", () => {
  const { rows } = readTables("a.py", `MARK = b'('\nSTOP = b"."\nPROTO = b'\\x80'\nTRUE = b'I01'\nNAME = 'a'\n`);
  expect(rows).toEqual(["*/MARK=40", "*/STOP=46", "*/PROTO=128"]);
});

test("in Go, a number in a field's tag or in a variable is guarded or listed", () => {
  const { rows, unguarded } = readTables(
    "a.go",
    [
      "package p",
      "type Msg struct {",
      '\tName string `protobuf:"bytes,1,opt,name=name" json:"name"`',
      '\tKey int `cbor:"-2,keyasint"`',
      '\tSalt int `asn1:"explicit,tag:3"`',
      '\tAge int `json:"age" validate:"max=9"`',
      "}",
      'var (\n\tErrBusy = register("busy", 16)\n\terrGone = errors.New("gone")\n)',
    ].join("\n"),
  );
  expect(rows).toEqual(["Msg/Name=1", "Msg/Key=-2"]);
  expect(unguarded()).toEqual(["Salt: a field with a number in its tag", "ErrBusy: numbers that are not read as IDs"]);
});
