import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import { Cursor, isString } from "./tokens.js";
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
}

const SETTINGS = ["attribute", "native_include", "root_type", "file_identifier", "file_extension"];

export function parseFlatBuffers(source: SourceFile): FlatBuffersFile {
  const file: FlatBuffersFile = { types: new Map(), imports: [], declarations: [] };
  const cursor = new Cursor(source);
  let namespace = "";
  while (cursor.peek()) {
    if (cursor.take("namespace")) namespace = cursor.peek() === ";" ? "" : cursor.dottedName();
    else if (cursor.take("include")) file.imports.push(literal(cursor).text);
    else if (cursor.take(...SETTINGS)) literal(cursor);
    // A schema may end with data, as JSON.
    else if (cursor.take("rpc_service") || cursor.peek() === "{") while (cursor.skip()[0] !== "{");
    else if (!cursor.take(";")) file.declarations.push(declaration(cursor, namespace));
  }
  for (const declared of file.declarations) file.types.set(qualify(declared.namespace, declared.name), declared);
  return file;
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
  return isString(text) ? { text: text.slice(1, -1), span: { start: start + 1, end: span.end - 1 } } : { text, span };
}
