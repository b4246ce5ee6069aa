import { loadPython } from "../../../../../core/libraries.js";
import { once } from "../../../../../core/memo.js";
import type { TableReader } from "../reading.js";
import { constant, type Found, member, settle, unread } from "./found.js";
import { outline, type Piece, shape, tokensOf } from "./outline.js";
import { ENUM_KINDS, type EnumKind, Members, refined } from "./python-enums.js";
import { calculate, character, evaluate, integer, OTHER, parseValue, type Value } from "./values.js";

const grammar = once(() => loadPython().parser.configure({ strict: true }));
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
  /^(?<keyword>class|def|async|if|elif|else|try|except|finally|with|for|while|(?:match|case)(?=\s[^=\n]*:))\b/,
  /(?<head>(?:[^:\n]|:=)*):(?!=)(?<body>.*)/,
);
const TARGET = shape(/^(?<names>NAME(?:\s*,\s*NAME)*,?|[([] *[)\]])\s*(?::(?<type>.*)|(?<update>[-+*/%&|^<>]+))?$/);
const CALL = shape(/^(?<callee>[\w.]+)\s*\( *\)$/);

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

export const pythonReader: TableReader = {
  read(text, path) {
    const file = new PythonFile();
    file.statements(outline(text, path, { tokens }).slice(0), { prefix: "", condition: "", depth: 0 });
    return settle([...file.found], text);
  },
};

class PythonFile {
  readonly found = new Set<Found>();
  /** By their full names. One that a branch has changed is known `only` within that branch. */
  private readonly names = new Map<string, Value & { only?: string; item?: Found }>();
  private readonly kinds = new Map(Object.entries(ENUM_KINDS));

  statements(body: Piece, scope: Scope): void {
    const indent = body.start - body.file.text.lastIndexOf("\n", body.start) - 1;
    let decorators = "";
    for (const statement of body.split(new RegExp(`\\n\\f*(?=[ \\t]{0,${indent}}\\S)`, "g"))) {
      const block = statement.match(BLOCK);
      if (block) this.block(statement, block as Record<"keyword" | "head" | "body", Piece>, decorators, scope);
      else if (/\n|^class\b/.test(statement.flat))
        throw statement.malformed("this statement is cut short, or what follows it is wrongly indented");
      else for (const simple of statement.split(/;/g)) this.simple(simple, scope);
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
    return isEnum ? { auto: "own" } : undefined;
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
      if (item) Object.assign(implied(item), { nameAt: name.start }, value ? {} : { field: undefined });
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
    if (kind && this.call(prefix + name, kind, whole, scope)) return undefined;
    const isFirstOfSome = members?.kind.made === "first" && !unpacked;
    const value = callee === "member" ? whole.inside : isFirstOfSome ? (listed(whole)[0] ?? whole) : whole;
    const known = scope.isInLoop ? {} : (unpacked ?? this.valueOf(value, scope));
    const text = (): string => (unpacked ? `${value.spelt}[${unpacked.at}]` : value.spelt);
    if (members && name === "_ignore_") members.ignored = new Set(value.text.match(/\w+/g));
    if (members?.has(name, whole)) {
      const written = /^(\w+\.)?auto\( *\)$/.test(value.flat) ? undefined : value;
      const id = members.add(name, written && { ...known, text }, scope.isInBranch);
      return this.bind(name, typeof id === "bigint" ? { n: id } : {}, member(table, name, own, written, id), scope);
    }
    const isConstant = !members && !scope.isInLoop && (/^_*[A-Z]/.test(name) || (scope.isPlain && name[0] !== "_"));
    const [item] = isConstant ? constant(prefix, name, own, value, known) : [];
    if (item?.scope) Object.assign(item, { table, kind: "constants", scope: undefined });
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
    if (earlier?.item?.condition === condition && !members) this.found.delete(earlier.item);
    this.names.set(prefix + name, { n: value.n, isOther: value.isOther, item, only: earlier && condition });
    if (item) this.found.add(Object.assign(item, { condition }));
    return item;
  }

  /** `Enum("Op", "ADD MUL")`, or the same with a list of names, a list of pairs or a dictionary. */
  private call(table: string, kind: EnumKind, whole: Piece, scope: Scope): boolean {
    const given = whole.inside.split();
    const named = (key: string): Piece | undefined =>
      given.find(({ flat }) => flat.split(/\s*=/)[0] === key)?.split(/=/g)[1];
    const [list, start] = [named("names") ?? given[1], named("start")];
    if (!list) return false;
    const members = new Members(kind, start && (this.valueOf(start, scope).n ?? start.spelt));
    const add = (name: string, own: Piece, value?: Piece): Found => {
      const written = value && !/^(\w+\.)?auto\( *\)$/.test(value.flat) ? value : undefined;
      const id = members.add(name, written && { ...this.valueOf(written, scope), text: () => written.spelt });
      return member(table, name, own, written, id);
    };
    const entries = listed(list).map((own) => ({ own, parts: own.flat.includes(":") ? own.split(/:/g) : listed(own) }));
    const isString = (piece?: Piece): boolean => piece?.text[0] !== "f" && /^"_*"$/.test(piece?.flat ?? "");
    const wordsIn = ({ text }: Piece): string[] => text.replace(/^\w*|\\[nt\n]/g, " ").match(/[^\s,"']+/g) ?? [];
    const inner = { ...scope, prefix: `${table}.` };
    const keep = (item: Found): unknown => this.bind(item.name, { n: item.id as bigint }, item, inner);
    if (isString(list)) for (const name of wordsIn(list)) keep(implied(add(name, list)));
    else if (entries.every(({ own, parts }) => isString(parts[0]) && parts.length < 3 && !/\bfor\b/.test(own.flat)))
      for (const { own, parts } of entries) keep(add(wordsIn(parts[0] as Piece).join(" "), own, parts[1]));
    else
      this.found.add(unread(table, whole, { unguarded: "an enum whose members are worked out when it runs" }, table));
    return true;
  }

  private valueOf(value: Piece, { prefix, condition }: Scope): Value {
    if (/^([[{]|lambda\b)|,/.test(value.flat)) return OTHER;
    return evaluate(parseValue(value, grammar), {
      literal: ({ text }) => integer(text),
      name: ({ text }) => {
        const path = text.replace(/\.(value|_value_)$/, "");
        const known =
          this.names.get(prefix + path) ?? this.names.get(path) ?? (/^(True|False|None)$/.test(path) ? OTHER : {});
        return condition.startsWith((known as { only?: string }).only ?? "") ? known : {};
      },
      call: ({ text, parts }, [operand = {}, extra]) => {
        if (text === "ord") return { n: character(parts[0]?.text.replace(/"(.*)"/, "'$1'") ?? "").n };
        return /^(int|const)$/.test(text) && !extra ? { n: operand.n } : {};
      },
      operator: ({ text }, operands) =>
        text === "/" ? OTHER : /^(\/\/|%)$/.test(text) ? divide(text, operands) : calculate(text, operands),
    });
  }
}

/** Python rounds down: `-7 // 2` is -4, and `-7 % 2` is 1. */
function divide(operator: string, [a = {}, b = {}]: Value[]): Value {
  const rest = calculate("%", [calculate("+", [calculate("%", [a, b]), b]), b]);
  return operator === "%" ? rest : calculate("/", [calculate("-", [a, rest]), b]);
}

/** The things in a tuple, a list or a dictionary, with or without brackets. */
const listed = (piece: Piece): Piece[] => (/^[([{] *[)\]}]$/.test(piece.flat) ? piece.inside : piece).split();

function implied(item: Found): Found {
  return Object.assign(item, { place: item.place && { ...item.place, id: { kind: "implied" } } });
}
