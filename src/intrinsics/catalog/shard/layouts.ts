import { byText } from "../../../core/memo.js";
import { didYouMean } from "../../../core/near.js";
import { countOf, type Digit, type Dimension, type Layout, UNSPECIFIED } from "../../ptx/layout.js";
import type { Operand } from "../../ptx/operation.js";
import { Mistake } from "../mistake.js";
import type { Definition } from "../model.js";
import type { FieldReader } from "./field-reader.js";
import { prose } from "./prose.js";
import type { LayoutSpec, Shard } from "./schema.js";

const MAX_ELEMENTS = 65_536;

type Layouts = NonNullable<Definition["layouts"]>;

/** The layouts that an entry's `layouts` names, by operand. A blank name gives none. */
export function readLayouts(read: FieldReader, operands: readonly string[], specs: Shard["layout"] = {}): Layouts {
  const named = operands.map((operand) => [operand, read.member("layouts", operand)] as const);
  const layoutNamed = (name: string): Layouts[string] => {
    if (name === UNSPECIFIED) return name;
    const spec = Object.hasOwn(specs, name) ? specs[name] : undefined;
    if (!spec) {
      const help = didYouMean(name, [...Object.keys(specs), UNSPECIFIED], "add that table to the shard");
      throw new Mistake(`there is no table [layout.${name}]`, help, ["layouts"]);
    }
    try {
      const filled = Object.entries(spec).map(([key, value]) => [key, read.render("layouts", String(value))]);
      return layoutFrom(JSON.stringify(filled));
    } catch (error) {
      throw error instanceof Mistake ? new Mistake(error.message, error.help, ["layout", name]) : error;
    }
  };
  return Object.fromEntries(named.filter(([, name]) => name).map(([operand, name]) => [operand, layoutNamed(name)]));
}

/** Thousands of entries have about a hundred layouts between them. */
const layoutFrom = byText((filled) => readLayout(Object.fromEntries(JSON.parse(filled))));

/** Every digit stands once in a position and once in a number, so a layout covers its matrix exactly. */
function readLayout(spec: Partial<Record<keyof LayoutSpec, string>>): Layout {
  const text = (key: keyof LayoutSpec): string => prose(spec[key] ?? "");
  const words = (key: keyof LayoutSpec): string[] => text(key).match(/\S+/g) ?? [];
  const unused = new Map<string, Digit>();
  const define = (dimension: Dimension, length: string): number => {
    const size = positive(length);
    for (const [name, digit] of digitsAlong(dimension, words(dimension), size)) {
      if (unused.has(name)) throw new Mistake(`the digit \`${name}\` is defined twice`, "rename one of them");
      unused.set(name, digit);
    }
    return size;
  };
  const take = (name: string): Digit => {
    const digit = unused.get(name);
    if (digit && unused.delete(name)) return digit;
    throw new Mistake(`the digit \`${name}\` is unknown, or used twice`, "use each digit of `row` and `column` once");
  };
  const numberOf = (key: "thread" | "element"): Digit[] =>
    words(key)
      .map(take)
      .filter(({ size }) => size > 1)
      .reverse();

  const size = {
    row: define("row", text("rows")),
    column: define("column", text("columns")),
    copy: define("copy", text("copies") || "1"),
  };
  if (size.row * size.column * size.copy > MAX_ELEMENTS)
    throw new Mistake(`the layout has more than the limit of ${MAX_ELEMENTS} elements`, "check its size");
  const [thread, element] = [numberOf("thread"), numberOf("element")];
  const [left] = unused.keys();
  if (left) throw new Mistake(`nothing chooses the digit \`${left}\``, "add it to `thread` or `element`");
  return { matrix: text("matrix"), size, thread, element, note: text("note") };
}

/** `words` are `name:size`, most significant first. One may leave its size out, and takes what the others leave. */
function digitsAlong(dimension: Dimension, words: readonly string[], length: number): [string, Digit][] {
  const written = words.map((word) => {
    const [name = "", size] = word.split(/:(.*)/);
    return { name, size: size === undefined ? undefined : positive(size) };
  });
  const rest = Math.floor(length / countOf(written.map(({ size = 1 }) => ({ size }))));
  const digits = written.map(({ name, size = rest }) => ({ name, size }));
  if (countOf(digits) !== length) {
    throw new Mistake(
      `the digits of \`${dimension}\`, "${words.join(" ")}", do not count to ${length}`,
      `make their sizes multiply to ${length}; at most one may leave its size out`,
    );
  }
  return digits.map(({ name, size }, n) => [name, { size, dimension, step: countOf(digits.slice(n + 1)) }]);
}

function positive(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new Mistake(`"${text}" is not valid as a size`, "write a whole number, such as 8");
}

/** Each layout must belong to an operand, and fill that operand's registers evenly. */
export function checkLayouts(entry: Definition): void {
  if (!entry.layouts) return;
  for (const [name, layout] of Object.entries(entry.layouts)) {
    const isIt = (operand: Operand): boolean => operand.name === name && operand.fixed === undefined;
    const type = (entry.args.find(isIt) ?? entry.results.find(isIt))?.type;
    if (!type) {
      const help = 'correct the name, or make its layout "" where the entry lacks it';
      throw new Mistake(`\`${name}\` has a layout, but is no operand`, help, ["layouts"]);
    }
    if (layout === UNSPECIFIED || type.kind !== "array" || countOf(layout.element) % type.length === 0) continue;
    throw new Mistake(
      `the layout gives a thread ${countOf(layout.element)} elements, but \`${name}\` has ${type.length} registers`,
      "correct the size of the matrix, or the digits of `element`",
      ["layouts"],
    );
  }
}
