import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import { Memory } from "../memory.js";
import { type Cursor, isString, statementsOf } from "./tokens.js";
import { qualify, type Schema } from "./types.js";

/** Its text and its span lie inside any quotes. */
export interface Literal {
  text: string;
  span: Span;
}

type Attributes = ReadonlyMap<string, Literal | undefined>;

/** `name: Type = value (attributes)`, be it a field, an enum's value or a union's member. */
export interface Member {
  name: string;
  type?: string;
  value?: Literal;
  attributes: Attributes;
  span: Span;
}

export interface Declaration {
  keyword: string;
  name: string;
  namespace: string;
  /** That of an enum or a union. */
  underlying?: string;
  attributes: Attributes;
  members: Member[];
}

export interface FlatBuffersFile extends Schema<Declaration> {
  declarations: Declaration[];
  /** By keyword. */
  settings: Map<string, Literal>;
}

const SETTINGS = ["attribute", "native_include", "root_type", "file_identifier", "file_extension"];

/** What a top-level statement says, as far as it matters. */
interface Statement {
  namespace?: string;
  include?: string;
  setting?: [keyword: string, value: Literal];
  declared?: Declaration;
}

export function parseFlatBuffers(source: SourceFile, memory = new Memory()): FlatBuffersFile {
  const file: FlatBuffersFile = { types: new Map(), imports: [], declarations: [], settings: new Map() };
  let namespace = "";
  const parse = (cursor: Cursor): Statement => statement(cursor, namespace);
  for (const { include, setting, declared, namespace: next } of statementsOf(source, parse, memory, () => namespace)) {
    namespace = next ?? namespace;
    if (include !== undefined) file.imports.push(include);
    if (setting) file.settings.set(...setting);
    if (declared) file.declarations.push(declared);
  }
  for (const declared of file.declarations) file.types.set(qualify(declared.namespace, declared.name), declared);
  return file;
}

function statement(cursor: Cursor, namespace: string): Statement {
  if (cursor.take("namespace")) return cursor.ended({ namespace: cursor.peek() === ";" ? "" : cursor.dottedName() });
  if (cursor.take("include")) return cursor.ended({ include: literal(cursor).text });
  const keyword = cursor.take(...SETTINGS);
  if (keyword) return cursor.ended<Statement>({ setting: [keyword, literal(cursor)] });
  // A schema may end with data, as JSON.
  if (cursor.take("rpc_service") || cursor.peek() === "{") while (cursor.skip()[0] !== "{");
  else if (!cursor.take(";")) return { declared: declaration(cursor, namespace) };
  return {};
}

function declaration(cursor: Cursor, namespace: string): Declaration {
  const keyword = cursor.take("table", "struct", "enum", "union") ?? cursor.fail("a declaration");
  const name = cursor.word();
  const underlying = cursor.take(":") && cursor.word();
  const attributes = attributeList(cursor);
  const hasFields = keyword === "table" || keyword === "struct";
  cursor.expect("{");
  const members = cursor.until("}", () => member(cursor, hasFields), hasFields ? undefined : ",");
  return { keyword, name, namespace, underlying, attributes, members };
}

function member(cursor: Cursor, isField: boolean): Member {
  const [start, name] = [cursor.start, cursor.dottedName()];
  const type = cursor.take(":") ? typeName(cursor) : isField ? cursor.fail("`:`") : undefined;
  const value = cursor.take("=") ? literal(cursor) : undefined;
  const attributes = attributeList(cursor);
  if (isField) cursor.expect(";");
  return { name, type, value, attributes, span: cursor.spanFrom(start) };
}

/** `a.B`, `[a.B]` or `[int:4]`. */
function typeName(cursor: Cursor): string {
  if (!cursor.take("[")) return cursor.dottedName();
  const element = cursor.dottedName() + (cursor.take(":") ? `:${cursor.literal()}` : "");
  cursor.expect("]");
  return `[${element}]`;
}

function attributeList(cursor: Cursor): Attributes {
  const read = () => [literal(cursor).text, cursor.take(":") ? literal(cursor) : undefined] as const;
  return new Map(cursor.take("(") ? cursor.until(")", read, ",") : []);
}

function literal(cursor: Cursor): Literal {
  const { start } = cursor;
  // A default may be `[]`, or a conversion such as `rad(180)`.
  const isCall = /^(deg|rad|a?(sin|cos|tan))$/.test(cursor.peek()) && cursor.peek(1) === "(";
  const text = isCall ? cursor.next() + cursor.skip() : cursor.peek() === "[" ? cursor.skip() : cursor.literal();
  const span = cursor.spanFrom(start);
  if (!isString(text)) return { text, span };
  return { text: text.slice(1, -1), span: Object.assign(span, { start: start + 1, end: span.end - 1 }) };
}
