import { loadGo } from "../../../core/libraries.js";
import { memoize, once } from "../../../core/memo.js";
import { type Found, implied, languageReader, member, overlooked, settle, unread } from "./found.js";
import { outline, type Piece, shape, tokensOf } from "./outline.js";
import {
  calculate,
  character,
  type Expression,
  evaluate,
  integer,
  lazy,
  type Meaning,
  OTHER,
  parseValue,
  type Value,
} from "./values.js";

const grammar = once(() => loadGo().parser.configure({ strict: true }));
const tokens = tokensOf({
  comment: [/\/\/[^\n]*/, /\/\*[\s\S]*?\*\//],
  string: [/"[^"\\\n]*(?:\\.[^"\\\n]*)*"/, /`[^`]*`/, /'(?:\\.[^'\n]{0,8}|[^'\n]{1,2})'/],
  open: [/\/\*|["'`]/],
});

/** A line ends a statement, unless it ends in an operator or a comma. */
const END = /;|(?<=[\w\x80-\uffff")\]}])[ \t]*\n/g;
const SPEC = shape(/^(?<names>NAME(?:\s*,\s*NAME)*)(?:(?<type>\s[^=]*)?=(?<values>.+))?$/);
const TYPE = shape(/^(?<name>NAME)(?:\s*=\s*|\s+)(?<type>[\w.]+)$/);
const FUNCTION = shape(/^func\s*(?:\( *\)\s*)?(?<name>NAME)/);
/** `{ return 10, 11 }`, or `case Add: return 1`. */
const RETURNS_NUMBER = /^[^{]*\{\s*return\s+-?\d[\w\s,]*\}$|:\s*return\s+-?\d\w*\s*(?:case|default|\})/;
const STRUCT = shape(/^(?<name>NAME)[^{]*\bstruct\s*\{ *\}$/);
/** A field's tag with a number of its own, such as `protobuf:"bytes,2,opt"`, `cbor:"1,keyasint"` or `asn1:"tag:0"`. */
const NUMBERED_TAG = /\b(\w+):"(?:[^"]*,)?(?:tag:)?(-?\d+)[",]/;
/** The tags whose numbers are sure to be IDs. */
const WIRE_FORMATS = /^(protobuf|thrift|cbor)$/;
const INTEGER = /^(u?int(8|16|32|64)?|uintptr|byte|rune)$/;
const NO_INTEGER = /^(string|bool|float\d+|complex\d+)$/;
const SYNONYMS: Record<string, string> = { byte: "uint8", rune: "int32" };

interface Constant {
  name: Piece;
  own: Piece;
  /** Its own, or the one that it repeats. */
  expression: Piece;
  iota: number;
  /** Where its `const` starts. */
  block: number;
  /** It stands beside another, as in `A, B = 1, 2`. */
  isShared: boolean;
  value(): Value;
}

export const goReader = languageReader((text, path) => {
  const file = new GoFile();
  const others: Found[] = [];
  for (const statement of outline(text, path, { tokens }).split(END)) {
    const { name } = statement.match(FUNCTION) ?? {};
    if (name && RETURNS_NUMBER.test(statement.code))
      others.push(
        unread("*", statement, { unguarded: "a function that returns a number as it is written" }, name.text),
      );
    const [keyword] = /^(const|type|var)\b/.exec(statement.flat) ?? [];
    if (!keyword) continue;
    const rest = statement.slice(keyword.length);
    const isBlock = /^\( *\)$/.test(rest.flat);
    const specs = isBlock ? rest.inside.split(END) : [rest];
    if (keyword === "const") file.addConstants(specs, isBlock ? undefined : statement);
    if (keyword === "type") file.addTypes(specs);
    for (const spec of keyword === "const" ? [] : specs)
      others.push(...(keyword === "type" ? taggedFields(spec) : overlooked(firstName(spec), spec)));
  }
  return [...file.items(text), ...others];
});

function taggedFields(type: Piece): Found[] {
  const table = type.match(STRUCT)?.name?.text;
  return (table ? type.inside.split(END) : []).flatMap((field) => {
    const [, key, id] = NUMBERED_TAG.exec(field.text) ?? [];
    if (!table || !key) return [];
    const item = implied(member(table, firstName(field), field, undefined, BigInt(id as string)));
    const isSure = WIRE_FORMATS.test(key) && !field.flat.includes("{");
    return { ...item, kind: "struct", unguarded: isSure ? undefined : "a field with a number in its tag" };
  });
}

const firstName = ({ code }: Piece): string => code.split(/[\s,=]/, 1)[0] as string;

class GoFile {
  private readonly constants: Constant[] = [];
  private readonly byName = new Map<string, Constant>();
  private readonly types = new Map<string, string>();

  addTypes(specs: readonly Piece[]): void {
    for (const { name, type } of specs.map((spec) => spec.match(TYPE) ?? {}))
      if (name && type) this.types.set(name.text, type.text);
  }

  addConstants(specs: readonly Piece[], statement: Piece | undefined): void {
    let repeated: { type?: string; values: Piece[] } = { values: [] };
    for (const [iota, spec] of specs.entries()) {
      const parts = spec.match(SPEC);
      if (parts?.values) repeated = { type: parts.type?.spelt || undefined, values: parts.values.split() };
      const [names, { type, values }] = [parts?.names?.split(), repeated];
      if (names?.length !== values.length) throw spec.malformed("this constant lacks a name or a value");
      for (const [at, name] of names.entries()) {
        if (name.text === "_") continue;
        const expression = values[at] as Piece;
        const value = lazy(() => this.convert(evaluate(parseGo(expression), this.meaning(iota)), type));
        const constant = {
          name,
          own: statement ?? spec,
          expression,
          iota,
          block: specs[0]?.start ?? 0,
          isShared: names.length > 1,
          value,
        };
        this.constants.push(constant);
        this.byName.set(name.text, constant);
      }
    }
  }

  items(text: string): Found[] {
    const counted = new Map<Found, number>();
    const found = this.constants.flatMap((constant) => {
      const item = this.itemOf(constant);
      if (item?.scope !== undefined && usesIota(constant)) counted.set(item, constant.block);
      return item ?? [];
    });
    const items = settle(found, text);
    // What one `iota` counts is one table, whatever its names and its blank lines.
    const tables = new Map<number, string>();
    for (const [item, block] of counted) {
      tables.set(block, tables.get(block) ?? item.table);
      Object.assign(item, { table: tables.get(block), unguarded: undefined });
    }
    return items;
  }

  private itemOf(constant: Constant): Found | undefined {
    const { name, own, expression, iota, isShared, value } = constant;
    const { n, type = "int", isOther } = value();
    const isEnum = !INTEGER.test(type) && !NO_INTEGER.test(type) && type !== "time.Duration";
    if (isOther && !isEnum) return undefined;
    const isWritten = expression.start > own.start && !usesIota(constant);
    const id = n ?? expression.spelt.replace(/\biota\b/g, String(iota));
    const item = member(isEnum ? type : "", name.text, own, isWritten ? expression : undefined, id);
    if (isShared) implied(item);
    if (!isEnum) return { ...item, scope: "" };
    return this.types.has(type) ? { ...item, fields: { type: this.underlying(type) } } : item;
  }

  private underlying(type: string): string {
    let name = type;
    for (let steps = 0; steps < 32; steps++) name = this.types.get(name) ?? name;
    return Object.hasOwn(SYNONYMS, name) ? (SYNONYMS[name] as string) : name;
  }

  private convert(value: Value, type = value.type): Value {
    const underlying = this.underlying(type ?? "");
    if (NO_INTEGER.test(underlying)) return { ...OTHER, type };
    // `1e3` is a whole number once it has such a type.
    return INTEGER.test(underlying) ? { n: value.n, type } : { ...value, type };
  }

  private meaning(iota: number): Meaning {
    return {
      literal: ({ text }) => (text[0] === "'" ? character(text) : goNumber(text)),
      name: ({ text }) => {
        if (text === "iota") return { n: BigInt(iota) };
        if (/^time\.(\w*[sS]econd|Minute|Hour)$/.test(text)) return { ...OTHER, type: "time.Duration" };
        return this.byName.get(text)?.value() ?? (/^(true|false)$/.test(text) ? OTHER : {});
      },
      call: ({ text }, [operand = {}]) =>
        /^(len|cap|min|max|real|imag|complex|unsafe\.\w+)$/.test(text) ? {} : this.convert(operand, text),
      operator: ({ text }, operands) => {
        const [left = {}, right] = operands;
        const type = /<<|>>/.test(text) ? left.type : (left.type ?? right?.type);
        if (/^([<>]=?|[!=]=?|&&|\|\|)$/.test(text)) return OTHER;
        return { ...(text === "^" && !right ? this.complement(left) : calculate(text, operands)), type };
      },
    };
  }

  /** `^0` is -1, and `^uint8(0)` is 255. The width of `uint`, or of another file's type, is not known. */
  private complement(operand: Value): Value {
    const type = this.underlying(operand.type ?? "int");
    if (type.startsWith("int")) return calculate("~", [operand]);
    const bits = /^uint(\d\d?)$/.exec(type)?.[1];
    return bits ? calculate("^", [operand, { n: (1n << BigInt(bits)) - 1n }]) : {};
  }
}

const usesIota = ({ expression }: Constant): boolean => /\biota\b/.test(expression.code);

/** `010` is eight. */
const goNumber = (text: string): Value => integer(text.replace(/^0(?=[\d_]+$)/, "0o"));

/** The grammar takes `1 + a.Op(2)` for `((1 + a).Op)(2)`. So it is shown `1 + a_Op{2}`, which binds as Go does. */
const parseGo = memoize((value: Piece): Expression => {
  const closers: string[] = [];
  const code = value.code.replace(/\b[a-z_][\w.]*\(?|[()]/gi, (token) => {
    if (token === ")") return closers.pop() as string;
    if (token.endsWith("(")) closers.push(token === "(" ? ")" : "}");
    return token === "(" ? token : token.replaceAll(".", "_").replace("(", "{");
  });
  return parseValue(value, grammar, code);
});
