import { after, type Found, type Held, implied, member, unread } from "./found.js";
import type { Piece } from "./outline.js";
import { listed } from "./python-values.js";
import type { Value } from "./values.js";

/** How a class of enums makes its members' values. Its subclasses inherit that. */
export interface EnumKind {
  /** What `auto()` gives. It is `own` where the class, or one from another file, may have its own idea. */
  auto: "number" | "bit" | "name" | "own";
  /** What a `__new__` takes for the value: its first argument, or something that only running it tells. */
  made?: "first" | "own";
}

export const ENUM_KINDS: Record<string, EnumKind> = {
  Enum: { auto: "number" },
  IntEnum: { auto: "number" },
  ReprEnum: { auto: "number" },
  Flag: { auto: "bit" },
  IntFlag: { auto: "bit" },
  StrEnum: { auto: "name" },
};

/** What a class's body changes in the kind that it inherits. */
export function refined(kind: EnumKind, body: Piece): EnumKind {
  const first = /\bdef\s+__new__\s*\(\s*\w+\s*(?:,\s*(\w+))?/.exec(body.code);
  const given = [...body.code.matchAll(/\._value_\s*=(?!=)(.*)/g)].map(([, value]) => value?.trim());
  const isKept =
    given.every((value) => value === first?.[1]) && !new RegExp(`\\n[ \\t]*${first?.[1]} *\\S?=`).test(body.code);
  return {
    auto: /\b_generate_next_value_\b/.test(body.flat) ? "own" : kind.auto,
    made: first || given.length > 0 ? (first && given.length > 0 && isKept ? "first" : "own") : kind.made,
  };
}

/** Gives each member of one enum its ID, as Python 3.11 and later do. */
export class Members {
  /** The names in `_ignore_`. */
  ignored: ReadonlySet<string> = new Set();
  private count = 0;
  private highest: bigint | undefined;
  /** Once a value is not known, or only some builds have it, neither is what `auto()` gives after it. */
  private doubt: { text: string; at: number } | undefined;

  constructor(
    readonly kind: EnumKind,
    private readonly start: Held = 1n,
  ) {}

  has(name: string, value: Piece): boolean {
    const isMethod = /^(lambda\b|([\w.]*property|staticmethod|classmethod|(\w+\.)?nonmember)\()/.test(value.flat);
    return !isMethod && !/^__|^_[^_](.*[^_])?_$/.test(name) && !this.ignored.has(name);
  }

  /** `value` is absent for `auto()`. */
  add(name: string, value: (Value & { text(): string }) | undefined, isConditional = false): Held {
    const position = this.count++;
    const isByPosition =
      this.kind.made === "own" ||
      (value?.n === undefined && /\bauto\(|^\.\.\.$|^object\(\)$/.test(value?.text() ?? ""));
    const written = isByPosition ? `${value?.text() ?? "auto()"} #${position + 1}` : (value?.n ?? value?.text());
    const id = written ?? this.auto(name, position);
    if (typeof id === "bigint" && (this.highest === undefined || id > this.highest)) this.highest = id;
    if (isConditional || (value && (this.doubt || typeof id === "string")))
      this.doubt = { text: String(id), at: position };
    return id;
  }

  private auto(name: string, position: number): Held {
    const { kind, doubt, highest, start } = this;
    if (kind.auto === "name") return `"${name.toLowerCase()}"`;
    if (kind.auto === "own") return `auto() #${position + 1}`;
    if (doubt) return `auto() #${position - doubt.at} after ${doubt.text}`;
    if (highest === undefined) return after(start, position);
    return kind.auto === "number" ? highest + 1n : 1n << BigInt(highest.toString(2).replace(/^[-0]/, "").length);
  }
}

export const unlessAuto = (value: Piece | undefined): Piece | undefined =>
  /^(\w+\.)?auto\( *\)$/.test(value?.flat ?? "") ? undefined : value;

/** `Enum("Op", "ADD MUL")`, or the same with a list of names, a list of pairs or a dictionary. */
export function calledEnum(
  table: string,
  kind: EnumKind,
  call: Piece,
  evaluate: (value: Piece) => Value,
): Found[] | undefined {
  const given = call.inside.split();
  const named = (key: string): Piece | undefined =>
    given.map((one) => one.split(/=/g)).find(([name]) => name?.text === key)?.[1];
  const [list, start] = [named("names") ?? given[1], named("start")];
  if (!list) return undefined;
  const members = new Members(kind, start && (evaluate(start).n ?? start.spelt));
  const add = (name: string, own: Piece, value?: Piece): Found =>
    member(table, name, own, value, members.add(name, value && { ...evaluate(value), text: () => value.spelt }));
  if (isString(list)) return wordsIn(list).map((name) => implied(add(name, list)));
  const entries = listed(list).map((own) => ({ own, parts: own.flat.includes(":") ? own.split(/:/g) : listed(own) }));
  if (!entries.every(({ own, parts }) => isString(parts[0]) && parts.length < 3 && !/\bfor\b/.test(own.flat)))
    return [unread(table, call, { unguarded: "an enum whose members are worked out when it runs" }, table)];
  return entries.map(({ own, parts: [name, value] }) => add(wordsIn(name as Piece).join(" "), own, unlessAuto(value)));
}

const isString = (piece: Piece | undefined): boolean => piece?.text[0] !== "f" && /^"_*"$/.test(piece?.flat ?? "");
const wordsIn = ({ text }: Piece): string[] => text.replace(/^\w*|\\[nt\n]/g, " ").match(/[^\s,"']+/g) ?? [];
