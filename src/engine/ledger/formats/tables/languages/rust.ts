import type { TableReader } from "../reading.js";
import { after, constant, type Found, type Held, member, settle, unread } from "./found.js";
import { outline, type Piece, shape, tidy, tokensOf } from "./outline.js";
import { Builds, type Count } from "./rust-builds.js";
import { INTEGER, parseRust, rustValue } from "./rust-values.js";
import { lazy, type Value } from "./values.js";

const tokens = tokensOf({
  comment: [/\/\/.*|^#!\/.*/],
  string: [
    /\b[bc]?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/,
    /(?:\b[bc](?="))?(?<!\b[bc]?r#*)"[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
    /(?:\bb)?'(?:\\.[^'\n]{0,9}|[^'\\]|[\ud800-\udbff].)'/,
  ],
  open: [/\/\*|\b[bc]?r#*"|"/],
});

/** After a `;`, and after a `}` that nothing carries on from. An inner attribute belongs to no item. */
const END = /(?<=;)|(?<=\})(?!\s*(?:[-+*/%&|^<>=.?;{]|as\b|else\b))|#!\[ *\]/g;
const ITEM = shape(/^(?<attributes>(?:#\s*\[ *\]\s*)*)(?:pub\b\s*(?:\( *\))?)?(?<rest>.*)/);
const ENUM = shape(/\benum\s+(?:r#)?(?<name>NAME).*?(?<body>\{ *\})?;?$/);
const VARIANT = shape(/^(?:r#)?(?<name>NAME)\s*(?<payload>\( *\)|\{ *\})?\s*(?:=(?!>)(?<value>.+))?$/);
const CONSTANT = shape(/^(?:const|static)\s+(?:r#)?(?<name>NAME)\s*(?::(?<type>[^=]+))?=(?<value>[^;]+);$/);
const TYPE = shape(/^(?:type\s+(?<alias>NAME)\s*=(?<target>[^;]+)|struct\s+(?<wrapper>NAME)\s*(?<field>\( *\)));$/);
const MODULE = shape(/^mod\s+(?:r#)?(?<name>NAME)\s*\{ *\}$/);
const FLAGS = shape(/^(?:struct|impl)\s+(?<name>NAME)\s*:(?<type>[^{]+)\{ *\}$/);
const IMPL = shape(/^(?:unsafe\s+)?(?:impl|trait)\b(?<head>[^{]*)\{ *\}$/);
const MACRO = shape(/^(?<name>[\w:]+\s*!)\s*(?<rules>NAME\s*)?[([{] *[)\]}];?$/);
const C_TYPES = new Map(
  Object.entries({
    schar: "i8",
    uchar: "u8",
    short: "i16",
    ushort: "u16",
    int: "i32",
    uint: "u32",
    longlong: "i64",
    ulonglong: "u64",
  }).map(([name, type]) => [`c_${name}`, type]),
);

interface Scope {
  /** `a::b::` inside `mod a { mod b {`. */
  module: string;
  /** The full name of what `Self` is. */
  self?: string;
  /** Inside `bitflags!`, the type of the bits. */
  bits?: string;
  isTrait?: boolean;
  isInMacro?: boolean;
  condition: string;
  depth: number;
}

/** An item or a variant, without what stands before it. */
interface Declared {
  own: Piece;
  rest: Piece;
  attributes: string[];
  conditions: string[];
}

export const rustReader: TableReader = {
  read(text, path) {
    const whole = outline(text, path, { tokens, endOf: commentEnd });
    const last = whole.split(END).at(-1);
    if (last && !/[;}]$/.test(last.flat)) throw last.malformed("the file ends in the middle of this item");
    const file = new RustFile(/(^|\/)(lib|main)\.rs$/.test(path));
    file.items(whole, { module: "", condition: "", depth: 0 });
    return settle(
      file.rows.flatMap((rows) => rows()),
      text,
    );
  },
};

class RustFile {
  /** A value may name a later one, so rows are made when the whole file is known. */
  readonly rows: (() => Found | Found[])[] = [];
  private readonly values = new Map<string, () => Value>();
  private readonly aliases = new Map<string, string>();
  /** The type inside each such as `struct Op(u32)`. */
  private readonly wrapped = new Map<string, string>();
  /** By module, what it takes from the one around it. */
  private readonly imports = new Set<string>();

  constructor(private readonly isCrateRoot: boolean) {}

  items(body: Piece, outer: Scope): void {
    for (const item of declaredIn(body, END)) {
      const { rest } = item;
      const condition = outer.condition + item.conditions.join();
      const scope = { ...outer, condition, depth: rest.deeper(outer.depth) };
      const kinds: [RegExp, (parts: Record<string, Piece>) => void][] = [
        [CONSTANT, (parts) => this.constant(item.own, parts, scope)],
        [ENUM, (parts) => this.variants(item, parts, scope)],
        [TYPE, (parts) => this.type(parts, scope)],
        [MODULE, ({ name }) => this.items(rest.inside, { ...scope, module: `${scope.module}${name?.text}::` })],
        [
          FLAGS,
          ({ name, type }) => this.items(rest.inside, { ...scope, self: scope.module + name?.text, bits: type?.spelt }),
        ],
        [IMPL, ({ head }) => this.items(rest.inside, { ...scope, ...implemented(head as Piece, rest, scope) })],
        [MACRO, (parts) => this.macro(item, parts, scope)],
      ];
      const [pattern, read] = kinds.find(([one]) => one.test(rest.flat)) ?? [];
      if (pattern) read?.(rest.match(pattern) as Record<string, Piece>);
      else if (/^use\s+super::/.test(rest.flat))
        for (const name of rest.code.match(/\*|\w+/g) ?? []) this.imports.add(scope.module + name);
      // The branches of `cfg_if!`.
      else if (/^if\s*#/.test(rest.flat))
        for (const branch of rest.insides(/\{/g))
          this.items(branch, { ...scope, condition: `${condition}@${branch.start}` });
    }
  }

  private macro({ own, rest }: Declared, { name, rules }: Record<string, Piece>, scope: Scope): void {
    const before = this.rows.length;
    if (!rules) this.items(rest.inside, { ...scope, isInMacro: true });
    const mayHoldIds = (rules ? /\benum\s|\bconst\s+\$/ : /[,=]/).test(rest.inside.code);
    const shown = `${rules?.text ?? name?.text.slice(0, -1).trim()}!`;
    if (this.rows.length === before && mayHoldIds)
      this.rows.push(() => unread(shown, own, { unguarded: "a macro, which is not expanded" }, shown));
  }

  private type({ alias, target, wrapper, field }: Record<string, Piece>, { module, self }: Scope): void {
    const inner = field?.inside.match(ITEM)?.rest?.spelt;
    const name = module + (alias ?? wrapper)?.text;
    // An alias that differs between builds has no one width.
    if (target && !self) this.aliases.set(name, this.aliases.has(name) ? "?" : target.spelt);
    if (inner) this.wrapped.set(name, inner);
  }

  private variants({ own, attributes }: Declared, { name, body }: Record<string, Piece>, outer: Scope): void {
    const table = outer.module + name?.text;
    const scope = { ...outer, self: table };
    const repr = attributes.flatMap((one) => /\brepr\(([^()]*)/.exec(one)?.[1]?.split(",") ?? []).sort();
    const type = repr.find((one) => INTEGER.test(one)) ?? "isize";
    const derives = attributes.filter((one) => /\b(derive|serde)\(/.test(one)).join();
    const isPositional =
      /(Serialize|Deserialize|Encode|Decode)\b/.test(derives) && !/[(,](untagged|tag=|into=)/.test(derives);
    const variants = (body ? declaredIn(body.inside, /,/g) : []).map((variant) => {
      const parts = variant.rest.match(VARIANT);
      const expression = parts?.value && parseRust(parts.value);
      return { ...variant, parts: expression?.kind === "malformed" ? undefined : parts, expression };
    });
    if (!body || (scope.isInMacro && variants.some(({ parts }) => !parts))) {
      this.rows.push(() => unread(table, own, { unguarded: "an enum in a macro's own syntax" }, table));
      return;
    }
    const builds = new Builds<() => Held>();
    const idAt = ({ written, steps }: Count<() => Held>): Held => after(written?.() ?? 0n, steps);
    for (const [position, { own: text, parts, expression, conditions }] of variants.entries()) {
      const { name: variant, payload, value } = parts ?? {};
      if (!variant) {
        this.rows.push(() => unread(table, text, { flaw: "is not a variant" }));
        continue;
      }
      const written = expression && lazy(() => rustValue(expression, type, this.namesIn(scope)));
      const counts = builds.add(conditions, written && (() => written().n ?? (value as Piece).spelt));
      const ids = (): Held[] => [...new Set(counts.map(idAt))];
      this.define(`${table}::${variant.text}`, () => {
        const [n, other] = ids();
        return typeof n === "bigint" && other === undefined ? { n, type } : {};
      });
      this.rows.push(() => {
        const [id, ...others] = ids();
        const fields: Record<string, string> = {};
        if (repr.length > 0) fields.repr = repr.join(", ");
        if (payload) fields.payload = tidy(payload.code.replace(/#\s*\[(?:[^[\]]|\[[^[\]]*\])*\]/g, ""));
        // Serde goes by position. Where that is the ID too, the ID tells of any move.
        if (isPositional && id !== BigInt(position)) fields.position = String(position);
        const otherIds = others.map((other) => (typeof other === "string" ? `(${other})` : String(other)));
        const condition = scope.condition + conditions.join();
        const row = {
          ...member(table, variant.text, text, value, id),
          fields,
          otherIds,
          condition,
          nameAt: variant.start,
        };
        return id === undefined ? [] : row;
      });
    }
  }

  /** Flags, and the constants of a type such as `struct Op(u32)`, are that type's table. */
  private constant(own: Piece, parts: Record<string, Piece>, scope: Scope): void {
    const [name, whole] = [(parts.name as Piece).text, parts.value as Piece];
    const written = parts.type?.spelt ?? scope.bits ?? "?";
    const owner = written === "Self" || scope.bits ? (scope.self ?? "") : scope.module + written;
    const isWrapped = /^\w+\( *\)$/.test(whole.flat) && [written, "Self"].includes(whole.flat.split("(")[0] as string);
    const value = isWrapped ? whole.inside : whole;
    const type = (): string => this.resolve(this.wrapped.get(owner) ?? written, scope);
    const known = lazy(() =>
      /^[&[(]|^(f32|f64|bool)$/.test(type())
        ? { isOther: true }
        : rustValue(parseRust(value), type(), this.namesIn(scope)),
    );
    const prefix = scope.self ? `${scope.self}::` : scope.module;
    if (name === "_") return;
    this.define(prefix + name, known);
    this.rows.push(() => {
      const isNumber = INTEGER.test(type()) || known().n !== undefined;
      const isEnum = scope.bits || (isNumber && !scope.isTrait && (isWrapped || this.wrapped.has(owner)));
      const row = (table: string): Found => member(table, name, own, value, known().n ?? value.spelt);
      const plain = (): Found[] =>
        isNumber ? [{ ...row(""), scope: prefix }] : constant(prefix, name, own, value, known());
      const fields = INTEGER.test(type()) ? { type: type() } : undefined;
      const found = isEnum ? [{ ...row(owner), fields }] : plain();
      return found.map((item) => ({ ...item, condition: scope.condition, nameAt: parts.name?.start }));
    });
  }

  /** A name that is defined twice has a value for each build, and so no one value. */
  private define(path: string, value: () => Value): void {
    this.values.set(path, this.values.has(path) ? () => ({}) : value);
  }

  private namesIn(scope: Scope): Parameters<typeof rustValue>[2] {
    return {
      valueOf: (path) => this.find(this.values, path, scope)?.() ?? {},
      resolve: (type) => this.resolve(type, scope),
    };
  }

  private resolve(type: string, scope: Scope): string {
    let name = type;
    for (let steps = 0; steps < 8 && !INTEGER.test(name); steps++)
      name = this.find(this.aliases, name, scope) ?? C_TYPES.get(name.split("::").at(-1) as string) ?? name;
    return name;
  }

  private find<Known>(known: ReadonlyMap<string, Known>, path: string, scope: Scope): Known | undefined {
    const [first = "", ...others] = path.split("::");
    const [{ module }, rest] = [scope, others.join("::")];
    const outer = { ...scope, module: module.replace(/[^:]*::$/, "") };
    if (first === "Self") return known.get(`${scope.self}::${rest}`);
    if (first === "self") return known.get(module + rest);
    if (first === "crate") return this.isCrateRoot ? known.get(rest) : undefined;
    if (first === "super") return module ? this.find(known, rest, outer) : undefined;
    const isImported = module && (this.imports.has(module + first) || this.imports.has(`${module}*`));
    return known.get(module + path) ?? (isImported ? this.find(known, path, outer) : undefined);
  }
}

/** Without what only tests have. */
function declaredIn(body: Piece, separator: RegExp): Declared[] {
  return body.split(separator).flatMap((own) => {
    const parts = own.match(ITEM) as Record<"attributes" | "rest", Piece>;
    const attributes = parts.attributes.insides().map(({ spelt }) => spelt);
    const conditions = attributes.flatMap((one) => /^cfg\((.*)\)$/.exec(one)?.[1] ?? []);
    const isTest = conditions.some((one) => /^(test$|all\((test[,)]|[^()]*,test[,)]))/.test(one));
    return isTest ? [] : { own, rest: parts.rest, attributes, conditions };
  });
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
