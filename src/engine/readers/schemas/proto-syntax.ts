import type { SourceFile } from "../includes.js";
import type { RowPlace, Span } from "../layout.js";
import { Memory } from "../memory.js";
import { parseId } from "../numbers.js";
import type { Item } from "../reading.js";
import { type Cursor, isString, statementsOf } from "./tokens.js";
import { qualify, type Schema } from "./types.js";

type Options = Map<string, string>;

/** A file, a message, an enum, a `oneof` or an `extend`. */
export interface Block {
  keyword: string;
  /** Of a message or an enum, with those around it and no package. Of the others, as it is written. */
  name: string;
  /** The message in which its members' types are looked up. */
  scope: string;
  /** Shared by the blocks of one top-level statement, which outlasts a version of its file. */
  home: { blocks: Block[]; file?: ProtoFile };
  parent?: Block;
  /** Of its opening brace. */
  brace: Span;
  options: Options;
  members: Member[];
  /** What `reserved` and `extensions` set aside. */
  ranges: Omit<Item, "table">[];
}

/** A field, or an enum's value. */
export interface Member {
  name: string;
  id: bigint;
  label?: string;
  /** Of a map, that of its values. */
  type: string;
  key?: string;
  isGroup?: boolean;
  options: Options;
  block: Block;
  place: RowPlace;
  nameSpan: Span;
}

export interface ProtoFile extends Schema<Block> {
  /** `proto2`, `proto3` or an edition. */
  syntax: string;
  package: string;
  options: Options;
  blocks: Block[];
}

/** A top-level statement is parsed as if it were a file by itself. */
type Statement = Pick<ProtoFile, "imports" | "blocks"> &
  Partial<Pick<ProtoFile, "syntax" | "package">> & { root: Block };

export function parseProto(source: SourceFile, memory = new Memory()): ProtoFile {
  const file: ProtoFile = {
    syntax: "proto2",
    package: "",
    options: new Map(),
    imports: [],
    types: new Map(),
    blocks: [],
  };
  for (const { root, imports, blocks, ...header } of statementsOf(source, topStatement, memory)) {
    Object.assign(file, header);
    file.imports.push(...imports);
    for (const [name, value] of root.options) file.options.set(name, value);
    for (const block of blocks) file.blocks.push(block);
    root.home.file = file;
  }
  for (const block of file.blocks.filter(({ keyword }) => keyword === "message" || keyword === "enum"))
    file.types.set(qualify(file.package, block.name), block);
  return file;
}

function topStatement(cursor: Cursor): Statement {
  const home = { blocks: [] };
  const root: Block = {
    keyword: "file",
    name: "",
    scope: "",
    home,
    brace: cursor.spanFrom(cursor.start),
    options: new Map(),
    members: [],
    ranges: [],
  };
  const found: Statement = { root, imports: [], blocks: home.blocks };
  if (cursor.take("syntax", "edition")) {
    cursor.expect("=");
    found.syntax = constant(cursor);
  } else if (cursor.take("import")) {
    cursor.take("public", "weak", "option");
    found.imports.push(constant(cursor));
  } else if (cursor.take("package")) found.package = cursor.dottedName();
  else if (cursor.take("service")) while (cursor.skip()[0] !== "{");
  else statement(cursor, root);
  return cursor.peek() ? cursor.ended(found) : found;
}

export const fileOf = ({ home }: Block): ProtoFile => home.file as ProtoFile;

function statement(cursor: Cursor, block: Block): void {
  const holdsTypes = block.keyword === "file" || block.keyword === "message";
  if (holdsTypes && /^(message|enum)$/.test(cursor.peek(1)) && cursor.peek(3) === "{") cursor.take("export", "local");
  const keyword = holdsTypes && cursor.take("message", "enum", "oneof", "extend");
  if (keyword) body(cursor, keyword, cursor.dottedName(), block);
  else if (cursor.take(";")) return;
  else if (cursor.take("option")) option(cursor, block.options);
  else if (block.keyword === "file") cursor.fail("a declaration");
  else if (cursor.peek() === "reserved" || (holdsTypes && cursor.peek() === "extensions")) ranges(cursor, block);
  else member(cursor, block);
}

function body(cursor: Cursor, keyword: string, written: string, parent: Block): void {
  const isType = keyword === "message" || keyword === "enum";
  const name = isType ? qualify(parent.scope, written) : written;
  const [scope, members] = [isType ? name : parent.scope, keyword === "oneof" ? parent.members : []];
  const { start } = cursor;
  cursor.expect("{");
  const [home, brace] = [parent.home, cursor.spanFrom(start)];
  const block: Block = { keyword, name, scope, home, parent, brace, options: new Map(), members, ranges: [] };
  if (keyword !== "oneof") parent.home.blocks.push(block);
  cursor.until("}", () => statement(cursor, block));
}

function member(cursor: Cursor, block: Block): void {
  const { start } = cursor;
  const typed = block.keyword === "enum" ? { type: "" } : fieldType(cursor);
  const [nameAt, name] = [cursor.start, cursor.word()];
  const nameSpan = cursor.spanFrom(nameAt);
  cursor.expect("=");
  const [idAt, id] = [cursor.start, integer(cursor)];
  const written = { kind: "written", span: cursor.spanFrom(idAt) } as const;
  const options = optionList(cursor);
  const isGroup = typed.type === "group";
  if (isGroup) body(cursor, "message", name, block);
  else cursor.expect(";");
  const place = { span: cursor.spanFrom(start), id: written };
  const group = isGroup && { isGroup, name: name.toLowerCase(), type: name };
  block.members.push({ name, id, options, block, place, nameSpan, ...typed, ...group });
}

function fieldType(cursor: Cursor): Pick<Member, "label" | "type" | "key"> {
  const label = cursor.take("optional", "required", "repeated");
  const type = cursor.dottedName();
  if (type !== "map" || !cursor.take("<")) return { label, type };
  const [key, values = cursor.fail("a map's two types")] = cursor.until(">", () => cursor.dottedName(), ",");
  return { label: "repeated", key, type: values };
}

function ranges(cursor: Cursor, block: Block): void {
  const [start, keyword] = [cursor.start, cursor.next()];
  const read = (): Pick<Item, "heldAs" | "reserves"> => {
    if (!/^[-\d]/.test(cursor.peek())) return { heldAs: `"${constant(cursor)}"` };
    const [first, max] = [Number(integer(cursor)), 2 ** (block.keyword === "enum" ? 31 : 29) - 1];
    const last = cursor.take("to") ? (cursor.take("max") ? max : Number(integer(cursor))) : first;
    const text = first === last ? `${first}` : `${first} to ${last === max ? "max" : last}`;
    return keyword === "reserved" ? { heldAs: text, reserves: [first, last] } : { heldAs: text };
  };
  const [firstAt, found] = [cursor.start, [read()]];
  const only = cursor.spanFrom(firstAt);
  while (cursor.take(",")) found.push(read());
  optionList(cursor);
  cursor.expect(";");
  const id: RowPlace["id"] = found.length > 1 ? { kind: "implied" } : { kind: "written", span: only };
  const place = { span: cursor.spanFrom(start), id };
  for (const range of found) {
    const name = `${keyword} ${range.heldAs}`;
    block.ranges.push({ ...range, name, heldAs: keyword === "reserved" ? range.heldAs : name, isRetired: true, place });
  }
}

function optionList(cursor: Cursor): Options {
  const options: Options = new Map();
  if (cursor.take("[")) cursor.until("]", () => option(cursor, options), ",");
  return options;
}

function option(cursor: Cursor, options: Options): void {
  let name = "";
  while (!cursor.take("=")) name += /^[(.]$/.test(cursor.peek()) ? cursor.skip() : cursor.word();
  if (cursor.peek() !== "{") options.set(name, constant(cursor));
  // `features = { enum_type: OPEN }` is `features.enum_type = OPEN`.
  else
    for (const [, key, value = ""] of cursor.skip().matchAll(/\b(\w+) : (\w+)/g)) options.set(`${name}.${key}`, value);
}

/** Of strings, which are joined when they stand side by side, this is the text that they mean. */
function constant(cursor: Cursor): string {
  if (!isString(cursor.peek())) return cursor.literal();
  let bytes = "";
  while (isString(cursor.peek())) bytes += bytesOf(cursor.next().slice(1, -1)).replace(ESCAPE, unescaped);
  const text = Buffer.from(bytes, "latin1").toString();
  return text.includes("\ufffd")
    ? bytes.replace(/[\x80-\xff]/g, (byte) => `\\${byte.charCodeAt(0).toString(8)}`)
    : text;
}

const ESCAPE = /\\(?:([0-7]{1,3})|[xX]([\da-fA-F]{1,2})|(?:u|U0000)([\da-fA-F]{4})|(.))/g;
const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

function unescaped(_all: string, octal?: string, hex?: string, unicode?: string, letter = ""): string {
  if (unicode) return bytesOf(String.fromCharCode(Number.parseInt(unicode, 16)));
  if (letter) return "\x07\b\f\n\r\t\v"["abfnrtv".indexOf(letter)] ?? letter;
  return String.fromCharCode(Number.parseInt(octal ?? hex ?? "", octal ? 8 : 16));
}

/** `010` is eight. */
export function parseInteger(text: string): bigint | undefined {
  const id = parseId(text.replace(/^(-?)0(?=\d)/, "$10o"));
  return id === undefined ? undefined : BigInt(id);
}

function integer(cursor: Cursor): bigint {
  const id = parseInteger((cursor.take("-") ?? "") + cursor.peek()) ?? cursor.fail("a whole number");
  cursor.next();
  return id;
}
