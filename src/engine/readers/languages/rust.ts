import { constant, type Found, languageReader, member, overlooked, settle, unread } from "./found.js";
import { outline, type Parts, type Piece, shape, tidy, tokensOf } from "./outline.js";
import { type Declared, declaredIn, readEnum } from "./rust-enums.js";
import { INTEGER, RustNames, type RustScope } from "./rust-names.js";
import { parseRust, rustValue } from "./rust-values.js";
import { lazy } from "./values.js";

const tokens = tokensOf({
  comment: [/(?:\/\/|^#!\/)[^\n]*/],
  string: [
    /\b[bc]?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/,
    /(?:\b[bc](?="))?"[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
    /(?:\bb)?'(?:\\.[^'\n]{0,9}|[^'\\]|[\ud800-\udbff].)'/,
  ],
  open: [/\/\*|\b[bc]?r#*"|"/],
});

/** After a `;`, and after a `}` that nothing carries on from. An inner attribute belongs to no item. */
const END = /(?<=;)|(?<=\})(?!\s*(?:[-+*/%&|^<>=.?;{]|as\b|else\b))|#!\[ *\]/g;
const ENUM = shape(/\benum\s+(?:r#)?(?<name>NAME)(?:\s*:\s*(?<type>\w+))?.*?(?<body>\{ *\})?;?$/);
const CONSTANT = shape(/^(?:const|static)\s+(?:r#)?(?<name>NAME)\s*(?::(?<type>[^=]+))?=(?<value>[^;]+);$/);
const TYPE = shape(/^(?:type\s+(?<alias>NAME)\s*=(?<target>[^;]+)|struct\s+(?<wrapper>NAME)\s*(?<field>\( *\)));$/);
const STRUCT = shape(/^(?:struct|union)\s+(?:r#)?(?<name>NAME)[^{]*\{ *\}$/);
const MODULE = shape(/^mod\s+(?:r#)?(?<name>NAME)\s*\{ *\}$/);
const FLAGS = shape(/^(?:struct|impl)\s+(?<name>NAME)\s*:(?!:)(?<type>[^{]+)\{ *\}$/);
const IMPL = shape(/^(?:unsafe\s+)?(?:impl|trait)\b(?<head>[^{]*)\{ *\}$/);
const MACRO = shape(/^(?<name>[\w:]+\s*!)\s*(?<rules>NAME\s*)?[([{] *[)\]}];?$/);
/** In `cfg_if!` and `cfg_select!`. */
const BRANCHES = /^if\s*#|=>\s*\{ *\}$/;
const FUNCTION = shape(/\bfn\s+(?:r#)?(?<name>NAME)/);
/** `Op::Add => 1,` and `1 => Some(Op::Add)`. */
const NUMBERED_ARMS = [
  /\b(?!Some\b|None\b|Ok\b|Err\b)[A-Z]\w*\s*(?:\([^()]*\)\s*|\{[^{}]*\}\s*)?=>\s*-?\d\w*\s*[,}]/g,
  /\b\d\w*\s*=>\s*(?:(?:Some|Ok)\(\s*)?(?:\w+::)*(?!Some\b|None\b|Ok\b|Err\b)[A-Z]/g,
];

interface Scope extends RustScope {
  /** Inside `bitflags!`, the type of the bits. */
  bits?: string;
  isTrait?: boolean;
  isInMacro?: boolean;
  condition: string;
  depth: number;
}

export const rustReader = languageReader((text, path) => {
  const whole = outline(text, path, { tokens, endOf: commentEnd });
  const last = whole.split(END).at(-1);
  if (last && !/[;}]$/.test(last.flat)) throw last.malformed("the file ends in the middle of this item");
  const file = new RustFile(new RustNames(/(^|\/)(lib|main)\.rs$/.test(path)));
  file.items(whole, { module: "", condition: "", depth: 0 });
  return settle(
    file.rows.flatMap((rows) => rows()),
    text,
  );
});

class RustFile {
  /** A value may name a later one, so rows are made when the whole file is known. */
  readonly rows: (() => Found | Found[])[] = [];
  /** The type inside each such as `struct Op(u32)`. */
  private readonly wrapped = new Map<string, string>();

  constructor(private readonly names: RustNames) {}

  items(body: Piece, outer: Scope): void {
    for (const item of declaredIn(body, END)) {
      const condition = outer.condition + item.conditions.join();
      this.item(item, { ...outer, condition, depth: item.own.deeper(outer.depth) });
    }
  }

  private item(item: Declared, scope: Scope): void {
    const { own, rest } = item;
    const enter = (inner: Partial<Scope>, body = rest.inside): void => this.items(body, { ...scope, ...inner });
    const readers: [RegExp, (parts: Parts) => unknown][] = [
      [CONSTANT, (parts) => this.constant(own, parts, scope)],
      [ENUM, (parts) => this.rows.push(readEnum(item, parts, scope, this.names))],
      [TYPE, (parts) => this.type(parts, scope)],
      [MODULE, ({ name }) => enter({ module: `${scope.module}${name?.text}::` })],
      [FLAGS, ({ name, type }) => enter({ self: scope.module + name?.text, bits: type?.spelt })],
      [STRUCT, ({ name }) => this.struct(item, scope.module + name?.text)],
      [IMPL, ({ head }) => enter(implemented(head as Piece, rest, scope))],
      [MACRO, (parts) => this.macro(item, parts, scope)],
      [/^use\s+super::/, () => this.names.importFromSuper(rest.code.match(/\*|\w+/g) ?? [], scope)],
      [BRANCHES, () => rest.insides(/\{/g).map((body) => enter({ condition: `@${body.start}` }, body))],
      [FUNCTION, ({ name }) => this.matches(own, name as Piece, scope)],
    ];
    const [pattern, read] = readers.find(([one]) => one.test(rest.flat)) ?? [];
    if (pattern) read?.(rest.match(pattern) ?? {});
  }

  private macro({ own, rest }: Declared, { name, rules }: Parts, scope: Scope): void {
    const before = this.rows.length;
    if (!rules) this.items(rest.inside, { ...scope, isInMacro: true });
    const mayHoldIds = (rules ? /\benum\s|\bconst\s+\$/ : /\b\d|\b[A-Z]\w*\s*,\s*[A-Z]|\w,\s*\w+,\s*\w+,/).test(
      rest.inside.code,
    );
    const shown = `${rules?.text ?? name?.text.slice(0, -1).trim()}!`;
    if (this.rows.length === before && mayHoldIds)
      this.rows.push(() => unread(shown, own, { unguarded: "a macro, which is not expanded" }, shown));
  }

  private matches(own: Piece, name: Piece, { self, module }: Scope): void {
    if (!NUMBERED_ARMS.some((arm) => (own.code.match(arm)?.length ?? 0) > 1)) return;
    const shown = (self ? `${self}::` : module) + name.text;
    this.rows.push(() => unread(shown, own, { unguarded: "a `match` between names and numbers" }, shown));
  }

  /** Its fields have IDs only by `#[repr(C)]`, or by attributes such as `#[n(1)]`. */
  private struct({ own, rest, attributes }: Declared, name: string): void {
    const isNumbered = declaredIn(rest.inside, /,/g).some(({ numbers }) => numbers.length > 0);
    if (isNumbered || attributes.some((one) => /^repr\(.*\bC\b/.test(one)))
      this.rows.push(() => unread(name, own, { unguarded: "a struct, whose fields are not read" }, name));
  }

  private type({ alias, target, wrapper, field }: Parts, { module, self }: Scope): void {
    const [inner] = field ? declaredIn(field.inside, /,/g) : [];
    if (alias && target && !self) this.names.alias(module + alias.text, target.spelt);
    if (inner) this.wrapped.set(module + wrapper?.text, inner.rest.spelt);
  }

  /** Flags, and the constants of a type such as `struct Op(u32)`, are that type's table. */
  private constant(own: Piece, parts: Parts, scope: Scope): void {
    const [name, whole] = [(parts.name as Piece).text, parts.value as Piece];
    const written = parts.type?.spelt ?? scope.bits ?? "?";
    const owner = written === "Self" || scope.bits ? (scope.self ?? "") : scope.module + written;
    const isWrapped = /^\w+\( *\)$/.test(whole.flat) && [written, "Self"].includes(whole.flat.split("(")[0] as string);
    const value = isWrapped ? whole.inside : whole;
    const type = (): string => this.names.resolve(this.wrapped.get(owner) ?? written, scope);
    const known = lazy(() =>
      /^[&[(]|^(f\d+|bool)$/.test(type()) ? { isOther: true } : rustValue(parseRust(value), type(), this.names, scope),
    );
    const prefix = scope.self ? `${scope.self}::` : scope.module;
    if (name === "_") return;
    this.names.define(prefix + name, type, known);
    this.rows.push(() => {
      const isNumber = INTEGER.test(type()) || known().n !== undefined;
      const isEnum = scope.bits || (isNumber && !scope.isTrait && (isWrapped || this.wrapped.has(owner)));
      const row = (table: string): Found => member(table, name, own, value, known().n ?? value.spelt);
      const plain = (): Found[] =>
        isNumber ? [{ ...row(""), scope: prefix }] : constant(prefix, name, own, value, known());
      const fields = INTEGER.test(type()) ? { type: type() } : undefined;
      const found = isEnum ? [{ ...row(owner), fields }] : plain();
      if (found.length === 0) return overlooked(prefix + name, whole);
      return found.map((item) => ({ ...item, condition: scope.condition, nameSpan: parts.name }));
    });
  }
}

/** `impl<T> Op<T>` is for `Op`. Each trait's constants are apart from the type's own. */
function implemented(head: Piece, whole: Piece, { module }: Scope): Pick<Scope, "self" | "isTrait"> {
  const words = tidy(head.flat).replace(/ ?\bwhere\b.*/, "");
  const [, trait, type] = /^(.*?) ?\bfor\b ?(.*)/.exec(words) ?? [];
  if (type) return { self: `${module}<${type} as ${trait}>`, isTrait: true };
  let name = words;
  for (let depth = 0; depth < 8; depth++) name = name.replace(/<[^<>]*>/g, "");
  return { self: module + name.replace(/(?<!:):(?!:).*/, ""), isTrait: /^(unsafe\s+)?trait/.test(whole.flat) };
}

function commentEnd(text: string, start: number): number | undefined {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 0, mark = text[start] === "/" && marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return undefined;
}
