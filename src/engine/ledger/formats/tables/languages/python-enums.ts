import { after, type Held } from "./found.js";
import type { Piece } from "./outline.js";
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
  const given = [...body.code.matchAll(/\._value_\s*=(.*)/g)].map(([, value]) => value?.trim());
  const isKept =
    given.every((value) => value === first?.[1]) && !new RegExp(`\\n\\s*${first?.[1]}\\s*\\S?=`).test(body.code);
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
