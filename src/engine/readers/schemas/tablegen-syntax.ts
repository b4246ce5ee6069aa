import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import { Cursor, type Lexicon, refusal, type Token } from "./tokens.js";

export const TABLEGEN: Lexicon = {
  pattern: /\/\/[^\n]*|\/\*|\[\{|#(?:(?:ifn?def|define)[ \t]+\w+|else\b|endif\b)|\.\.\.|[-+]\d+|[!$]?\w+|\S/g,
  nestsComments: true,
};

export interface Expression {
  /** An operator such as `!add` or `#`, an opening bracket, or one of `literal`, `name`, `bare`, `class` and `field`. */
  form: string;
  text: string;
  parts: Expression[];
  span: Span;
}

/** A parameter, a field, a `let` or a `defvar`. Only the first two have a type. */
export interface Binding {
  keyword?: string;
  name: string;
  type?: string;
  /** The bits that a `let` sets, if not all. */
  bits?: string;
  value?: Expression;
  /** In a body, all of its text. */
  span?: Span;
}

/** A `class`, `multiclass`, `def` or `defm`. */
export interface Definition {
  keyword: "class" | "multiclass" | "def" | "defm";
  name?: Expression;
  parameters: Binding[];
  parents: Expression[];
  fields: Binding[];
  body: Statement[];
  span: Span;
}

export type Statement =
  | Definition
  | { keyword: "include" | "defvar" | "foreach" | "if"; name: string; value: Expression; bodies: Statement[][] }
  | { keyword: "let"; lets: Binding[]; body: Statement[] };

/** The tokens of one build. It adds to `macros` what the file defines. */
export function preprocess(file: SourceFile, tokens: readonly Token[], macros: Set<string>): Token[] {
  const branches: { isOn: boolean; isOuterOn: boolean; start: number }[] = [];
  const kept = tokens.filter(({ text, start }) => {
    const branch = branches.at(-1);
    const isOn = branch?.isOn ?? true;
    if (!/^#\w/.test(text)) return isOn;
    const [directive, macro = ""] = text.split(/\s+/);
    if (directive === "#ifdef" || directive === "#ifndef")
      branches.push({ isOn: isOn && macros.has(macro) === (directive === "#ifdef"), isOuterOn: isOn, start });
    else if (directive === "#define") isOn && macros.add(macro);
    else if (!branch) throw refusal(file, start, `this \`${directive}\` has no \`#ifdef\``);
    else if (directive === "#else") branch.isOn = branch.isOuterOn && !isOn;
    else branches.pop();
    return false;
  });
  if (branches[0]) throw refusal(file, branches[0].start, "this has no `#endif`; the file may be truncated");
  return kept;
}

export function parseTableGen(file: SourceFile, tokens: readonly Token[]): Statement[] {
  const cursor = new Cursor(file, tokens);
  const statements: Statement[][] = [];
  while (cursor.peek()) statements.push(statement(cursor));
  return statements.flat();
}

function statement(cursor: Cursor): Statement[] {
  const { start } = cursor;
  if (cursor.take(";") || skipAside(cursor)) return [];
  if (cursor.take("include")) return [{ keyword: "include", name: "", value: simple(cursor, "name"), bodies: [] }];
  if (cursor.take("let"))
    return [{ keyword: "let", lets: cursor.until("in", () => binding(cursor), ","), body: block(cursor) }];
  if (cursor.take("defset")) {
    while (!cursor.take("=")) cursor.next();
    return block(cursor);
  }
  if (cursor.take("if")) {
    const value = expression(cursor);
    cursor.expect("then");
    return [{ keyword: "if", name: "", value, bodies: [block(cursor), cursor.take("else") ? block(cursor) : []] }];
  }
  const keyword = cursor.take("class", "multiclass", "def", "defm", "defvar", "foreach") ?? cursor.fail("a statement");
  if (keyword !== "defvar" && keyword !== "foreach")
    return [definition(cursor, keyword as Definition["keyword"], start)];
  const name = cursor.word();
  cursor.expect("=");
  const value = piece(cursor);
  cursor.expect(keyword === "defvar" ? ";" : "in");
  return [{ keyword, name, value, bodies: keyword === "defvar" ? [] : [block(cursor)] }];
}

/** Passes over a statement that gives no record a value. */
function skipAside(cursor: Cursor): boolean {
  if (!cursor.take("assert", "dump", "deftype")) return false;
  cursor.until(";", () => cursor.skip());
  return true;
}

function block(cursor: Cursor): Statement[] {
  return cursor.take("{") ? cursor.until("}", () => statement(cursor)).flat() : cursor.nested(() => statement(cursor));
}

function definition(cursor: Cursor, keyword: Definition["keyword"], start: number): Definition {
  const isClass = keyword.endsWith("class");
  const name = /^[:;{]$/.test(cursor.peek())
    ? undefined
    : isClass
      ? simple(cursor, "class name")
      : expression(cursor, "bare");
  const parameters = cursor.take("<") ? cursor.until(">", () => binding(cursor, typeName(cursor)), ",") : [];
  const parents: Expression[] = [];
  while (cursor.take(parents.length > 0 ? "," : ":")) parents.push(simple(cursor, "class"));
  const hasBody = cursor.take("{");
  if (!hasBody) cursor.expect(";");
  const body = hasBody && keyword === "multiclass" ? cursor.until("}", () => statement(cursor)).flat() : [];
  const fields = hasBody && keyword !== "multiclass" ? cursor.until("}", () => field(cursor)).flat() : [];
  return { keyword, name, parameters, parents, fields, body, span: cursor.spanFrom(start) };
}

function field(cursor: Cursor): Binding[] {
  if (skipAside(cursor)) return [];
  const { start } = cursor;
  cursor.take("field");
  const keyword = cursor.take("let", "defvar");
  const found = binding(cursor, keyword ? undefined : typeName(cursor));
  cursor.expect(";");
  return [{ ...found, keyword, span: cursor.spanFrom(start) }];
}

function binding(cursor: Cursor, type?: string): Binding {
  if (/^\w/.test(cursor.peek(1))) cursor.take("append", "prepend");
  const name = cursor.word();
  const opener = cursor.take("{", "<");
  const bits = opener && cursor.until(opener === "{" ? "}" : ">", () => cursor.next()).join("");
  return { name, type, bits, value: cursor.take("=") ? expression(cursor) : undefined };
}

function typeName(cursor: Cursor): string {
  return cursor.word() + (cursor.take("<") ? `<${cursor.until(">", () => typeArgument(cursor))}>` : "");
}

const typeArgument = (cursor: Cursor): string => (/^\d+$/.test(cursor.peek()) ? cursor.next() : typeName(cursor));

/** A `bare` name, as that of a `def` or one after `#`, is its own text unless it is a local variable. */
function expression(cursor: Cursor, nameForm = "name"): Expression {
  const { start } = cursor;
  const made = (form: string, parts: Expression[], text = ""): Expression => ({
    form,
    text,
    parts,
    span: cursor.spanFrom(start),
  });
  const suffixed = (value: Expression): Expression => {
    const mark = cursor.take(".", "[", "#") ?? (nameForm === "name" ? cursor.take("{") : undefined);
    if (!mark || (mark === "#" && /^[:;{]$/.test(cursor.peek()))) return value;
    if (mark === "#") return made("#", [value, cursor.nested(() => expression(cursor, "bare"))]);
    const longer =
      mark === "." ? made("field", [value], cursor.word()) : made(`slice${mark}`, [value, ...pieces(cursor, mark)]);
    return cursor.nested(() => suffixed(longer));
  };
  return suffixed(simple(cursor, nameForm));
}

function pieces(cursor: Cursor, opener: string): Expression[] {
  return cursor.until(opener === "[" ? "]" : "}", () => piece(cursor), ",");
}

/** A value, or a range: `0...3`, or `0-3`, whose second token is `-3`. */
function piece(cursor: Cursor): Expression {
  const first = expression(cursor);
  if (!cursor.take("...", "-") && !/^-\d/.test(cursor.peek())) return first;
  const last = expression(cursor);
  const parts = [first, { ...last, text: last.text.replace(/^-/, "") }];
  return { form: "...", text: "", parts, span: cursor.spanFrom(first.span.start) };
}

function simple(cursor: Cursor, nameForm: string): Expression {
  const { start } = cursor;
  const made = (form: string, text: string, parts: Expression[] = []): Expression => ({
    form,
    text,
    parts,
    span: cursor.spanFrom(start),
  });
  if (/^(["(?]|\[\{|([-+]?\d+|0x[\da-fA-F]+|0b[01]+|true|false)$)/.test(cursor.peek())) {
    let text = cursor.skip();
    while (text[0] === '"' && cursor.peek()[0] === '"') text = text.slice(0, -1) + cursor.next().slice(1);
    return made("literal", text);
  }
  const opener = cursor.take("[", "{");
  const operator = !opener && cursor.peek()[0] === "!" ? cursor.next() : undefined;
  if (opener || operator) {
    const listed = opener ? pieces(cursor, opener) : [];
    const type = cursor.take("<") ? cursor.until(">", () => typeName(cursor)).join() : "";
    return made(opener ?? operator ?? "", type, operator ? operands(cursor) : listed);
  }
  const name = cursor.word();
  if (nameForm === "class name" || !cursor.take("<")) return made(nameForm, name);
  const argument = (): Expression => {
    const key = cursor.peek(1) === "=" ? cursor.next() : undefined;
    return key && cursor.take("=") ? made("=", key, [expression(cursor)]) : expression(cursor);
  };
  return made("class", name, cursor.until(">", argument, ","));
}

/** Those of `!cond(a: b, c: d)` are `a`, `b`, `c` and `d`. */
function operands(cursor: Cursor): Expression[] {
  cursor.expect("(");
  const read = (): Expression[] => [expression(cursor), ...(cursor.take(":") ? [expression(cursor)] : [])];
  return cursor.until(")", read, ",").flat();
}
