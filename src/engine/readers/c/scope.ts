import { byCopiedText } from "../../../core/memo.js";
import type { RowPlace } from "../layout.js";
import type { Item } from "../reading.js";
import type { Effort } from "./effort.js";
import { cast, evaluate, type Names } from "./expression.js";
import { builtInType, convert, type Int, type IntType, numberValue } from "./integers.js";
import type { Macro } from "./macros.js";
import { bits, opaque, type Size, shortened, sum } from "./sizes.js";
import { closerOf, spell, splitAtCommas, type Token } from "./tokens.js";

/** What a declaration may know of those before it, in one build. */
export interface World {
  effort: Effort;
  /** Whether no directive defines a name, in any build. */
  isPlain(name: string): boolean;
  /** `offset` is that of the use, in the text that is being read. */
  macro(name: string, offset: number): Macro | undefined;
  /** Takes a full name, or the `typeKey` of one. */
  meaning(key: string): Meaning | undefined;
}

/** A constant, a function or a type. An empty one only hides the name in outer scopes. */
export interface Meaning {
  value?: Int;
  heldAs?: string;
  /** A function that only returns an expression. */
  formula?: { parameters: [name: string, type: IntType][]; body: Token[]; returns?: IntType; prefixes: string[] };
  int?: IntType;
  isBuiltIn?: boolean;
  /** An enum or a floating number, which nobody would declare only to fill a gap. */
  isTelling?: boolean;
  size?: Size;
  /** A struct, a union or an array, whose growth moves what comes after it. */
  isAggregate?: boolean;
  /** The signatures of its virtual methods, with those of its bases. */
  slots?: string[];
  /** The name of a type that was not yet defined when this one was made to stand for it. */
  sameAs?: string;
  /** It stands for a type that is defined nowhere, and so may be a whole number. */
  isUnknown?: boolean;
}

/** An item as one build has it, with its place in the text that was read. */
export interface Found extends Omit<Item, "table" | "aliasOf"> {
  place: RowPlace;
  /** The name of the item of which it is only another name. */
  sameAs?: string;
}

/** A constant is a table of one row, until it is grouped. */
export interface FoundTable {
  kind: NonNullable<Item["kind"]>;
  /** Its name by `typedef`, and then its tag. */
  names: string[];
  /** The namespaces and classes around it. */
  path: readonly string[];
  rows: Found[];
}

export interface Declared {
  tables: FoundTable[];
  meanings: Map<string, Meaning>;
}

export const typeKey = (name: string): string => `${name} type`;

const QUALIFIER =
  /^(const|volatile|restrict|mutable|static|extern|inline|constexpr|constinit|consteval|typedef|typename|enum|struct|class|union)$/;
const OTHER_TYPES = new Map(Object.entries({ float: 32, double: 64, "long double": 128, wchar_t: 32, void: 0 }));
/** The standard templates that hold their arguments by value. */
const HOLDERS = /^(std::)?(array|optional|pair|tuple|variant|atomic)$/;

export const isQualifier = ({ text }: Token): boolean => QUALIFIER.test(text);
export const isBuiltIn = ({ text }: Token): boolean => builtInNamed(text) !== null;

const builtInNamed = byCopiedText((name): Meaning | null => {
  const int = builtInType(name);
  const width = int?.bits ?? OTHER_TYPES.get(name);
  return width === undefined ? null : { int, isBuiltIn: true, isTelling: !int, size: bits(Math.max(width, 8)) };
});

/** Looks names up as C++ does: in the innermost scope and its bases, and then outwards. */
export class Scope implements Names {
  /** `prefixes` are what may stand before a name, from the innermost: `a::b::`, `a::` and nothing. */
  constructor(
    readonly world: World,
    readonly declared: Declared,
    readonly isCpp: boolean,
    readonly path: readonly string[] = [],
    readonly prefixes: string[] = [""],
  ) {}

  enter(name: string, bases: readonly string[] = []): Scope {
    const path = [...this.path, name];
    const inherited = bases.flatMap((base) => this.prefixes.slice(-8).map((prefix) => `${prefix}${base}::`));
    const prefixes = [`${path.join("::")}::`, ...inherited, ...this.prefixes];
    return new Scope(this.world, this.declared, this.isCpp, path, prefixes);
  }

  declare(key: string, meaning: Meaning): void {
    this.declared.meanings.set(this.prefixes[0] + key, meaning);
  }

  /** In this very scope. */
  has(key: string): boolean {
    return this.exactly(this.prefixes[0] + key) !== undefined;
  }

  find(key: string): Meaning | undefined {
    if (key.startsWith("::")) return this.exactly(key.slice(2));
    this.world.effort.spend(this.prefixes.length);
    for (const prefix of this.prefixes) {
      const meaning = this.exactly(prefix + key);
      if (meaning) return meaning;
    }
    return undefined;
  }

  /** The value of an expression, or else its text with what is known filled in. */
  settle(tokens: readonly Token[]): Pick<Meaning, "value" | "heldAs"> {
    const value = evaluate(tokens, this);
    if (value) return { value };
    const parts: Token[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const token = tokens[at] as Token;
      let { text } = token;
      for (; token.kind === "word" && tokens[at + 1]?.text === "::"; at += 2) text += `::${tokens[at + 2]?.text}`;
      const known = token.kind === "word" ? this.find(text) : undefined;
      const number = known?.value?.number ?? (/^[^uUlL]*$/.test(text) ? numberValue(text)?.number : undefined);
      const held = known?.heldAs && (tokens.length > 1 ? `(${known.heldAs})` : known.heldAs);
      parts.push({ ...token, text: held ?? String(number ?? text) });
    }
    return { heldAs: shortened(spell(withoutBrackets(parts))) };
  }

  /** Takes a type with no `*` or `[]`. One that is not known has a size of its own name. */
  typeOf(tokens: readonly Token[]): Meaning {
    const open = tokens.findIndex(({ text }) => text === "<");
    const named = tokens.filter((token, at) => !isQualifier(token) && (open === -1 || at < open));
    const name = spell(named);
    const builtIn = builtInNamed(name);
    if (builtIn) return builtIn;
    let meaning = this.find(typeKey(name));
    for (let hops = 0; meaning?.sameAs && hops < 8; hops++)
      meaning = this.find(typeKey(meaning.sameAs)) ?? { size: meaning.size, isUnknown: true };
    if (meaning?.size && open === -1) return meaning;
    if (open === -1) return { size: opaque(name), sameAs: name };
    const held = HOLDERS.test(name) ? splitAtCommas(tokens.slice(open + 1, -1)) : [];
    const sizes = held.map((part) => this.world.effort.nested(() => this.typeOf(part)).size ?? bits(0));
    const size = sum([
      opaque(spell(tokens.filter((token) => !isQualifier(token)))),
      meaning?.size ?? bits(0),
      ...sizes,
    ]);
    return { size, isAggregate: held.length > 0 || meaning?.isAggregate, slots: meaning?.slots };
  }

  value(name: string): Int | undefined {
    if (name === "true" || name === "false") return convert(BigInt(name === "true"), { bits: 1, isSigned: false });
    return this.find(name)?.value;
  }

  type(tokens: readonly Token[]): IntType | undefined {
    return this.typeOf(tokens).int;
  }

  call(name: string, values: Int[], depth: number): Int | undefined {
    const formula = this.find(name)?.formula;
    if (formula?.parameters.length !== values.length) return undefined;
    this.world.effort.spend(formula.body.length * 4);
    const home = new Scope(this.world, this.declared, this.isCpp, [], formula.prefixes);
    const given = new Map(formula.parameters.map(([own, type], at) => [own, cast(values[at], type)]));
    const names: Names = {
      value: (own) => given.get(own) ?? home.value(own),
      type: (tokens) => home.type(tokens),
      call: (...call) => home.call(...call),
    };
    const result = evaluate(formula.body, names, depth);
    return formula.returns ? cast(result, formula.returns) : result;
  }

  private exactly(key: string): Meaning | undefined {
    return this.declared.meanings.get(key) ?? this.world.meaning(key);
  }
}

function withoutBrackets(tokens: Token[], most = 8): Token[] {
  const isEnclosed = most > 0 && tokens[0]?.text === "(" && closerOf(tokens, 0) === tokens.length - 1;
  return isEnclosed ? withoutBrackets(tokens.slice(1, -1), most - 1) : tokens;
}

/** An item's ID, from what its value came to. */
export function idOf({ value, heldAs }: Meaning): Pick<Found, "id" | "heldAs"> {
  if (!value) return { id: undefined, heldAs };
  const number = Number(value.number);
  return { id: Number.isSafeInteger(number) ? number : value.number, heldAs: undefined };
}

/** The `field` of an item that has one. */
export function onlyField(name: string, value: string | undefined): Found["field"] {
  return (path) => (path === name && value !== undefined ? [value] : []);
}
