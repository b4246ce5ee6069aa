import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lacks } from "../../support/sandbox.js";
import { readTables } from "../../support/table-files.js";
import { hasProgram } from "../../support/tools.js";

const read = (text: string, keys = {}) => readTables("a.xml", text, keys);
const registry = (enums: string, extensions = "") =>
  read(`<registry>${enums}<extensions>${extensions}</extensions></registry>`);
const extension = (name: string, number: number, enums: string, more = "") =>
  `<extension name="${name}" number="${number}" ${more}><require>${enums}</require></extension>`;

test("an element with a name and a number is a row of the table that holds it", () => {
  const { rows, places } = read(`<isa>
    <ops><op name="add" id='1'/><!-- <op name="old" id="2"/> --><op id=" 0x10 " name="a&amp;b"></op></ops>
    <unit name="fpu"><modes kind="round"><mode><name>up</name><code> 3 </code></mode></modes></unit>
  </isa>`);
  expect(rows).toEqual(["ops/add=1", "ops/a&b=16", "fpu.round/up=3"]);
  expect(places()).toEqual([
    [`<op name="add" id='1'/>`, "1"],
    ['<op id=" 0x10 " name="a&amp;b"></op>', "0x10"],
    ["<mode><name>up</name><code> 3 </code></mode>", "3"],
  ]);
});

test("the ID is told by its title, and other numbers are listed", () => {
  const { rows, unguarded } = read(
    '<ops><op cycles="4" size="2" opcode="7" id="add"/><op cycles="5" opcode="BASE + 1" id="mul"/><op id="nop"/></ops>',
  );
  expect(rows).toEqual(["ops/add=7", "ops/mul=(BASE+1)"]);
  expect(unguarded()).toEqual([
    expect.stringMatching(/^<ops><op cycles>: numbers that are not read as IDs/),
    "nop: has no ID",
    "mul: cannot be evaluated, so it is held by its text",
  ]);
  expect(read('<ops><op name="a" enc="4" size="1"/><op name="b" enc="5"/></ops>').rows).toEqual(["ops/a=4", "ops/b=5"]);
});

test("rows of two tags in one holder are two tables, and Wayland's opcodes are positions", () => {
  expect(read('<x><request name="a" opcode="0"/><event name="b" number="0"/></x>').rows).toEqual([
    "x.request/a=0",
    "x.event/b=0",
  ]);
  const { rows } = read(`<protocol name="p"><interface name="pad" version="2">
    <request name="destroy"/><event name="done"/><request name="get_count" since="2"><arg name="id"/></request>
    <enum name="error"><entry name="busy" value="0"/><entry name="90" value="1"/></enum></interface></protocol>`);
  expect(rows).toEqual([
    "pad.request/destroy=0",
    "pad.event/done=0",
    "pad.request/get_count=1",
    "pad.error/busy=0",
    "pad.error/90=1",
  ]);
});

test("the policy's keys overrule the guess", () => {
  const text = '<x><ops><op id="1" wire="9" name="a" short="A" was="z"/></ops><old><op id="2" name="b"/></old></x>';
  expect(read(text, { rows: "ops.op[]", id: "wire", name: "short", aliases: "was" }).rows).toEqual(["ops/A=9 z"]);
  expect(read(text, { rows: "old/op" }).rows).toEqual(["old/b=2"]);
  expect(read('<ops><op name="a"/><op name="b"/></ops>', { rows: "op" }).rows).toEqual(["ops/a=0", "ops/b=1"]);
});

test("Khronos's values are computed, and a name that several extensions define is one row", () => {
  const shared = '<enum extends="Result" extnumber="3" offset="1" dir="-" name="LOST"/>';
  const { rows, places, unguarded } = registry(
    '<enums name="Flags"><enum bitpos="40" name="WIDE"/><enum name="BROAD" alias="WIDE"/></enums>',
    extension(
      "one",
      2,
      `<enum value="4" name="ONE_SPEC_VERSION"/><enum extends="Result" offset="5" name="LATE"/>${shared}`,
    ) +
      extension("two", 3, `${shared}<enum extends="Flags" name="WIDE_EXT" alias="BROAD"/><enum name="WIDE"/>`) +
      extension("spare", 4, '<enum extends="Flags" bitpos="2" name="SOON"/>', 'supported="disabled"'),
  );
  expect(rows).toEqual([
    "Flags/WIDE=1099511627776 BROAD WIDE_EXT",
    "extensions/one=2",
    "Result/LATE=1000001005",
    "Result/LOST=-1000002001",
    "extensions/two=3",
  ]);
  // A merge must not write an ID where a bit or an offset stands.
  expect(places().map(([, id]) => id)).toEqual(["implied", "2", "implied", "implied", "3"]);
  expect(unguarded()).toEqual([
    "ONE_SPEC_VERSION: an extension's version",
    "spare: in a disabled extension",
    "SOON: in a disabled extension",
  ]);
});

test("an alias may take up a value that a disabled extension keeps", () => {
  const kept = extension("spare", 4, '<enum extends="F" bitpos="2" name="F_RESERVED_2_BIT"/>', 'supported="disabled"');
  const enums = '<enums name="F"><enum name="A" alias="F_RESERVED_2_BIT"/><enum name="B" alias="ELSEWHERE"/></enums>';
  expect(registry(enums, kept).rows).toEqual(["F/A=4", "F/B=(ELSEWHERE)"]);
});

test("a name has two values rightly only for two APIs", () => {
  const twice = (api: string) =>
    registry(`<enums name="E"><enum value="1" api="gl" name="A"/><enum value="2" api="${api}" name="A"/></enums>`);
  expect(twice("gles").ledger.rows).toMatchObject([{ abiId: "1", fields: { "ID in other builds": "2" } }]);
  expect(twice("gl").rows).toEqual(["E/A=1", "E/A=2"]);
});

test("an alias with a value of its own stays a row if that differs, or if it leads in a circle", () => {
  const enums = [
    ["A", 1, "B"],
    ["B", 1, "A"],
    ["C", 2, "D"],
    ["E", 3, "D"],
  ].map(([name, value, alias]) => `<enum name="${name}" value="${value}" alias="${alias}"/>`);
  const { rows } = registry(`<enums namespace="GL">${enums.join("")}<enum name="D" value="3"/></enums>`);
  expect(rows).toEqual(["GL/A=1", "GL/B=1", "GL/C=2", "GL/D=3 E"]);
});

test("each constant is a table by itself, and one that is no whole number is held", () => {
  const { rows } = registry(
    '<enums name="API Constants"><enum value="8" name="A"/><enum value="0.50F" name="B"/><enum value="&quot;x&quot;" name="C"/><enum name="D" alias="C"/><enum value="(~0U-1)" name="E"/></enums>',
  );
  expect(rows).toEqual(["A/A=8", "B/B=(0.5f)", "E/E=4294967294"]);
});

test("SPIR-V's tools are named by their vendors", () => {
  const text =
    '<r><ids><id value="0" vendor="A" tool="cc"/><id value="1" vendor="B"/><id value="2" vendor="B"/></ids></r>';
  expect(read(text).rows).toEqual(["ids/A cc=0", "ids/B=1", "ids/B (2)=2"]);
});

test.each([
  ['<a>\n<b name="x" id="1"/>', /^1: .*<a> is never closed; the file may be truncated/],
  ['<a>\n<b name="x" id="1', /^2: .*truncated/],
  ["<a>\n<!-- x", /^2: .*truncated/],
  ["<a>\n<b></c></a>", /^2: invalid XML: expected <\/b>/],
  ['<a>\n<b name="x" id=1/></a>', /^2: .*in quotes/],
  ['<a>\n<b name="x" id="1" id="2"/></a>', /^2: .*gives its ID more than once/],
  ["<a>".repeat(5000), /nests deeper/],
  [`<a>${'<b c=""/>'.repeat(500_001)}</a>`, /limit of 1,000,000 values/],
])("broken XML is refused: %#", (text, message) => {
  expect(read(text).faults).toEqual([expect.stringMatching(message)]);
});

const space = fc.constantFrom("", " ", "\n  ", "<!-- <op name='no' id='0'/> -->", "<?note a > b?>");
const part = fc.constantFrom("a", "é", "&lt;", "&#65;", "&#x1F600;", "&own;", ">", "/", "=");
const op = fc.tuple(fc.array(part, { maxLength: 3 }), fc.nat(), fc.nat(3), space);
const documents = fc.array(fc.array(op, { minLength: 1 }), { minLength: 1, maxLength: 3 }).map((groups) => {
  const opText = ([parts, id, form, gap], n: number) => {
    const name = `x${parts.join("")}${n}`;
    const forms = [
      `<op name="${name}" id="${id}"/>`,
      `<op\n id = '0x${id.toString(16)}' note='"' name='${name}' >text</op >`,
      `<op><id>${gap}${id}${gap}</id><name>${name}</name></op>`,
      `<op id="${id}"><name><![CDATA[<${name}]]></name></op>`,
    ];
    return gap + forms[form];
  };
  const body = groups.map((ops, n) => `<set name="s${n}">${ops.map(opText).join("")}</set>`).join("\n");
  return `<?xml version="1.0"?>\n<!DOCTYPE r [<!-- it's --><!ENTITY own "mine"><!ELEMENT r ANY>]>\n<r>${body}</r>\n`;
});

const ETREE = `
import json, sys, xml.etree.ElementTree as tree
get = lambda op, key: (op.get(key) or op.findtext(key)).strip()
rows = lambda root: [f"{s.get('name')}/{get(op, 'name')}={int(get(op, 'id'), 0)}" for s in root for op in s]
print(json.dumps([rows(tree.fromstring(text)) for text in json.load(sys.stdin)]))`;

test.skipIf(lacks(hasProgram("python3")))("random files are read as Python's xml.etree reads them", () => {
  const texts = fc.sample(documents, { seed: 24, numRuns: 300 });
  const expected = execFileSync("python3", ["-X", "utf8", "-c", ETREE], { input: JSON.stringify(texts) });
  expect(texts.map((text) => read(text).rows)).toEqual(JSON.parse(expected.toString()));
});

test("a file that is cut short is refused, and a damaged one gives rows or a fault", () => {
  const damage = fc.constantFrom("", "<", ">", '"', "'", "&", "&#x;", "<!", "]]>", "</op>", "\n", "<enum>");
  const property = fc.property(documents, fc.nat(), fc.nat(9), damage, (text, offset, length, inserted) => {
    const at = offset % (text.length - 1);
    expect(read(text.slice(0, at)).faults).toHaveLength(1);
    const { rows, faults } = read(text.slice(0, at) + inserted + text.slice(at + length));
    expect(rows.length + faults.length).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 24, numRuns: 1000 });
});

test("named elements with no numbers are listed once for their kind", () => {
  const { unguarded } = read('<all><packet id="1" name="P"><part name="a"/><part name="b"/></packet></all>');
  expect(unguarded()).toEqual([expect.stringMatching(/^<packet><part>: names with no numbers/)]);
});
