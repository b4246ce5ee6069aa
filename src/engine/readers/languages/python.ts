import {
  constant,
  type Found,
  implied,
  languageReader,
  member,
  NOT_READ,
  overlooked,
  settle,
  unread,
} from "./found.js";
import { outline, type Piece, shape, tokensOf } from "./outline.js";
import { calledEnum, ENUM_KINDS, type EnumKind, Members, refined, unlessAuto } from "./python-enums.js";
import { CALL, listed, pythonValue } from "./python-values.js";
import { calculate, type Value } from "./values.js";

/** Each is written for `"`, and serves for `'` too. The second is an f-string, whose fields may hold its own quotes. */
const STRINGS = [
  /(?:\b[a-zA-Z]{1,2})?Q{3}[^Q\\]*(?:(?:\\[\s\S]|Q(?!QQ))[^Q\\]*)*Q{3}/,
  /\b(?:[rR]?[fFtT]|[fFtT][rR])Q(?!QQ)(?:[^Q\\{\n]|\\[^{]|\\(?=\{)|\{\{|\{(?!\{)(?:[^{}"']|"[^"\n]{0,80}"|'[^'\n]{0,80}'|\{[^{}]{0,80}\}){0,200}\}){0,400}Q/,
  /(?:\b[rRbBuUfFtT]{1,2})?Q(?!QQ)[^Q\\\n]*(?:\\[\s\S][^Q\\\n]*)*Q/,
];
const tokens = tokensOf({
  comment: [/#.*|\\\n/],
  string: STRINGS.flatMap(({ source }) => ['"', "'"].map((quote) => new RegExp(source.replaceAll("Q", quote)))),
  open: [/"""|'''|["']/],
});

const BLOCK = shape(
  /^(?<keyword>class|def|async|if|elif|else|try|except|finally|with|for|while|(?:match|case)(?=\s*[^=:.,\s][^\n]*:))\b/,
  /(?<head>[^:\n]*(?::=[^:\n]*)*):(?!=)(?<body>.*)/,
);
const TARGET = shape(/^(?<names>NAME(?:\s*,\s*NAME)*,?|[([] *[)\]])\s*(?::(?<type>.*)|(?<update>[-+*/%&|^<>]+))?$/);

interface Scope {
  /** `A.B.` inside `class B` inside `class A`. */
  prefix: string;
  members?: Members;
  /** It is a class with no base, no decorator and no method, whose every number is a constant. */
  isPlain?: boolean;
  /** The branches that it stands in. */
  condition: string;
  /** Within its class. */
  isInBranch?: boolean;
  isInLoop?: boolean;
  depth: number;
}

export const pythonReader = languageReader((text, path) => {
  const file = new PythonFile();
  file.statements(outline(text, path, { tokens }).slice(0), { prefix: "", condition: "", depth: 0 });
  return settle(file.items(), text);
});

class PythonFile {
  private readonly found = new Set<Found>();
  /** What a branch gives a constant, if that may be no number, as in `LIMIT = os.LIMIT`. */
  private readonly unsure: Found[] = [];
  /** By their full names. One that a branch has changed is known `only` within that branch. */
  private readonly names = new Map<string, Value & { only?: string; item?: Found }>();
  private readonly kinds = new Map(Object.entries(ENUM_KINDS));
  /** Whether the statement at hand has given an item. */
  private hasAdded = false;

  items(): Found[] {
    const keyOf = ({ table, name }: Found): string => `${table}.${name}`;
    const rows = new Set([...this.found].filter(({ id }) => id !== undefined).map(keyOf));
    return [...this.found, ...this.unsure.filter((item) => rows.has(keyOf(item)))];
  }

  statements(body: Piece, scope: Scope): void {
    const indent = body.start - body.file.text.lastIndexOf("\n", body.start) - 1;
    let decorators = "";
    for (const statement of body.split(new RegExp(`\\n\\f*(?=[ \\t]{0,${indent}}\\S)`, "g"))) {
      const block = statement.match(BLOCK);
      if (block) this.block(statement, block as Record<"keyword" | "head" | "body", Piece>, decorators, scope);
      else if (/\n|^class\b/.test(statement.flat))
        throw statement.malformed("this statement is cut short, or what follows it is wrongly indented");
      else for (const simple of statement.split(/;/g)) this.simpleOrListed(simple, scope);
      decorators = statement.flat[0] === "@" ? decorators + statement.code : "";
    }
  }

  private block(
    own: Piece,
    { keyword, head, body }: Record<"keyword" | "head" | "body", Piece>,
    decorators: string,
    outer: Scope,
  ): void {
    if (body.start === body.end) throw own.malformed("this block has no body");
    if (/def|async/.test(keyword.text) || /^__name__\s*==/.test(head.code)) return;
    const scope = { ...outer, depth: own.deeper(outer.depth) };
    if (keyword.text !== "class") {
      const isLoop = /for|while/.test(keyword.text);
      if (isLoop && scope.members)
        this.found.add(unread(scope.prefix.slice(0, -1), own, { unguarded: "members that a loop makes" }));
      else
        this.statements(body, {
          ...scope,
          condition: `${scope.condition}${own.start} `,
          isInBranch: true,
          isInLoop: isLoop || scope.isInLoop,
        });
      return;
    }
    const [name = ""] = head.flat.split(/[\s([]/);
    const bases = head.insides(/\(/g).flatMap((list) => list.split().map(({ code }) => code));
    const inherited = this.kindOf([...bases, /_simple_enum\(([\w.]+)/.exec(decorators)?.[1] ?? ""], body);
    const kind = inherited && refined(inherited, body);
    if (kind) this.kinds.set(name, kind);
    const isPlain = !decorators && bases.every((base) => base === "object") && !/\bdef\s/.test(body.flat);
    this.statements(body, {
      ...scope,
      prefix: `${scope.prefix}${name}.`,
      members: kind && new Members(kind),
      isPlain,
      isInBranch: false,
    });
  }

  /** A base from another file is taken for an enum by its name, or by an `auto()`. */
  private kindOf(bases: readonly string[], body: Piece): EnumKind | undefined {
    const known = bases.flatMap((base) => this.kinds.get(base.split(".").at(-1) as string) ?? []);
    const [first] = known;
    if (first) return { ...first, auto: known.find(({ auto }) => auto !== "number")?.auto ?? "number" };
    const isEnum =
      bases.some((base) => /^[\w.]*(Enum|Flags?|Choices)$/.test(base)) || /=\s*(enum\.)?auto\(\)/.test(body.flat);
    // Django's members are written `A = 1, "label"`.
    return isEnum ? { auto: "own", made: /Choices$/.test(bases[0] ?? "") ? "first" : undefined } : undefined;
  }

  private simpleOrListed(own: Piece, scope: Scope): void {
    const [name = ""] = /^@?[\w.]*/.exec(own.flat) ?? [];
    this.hasAdded = false;
    this.simple(own, scope);
    if (this.hasAdded || /^(__\w+__|assert|raise|print|)$/.test(name)) return;
    for (const item of overlooked(scope.prefix + name, own)) this.found.add(item);
  }

  private simple(own: Piece, scope: Scope): void {
    if (/^from\s+a?enum\s/.test(own.flat))
      for (const [, name = "", alias = ""] of own.code.matchAll(/\b(\w+)\s+as\s+(\w+)/g)) {
        const kind = this.kinds.get(name);
        if (kind) this.kinds.set(alias, kind);
      }
    if (own.flat.endsWith("=")) throw own.malformed("this assignment has no value");
    const sides = own.split(/(?<![=!<>:])=(?!=)|(?<=<<|>>)=/g);
    const count = sides.findIndex((side, at) => at === sides.length - 1 || !side.match(TARGET));
    const value = own.slice((sides[count]?.start ?? 0) - own.start);
    let first: Found | undefined;
    for (const target of sides.slice(0, count)) {
      const { names, type, update } = target.match(TARGET) as { names: Piece; type?: Piece; update?: Piece };
      // A field of a data class has a type too.
      const isField =
        type && scope.prefix && !/\b(Final|ClassVar)\b/.test(type.code) && !/^[A-Z\d_]+$/.test(names.text);
      if (/[,([]/.test(names.flat)) this.unpack(listed(names), own, value, scope);
      else if (update || (isField && !scope.members)) this.bind(names.text, {}, undefined, scope);
      else if (first && scope.members)
        this.bind(
          names.text,
          { n: first.id as bigint },
          implied({ ...first, name: names.text, aliasOf: first }),
          scope,
        );
      else {
        const item = this.assign(names.text, own, value, scope);
        if (item && first) Object.assign(implied(item), { aliasOf: first });
        first ??= item;
      }
    }
  }

  /** `A, B = 1, 2` or `A, B = range(2)`. */
  private unpack(names: readonly Piece[], own: Piece, whole: Piece, scope: Scope): void {
    const isRange = whole.match(CALL)?.callee?.text === "range";
    const values = isRange ? whole.inside.split() : listed(whole);
    const [start, , step = { n: 1n }] =
      values.length > 1 && isRange ? values.map((one) => this.valueOf(one, scope)) : [{ n: 0n }];
    for (const [at, name] of names.entries()) {
      const counted = isRange ? calculate("+", [start ?? {}, calculate("*", [step, { n: BigInt(at) }])]) : {};
      const value = !isRange && values.length === names.length ? values[at] : undefined;
      const item = this.assign(name.text, own, value ?? whole, scope, value ? undefined : { ...counted, at });
      if (item) Object.assign(implied(item), { nameSpan: name }, value ? {} : { field: undefined });
    }
  }

  /** `unpacked` is given where the name takes only one of the things in `whole`. */
  private assign(
    name: string,
    own: Piece,
    whole: Piece,
    scope: Scope,
    unpacked?: Value & { at: number },
  ): Found | undefined {
    const { prefix, members } = scope;
    const table = prefix.slice(0, -1);
    const callee = whole.match(CALL)?.callee?.text.replace(/^\w*enum\./, "") ?? "";
    const kind = this.kinds.get(callee);
    const made = kind && calledEnum(prefix + name, kind, whole, (value) => this.valueOf(value, scope));
    if (made) {
      const inner = { ...scope, prefix: `${prefix}${name}.`, members: new Members(kind) };
      for (const item of made) this.bind(item.name, { n: item.id as bigint | undefined }, item, inner);
      return undefined;
    }
    const isFirstOfSome = members?.kind.made === "first" && !unpacked;
    const value = callee === "member" ? whole.inside : isFirstOfSome ? (listed(whole)[0] ?? whole) : whole;
    const known = scope.isInLoop ? {} : (unpacked ?? this.valueOf(value, scope));
    const text = (): string => (unpacked ? `${value.spelt}[${unpacked.at}]` : value.spelt);
    if (members && name === "_ignore_") members.ignored = new Set(value.text.match(/\w+/g));
    if (members?.has(name, whole)) {
      const written = unlessAuto(value);
      const id = members.add(name, written && { ...known, text }, scope.isInBranch);
      return this.bind(name, typeof id === "bigint" ? { n: id } : {}, member(table, name, own, written, id), scope);
    }
    const isConstant = !members && !scope.isInLoop && (/^_*[A-Z]/.test(name) || (scope.isPlain && name[0] !== "_"));
    const [item] = isConstant ? constant(prefix, name, own, value, known) : [];
    const isNumber = (): boolean => (value.match(CALL) ? this.valueOf(value.inside, scope) : known).n !== undefined;
    if (!item && !members && isNumber()) this.add(unread("*", own, { unguarded: NOT_READ }, prefix + name));
    const home = prefix ? { table, kind: "constants" as const, scope: undefined } : { scope: "" };
    if (isConstant && scope.isInBranch && !known.isOther && (item?.id ?? item?.heldAs) === undefined)
      this.unsure.push({ ...member("", name, own, value, text()), ...home, condition: scope.condition });
    if (item?.scope) Object.assign(item, home);
    return this.bind(name, known, item, scope);
  }

  /** A constant has the last value that it is given, unless only some builds give it that. */
  private bind(
    name: string,
    value: Value,
    item: Found | undefined,
    { prefix, condition, members }: Scope,
  ): Found | undefined {
    const earlier = this.names.get(prefix + name);
    if (earlier?.item?.condition?.startsWith(condition) && !members) this.found.delete(earlier.item);
    this.names.set(prefix + name, { n: value.n, isOther: value.isOther, item, only: earlier && condition });
    if (item) this.add(Object.assign(item, { condition }));
    return item;
  }

  private add(item: Found): void {
    this.found.add(item);
    this.hasAdded = true;
  }

  private valueOf(value: Piece, { prefix, condition }: Scope): Value {
    return pythonValue(value, (name) => {
      const known = this.names.get(prefix + name) ?? this.names.get(name);
      return known && condition.startsWith(known.only ?? "") ? known : {};
    });
  }
}
