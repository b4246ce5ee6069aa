import { after, type Found, type Held, member, shown, unread } from "./found.js";
import { type Parts, Piece, shape, tidy } from "./outline.js";
import { Builds } from "./rust-builds.js";
import { INTEGER, type RustNames, type RustScope } from "./rust-names.js";
import { parseRust, rustValue } from "./rust-values.js";
import { integer, lazy } from "./values.js";

const ITEM = shape(/^(?<attributes>(?:#\s*\[ *\]\s*)*)(?:pub\b\s*(?:\( *\))?)?(?<rest>.*)/);
/** Macros often write `Add => 1`. */
const VARIANT = shape(
  /^(?:r#)?(?<name>NAME)\s*(?<payload>\( *\)|\{ *\})?\s*(?:=(?:>(?=\s*\d\w*$)|(?!>))(?<value>.+))?$/,
);
const ATTRIBUTE = /#\s*\[(?:[^[\]]|\[[^[\]]*\])*\]/g;
const NUMBERED = /\b(?<key>\w+)\s*[=(]\s*"?(?<number>\d[\dA-Fa-fxob_]*)(?:[ui]\d+)?"?\s*[,)]/dg;
/** As in `#[codec(index = 5)]`, `#[prost(tag = "5")]` and `#[n(5)]`, by which a library stores a variant. */
const ID_KEY = /^(index|tag|id|magic|n)$/;
/** What changes the numbers under which a library stores this variant, or those after it. */
const STORAGE = /^(?:serde|codec|borsh)\(.*\b(skip(?:_deserializing)?\b|use_discriminant=\w+)/;

/** An item or a variant. `rest` is what follows its attributes and its `pub`. */
export interface Declared {
  own: Piece;
  rest: Piece;
  attributes: string[];
  conditions: string[];
  /** The whole numbers in its attributes. */
  numbers: { key: string; number: Piece }[];
}

/** Without what only tests have. */
export function declaredIn(body: Piece, separator: RegExp): Declared[] {
  return body.split(separator).flatMap((own) => {
    const parts = own.match(ITEM) as Record<"attributes" | "rest", Piece>;
    const attributes = parts.attributes.insides().map(({ spelt }) => spelt);
    const conditions = attributes.flatMap((one) => /^cfg\((.*)\)$/.exec(one)?.[1] ?? []);
    const numbers = parts.attributes.insides().flatMap(numbersIn);
    const isTest = conditions.some((one) => /^(all\(([^()]*,)?)?test($|[,)])/.test(one));
    return isTest ? [] : { own, rest: parts.rest, attributes, conditions, numbers };
  });
}

function numbersIn({ file, start, text, code }: Piece): Declared["numbers"] {
  if (/^(cfg|repr|doc|deprecated|stable|unstable)\b/.test(code)) return [];
  const inCode = [...text.matchAll(NUMBERED)].filter(({ index }) => code[index] === text[index]);
  return inCode.map(({ groups, indices }) => {
    const [from, to] = indices?.groups?.number ?? [0, 0];
    return { key: groups?.key as string, number: new Piece(file, start + from, start + to) };
  });
}

/** Defines the variants at once, and gives their rows when asked, since a value may name a later one. */
export function readEnum(
  { own, attributes }: Declared,
  head: Parts,
  outer: RustScope & { condition: string; isInMacro?: boolean },
  names: RustNames,
): () => Found[] {
  const table = outer.module + head.name?.text;
  const variants = (head.body ? declaredIn(head.body.inside, /,/g) : []).map((variant) => {
    const { name, payload, value } = variant.rest.match(VARIANT) ?? {};
    const expression = value && parseRust(value);
    return { ...variant, name: expression?.kind === "malformed" ? undefined : name, payload, value, expression };
  });
  if (!head.body || (outer.isInMacro && variants.some(({ name }) => !name)))
    return () => [unread(table, own, { unguarded: "an enum in a macro's own syntax" }, table)];

  const repr = attributes.flatMap((one) => /\brepr\(([^()]*)/.exec(one)?.[1]?.split(",") ?? []).sort();
  if (head.type) repr.push(head.type.text);
  const type = repr.find((one) => INTEGER.test(one)) ?? "isize";
  const isPositional = goesByPosition(attributes);
  const builds = new Builds<() => Held>();
  const rows = variants.map(
    ({ own: text, name, payload, value, expression, conditions, numbers, attributes: ownAttributes }, position) => {
      if (!name) return () => unread(table, text, { flaw: "is not a variant" });
      const known = expression && lazy(() => rustValue(expression, type, names, { ...outer, self: table }));
      const counts = builds.add(conditions, known && (() => known().n ?? (value as Piece).spelt));
      const ids = (): Held[] => [...new Set(counts.map(({ written, steps }) => after(written?.() ?? 0n, steps)))];
      const onlyValue = lazy(() => {
        const [n, other] = ids();
        return typeof n === "bigint" && other === undefined ? { n } : {};
      });
      names.define(`${table}::${name.text}`, () => type, onlyValue);
      return (): Found => {
        const [id, ...others] = ids();
        if (id === undefined) return unread(table, text, { unguarded: "in no build that is counted" }, name.text);
        const fields: Record<string, string> = {};
        if (repr.length > 0) fields.repr = repr.join(", ");
        if (payload) fields.payload = tidy(payload.code.replace(ATTRIBUTE, ""));
        const stored = value || repr.length > 0 ? undefined : numbers.find(({ key }) => ID_KEY.test(key))?.number;
        for (const { key, number } of numbers) if (number !== stored) fields[key] = number.text;
        const storage = [...attributes, ...ownAttributes].flatMap((one) => STORAGE.exec(one)?.[1] ?? []);
        if (storage.length > 0) fields.storage = storage.join(", ");
        const shared = { fields, condition: outer.condition + conditions.join(), nameSpan: name };
        if (stored)
          return { ...member(table, name.text, text, stored, integer(stored.text).n ?? stored.text), ...shared };
        // Where the position is the ID too, the ID tells of any move.
        if (isPositional && id !== BigInt(position)) fields.position = String(position);
        return { ...member(table, name.text, text, value, id), ...shared, otherIds: others.map(shown) };
      };
    },
  );
  return () => rows.map((row) => row());
}

/** Serde and its like write a variant's position, whatever its discriminant. */
function goesByPosition(attributes: readonly string[]): boolean {
  const said = attributes.filter((one) => /\b(derive|serde)\(/.test(one)).join();
  return /(Serialize|Deserialize|Encode|Decode)\b/.test(said) && !/[(,](untagged|tag=|into=)/.test(said);
}
