import { join } from "node:path";
import { parse as parseYaml } from "yaml";
import { projectRoot, type Sandbox } from "../../support/sandbox.js";
import { hasProgram, pinnedTool } from "../../support/tools.js";

export type Habit = "count" | "hex" | "tens" | "bits" | "shifts" | "negative" | "byte" | "ranges" | "implicit";

export interface Line {
  name: string;
  id: number;
  /** As the file writes it; empty where it is left out. */
  value: string;
  /** What else the row says, where its syntax has room for that. */
  detail: number;
  above?: string;
  beside?: string;
}

export interface Syntax {
  path: string;
  table?: object;
  habits: Habit[];
  comment?: (words: string) => string;
  separator?: string;
  row(line: Line, table: string): string;
  /** Each file's names are its own, so that many can be compiled at once. */
  file(rows: string, table: string, facts: { isByte: boolean; count?: number }): string;
  /** The language's own tool, and the arguments with which it reads the files. */
  tool?: string;
  args?(files: string[], folder: Sandbox): string[];
  parse?(text: string): unknown;
}

const slashes = (words: string) => `// ${words}`;
const hash = (words: string) => `# ${words}`;
const PLAIN: Habit[] = ["count", "tens", "bits", "negative", "ranges"];
const CODE: Habit[] = [...PLAIN, "hex", "shifts"];
const assigned = ({ name, value }: Line) => (value ? `${name} = ${value}` : name);
const onPath = (name: string) => (hasProgram(name) ? name : undefined);
const python = (code: string) => ({
  tool: onPath("python3"),
  args: (files: string[]) => [
    "-c",
    `import sys, csv, xml.dom.minidom as dom\nfor f in sys.argv[1:]: ${code}`,
    ...files,
  ],
});
const joined = (name: string, files: string[], folder: Sandbox) => {
  folder.write({ [name]: files.map(folder.read).join("\n") });
  return name;
};
const clang = {
  tool: onPath("clang-22"),
  args: (files: string[], folder: Sandbox) => ["-fsyntax-only", "-Werror", joined("all.cc", files, folder)],
};
const protoc = { tool: onPath("protoc"), args: (files: string[]) => ["-o", "all.pb", ...files] };
const flatc = { tool: onPath("flatc"), args: (files: string[]) => ["--schema", "-b", ...files] };
const data = { id: "id", name: "name", counters: ["count"] };
const counter = (count: number | undefined, write: (count: number) => string) => (count ? write(count) : "");

export const SYNTAXES: Record<string, Syntax> = {
  "our own ledger": {
    path: "abi-v1.toml",
    habits: ["count"],
    comment: hash,
    row: ({ name, id, detail }) =>
      `[[entry]]\nabi_id = "i${String(id).padStart(4, "0")}"\nstatus = "active"\ncatalog_id = "${name}"\noperation_key = "${name.toLowerCase()}"\nraw_rust_signature = { safe = true, arguments = [], result = "u${8 << detail}" }`,
    file: (rows) => `schema = 1\nintrinsic_abi = 1\n${rows}`,
    ...python('__import__("tomllib").load(open(f, "rb"))'),
  },
  JSON: {
    path: "t.json",
    table: { ...data, rows: "ops[]" },
    habits: PLAIN,
    separator: ",",
    row: ({ name, value, detail }) => `{"name": "${name}", "id": ${value}, "size": "s${detail}"}`,
    file: (rows, _, { count }) => `{\n${counter(count, (n) => `"count": ${n},\n`)}"ops": [\n${rows}]\n}\n`,
    parse: JSON.parse,
  },
  YAML: {
    path: "t.yaml",
    table: { ...data, rows: "ops[]" },
    habits: [...PLAIN, "hex"],
    comment: hash,
    row: ({ name, value, detail }) => `- name: ${name}\n  size: s${detail}\n  id: ${value}`,
    file: (rows, _, { count }) => `ops:\n${rows}${counter(count, (n) => `count: ${n}\n`)}`,
    parse: parseYaml,
  },
  TOML: {
    path: "t.toml",
    table: { ...data, rows: "op[]" },
    habits: [...PLAIN, "hex"],
    comment: hash,
    row: ({ name, value, detail }) => `[[op]]\nname = "${name}"\nid = ${value}\nsize = "s${detail}"`,
    file: (rows, _, { count }) => `${counter(count, (n) => `count = ${n}\n`)}${rows}`,
    ...python('__import__("tomllib").load(open(f, "rb"))'),
  },
  CSV: {
    path: "t.csv",
    table: { id: "id", name: "name" },
    habits: [...PLAIN, "hex"],
    row: ({ name, value, detail }) => `${value},${name},"s${detail}, or so"`,
    file: (rows) => `id,name,size\n${rows}`,
    ...python("assert {len(row) for row in csv.reader(open(f), strict=True)} == {3}, f"),
  },
  XML: {
    path: "t.xml",
    table: { rows: "ops.op[]", id: "id", name: "name" },
    habits: [...PLAIN, "hex"],
    comment: (words) => `<!-- ${words} -->`,
    row: ({ name, value, detail }) => `<op name="${name}" id="${value}" size="s${detail}"/>`,
    file: (rows) => `<ops>\n${rows}</ops>\n`,
    ...python("dom.parse(f)"),
  },
  "a pattern": {
    path: "t.txt",
    table: { row: String.raw`"(?<name>\w+)": (?<id>-?\w+)` },
    habits: [...PLAIN, "hex"],
    comment: hash,
    separator: ",",
    row: ({ name, value }) => `"${name}": ${value}`,
    file: (rows) => `{\n${rows}}\n`,
    ...python("eval(open(f).read())"),
  },
  "a C++ enum": {
    path: "t.h",
    habits: [...CODE, "byte", "implicit"],
    comment: slashes,
    separator: ",",
    row: (line) => assigned({ ...line, name: line.name + (line.detail > 1 ? " [[maybe_unused]]" : "") }),
    file: (rows, table, { isByte }) => `enum ${table}${isByte ? " : unsigned char" : ""} {\n${rows}};\n`,
    ...clang,
  },
  "C's macros": {
    path: "t.h",
    habits: CODE,
    comment: (words) => `/* ${words} */`,
    row: ({ name, value }) => `#define ${name} (${value})`,
    file: (rows) => rows,
    ...clang,
  },
  "a C struct": {
    path: "t.h",
    habits: ["implicit"],
    comment: slashes,
    row: ({ name, detail }) => `${["int", "long", "char*"][detail]} ${name};`,
    file: (rows, table) => `struct ${table} {\n${rows}};\n`,
    ...clang,
  },
  "a Protobuf enum": {
    path: "t.proto",
    habits: [...PLAIN, "hex"],
    comment: slashes,
    row: (line) => `${assigned(line)};`,
    file: (rows, table) => `syntax = "proto2";\nenum ${table} {\n${rows}}\n`,
    ...protoc,
  },
  "a Protobuf message": {
    path: "t.proto",
    habits: ["count", "tens", "ranges"],
    comment: slashes,
    row: (line) => `${["int32", "string", "bytes"][line.detail]} ${assigned(line)};`,
    file: (rows, table) => `syntax = "proto3";\nmessage ${table} {\n  reserved 900 to 910;\n${rows}}\n`,
    ...protoc,
  },
  "a FlatBuffers enum": {
    path: "t.fbs",
    habits: ["count", "tens", "bits", "hex", "byte", "implicit"],
    comment: slashes,
    separator: ",",
    row: assigned,
    file: (rows, table, { isByte }) => `enum ${table} : ${isByte ? "ubyte" : "int"} {\n${rows}}\n`,
    ...flatc,
  },
  "a FlatBuffers table": {
    path: "t.fbs",
    habits: ["count"],
    comment: slashes,
    row: ({ name, value, detail }) => `${name.toLowerCase()}: ${["int", "string", "long"][detail]} (id: ${value});`,
    file: (rows, table) => `table ${table} {\n  first: int (id: 0);\n${rows}}\n`,
    ...flatc,
  },
  TableGen: {
    path: "t.td",
    habits: [...PLAIN, "hex"],
    comment: slashes,
    row: ({ name, value }, table) => `def ${name} : ${table}<${value}>;`,
    file: (rows, table) => `class ${table}<int opcode> { int Opcode = opcode; }\n\n${rows}`,
    tool: (await pinnedTool("llvm-tblgen"))?.path,
    args: (files, folder) => [joined("all.td", files, folder)],
  },
  Rust: {
    path: "t.rs",
    habits: [...CODE, "byte", "implicit"],
    comment: slashes,
    separator: ",",
    row: assigned,
    file: (rows, table, { isByte }) => `#[repr(${isByte ? "u8" : "i32"})]\npub enum ${table} {\n${rows}}\n`,
    tool: (await pinnedTool("rustc"))?.path,
    args: (files, folder) => ["--crate-type=lib", "--emit=metadata", "-Awarnings", joined("all.rs", files, folder)],
  },
  Python: {
    path: "t.py",
    habits: CODE,
    comment: hash,
    row: assigned,
    file: (rows, table) => `import enum\n\n@enum.unique\nclass ${table}(enum.IntEnum):\n${rows}`,
    ...python("exec(open(f).read(), {})"),
  },
  Go: {
    path: "t.go",
    habits: [...CODE, "byte"],
    comment: slashes,
    row: ({ name, value }, table) => `${name} ${table} = ${value}`,
    file: (rows, table, { isByte }) => `package p\n\ntype ${table} ${isByte ? "uint8" : "int"}\n\nconst (\n${rows})\n`,
    tool: onPath("go"),
    args: (files) => ["tool", "compile", "-p", "p", ...files],
  },
  TypeScript: {
    path: "t.ts",
    habits: [...CODE, "implicit"],
    comment: slashes,
    separator: ",",
    row: assigned,
    file: (rows, table) => `export enum ${table} {\n${rows}}\n`,
    tool: process.execPath,
    args: (files, folder) => [
      join(projectRoot, "node_modules/typescript/bin/tsc"),
      "--noEmit",
      "--lib",
      "es5",
      joined("all.ts", files, folder),
    ],
  },
};
