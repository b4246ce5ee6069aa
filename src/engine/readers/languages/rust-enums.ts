import { after, type Found, type Held, member, shown, unread } from "./found.js";
import { type Parts, type Piece, shape, tidy } from "./outline.js";
import { Builds } from "./rust-builds.js";
import { INTEGER, type RustNames, type RustScope } from "./rust-names.js";
import { parseRust, rustValue } from "./rust-values.js";
import { lazy } from "./values.js";

const ITEM = shape(/^(?<attributes>(?:#\s*\[ *\]\s*)*)(?:pub\b\s*(?:\( *\))?)?(?<rest>.*)/);
/** Macros often write `Add => 1`. */
const VARIANT = shape(
  /^(?:r#)?(?<name>NAME)\s*(?<payload>\( *\)|\{ *\})?\s*(?:=(?:>(?=\s*\d\w*$)|(?!>))(?<value>.+))?$/,
);
const ATTRIBUTE = /#\s*\[(?:[^[\]]|\[[^[\]]*\])*\]/g;

/** An item or a variant. `rest` is what follows its attributes and its `pub`. */
export interface Declared {
  own: Piece;
  rest: Piece;
  attributes: string[];
  conditions: string[];
}

/** Without what only tests have. */
export function declaredIn(body: Piece, separator: RegExp): Declared[] {
  return body.split(separator).flatMap((own) => {
    const parts = own.match(ITEM) as Record<"attributes" | "rest", Piece>;
    const attributes = parts.attributes.insides().map(({ spelt }) => spelt);
    const conditions = attributes.flatMap((one) => /^cfg\((.*)\)$/.exec(one)?.[1] ?? []);
    const isTest = conditions.some((one) => /^(all\(([^()]*,)?)?test($|[,)])/.test(one));
    return isTest ? [] : { own, rest: parts.rest, attributes, conditions };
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
  const rows = variants.map(({ own: text, name, payload, value, expression, conditions }, position) => {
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
      // Where the position is the ID too, the ID tells of any move.
      if (isPositional && id !== BigInt(position)) fields.position = String(position);
      const [row, condition] = [member(table, name.text, text, value, id), outer.condition + conditions.join()];
      return { ...row, fields, otherIds: others.map(shown), condition, nameSpan: name };
    };
  });
  return () => rows.map((row) => row());
}

/** Serde and its like write a variant's position, whatever its discriminant. */
function goesByPosition(attributes: readonly string[]): boolean {
  const said = attributes.filter((one) => /\b(derive|serde)\(/.test(one)).join();
  return /(Serialize|Deserialize|Encode|Decode)\b/.test(said) && !/[(,](untagged|tag=|into=)/.test(said);
}
