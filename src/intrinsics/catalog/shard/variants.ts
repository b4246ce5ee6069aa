import { byText, memoize } from "../../../core/memo.js";
import { didYouMean } from "../../../core/near.js";
import { atKey, Mistake } from "../mistake.js";
import type { Axes, Condition, Fields, Form, Shard } from "./schema.js";
import type { Binding } from "./template.js";

/** The most combinations that the forms of one shard may have, before exclusions. */
export const MAX_COMBINATIONS = 20_000;

/** One combination of a form's axes, and the fields that apply to it. */
export interface Variant {
  bindings: ReadonlyMap<string, Binding>;
  fields: Fields & Record<(typeof TABLES)[number], Record<string, string>>;
  /** The indexes of the overrides that apply. */
  overrides: readonly number[];
}

/** The fields that are merged name by name. Any other is replaced whole. */
const TABLES = ["operands", "vars", "omit", "layouts", "typical"] as const;

type Axis = readonly [name: string, values: Binding[]];

/** The number of combinations that a form has, found without building them. */
export function countCombinations(form: Form, shard: Shard): number {
  return rowsOf(form, shard).reduce((sum, row) => sum + row.reduce((size, [, values]) => size * values.length, 1), 0);
}

export function expandForm(form: Form, shard: Shard): Variant[] {
  const { exclude = [], override = [] } = form;
  const all = rowsOf(form, shard).flatMap(combine);
  const excludes = exclude.map(matcher);
  const kept = all.filter((bindings) => !excludes.some((matches) => matches(bindings)));
  const whens = override.map(({ when }) => matcher(when));
  requireUse("exclude", excludes, all);
  requireUse("override", whens, kept);
  if (form.count !== undefined && form.count !== kept.length) {
    throw new Mistake(
      `the form gives ${kept.length} entries, but its count is ${form.count}`,
      `if that is meant, write: count = ${kept.length}`,
      ["count"],
    );
  }

  const indexes = [...whens.keys()];
  const merged = new Map<string, Variant["fields"]>();
  return kept.map((bindings) => {
    const overrides = indexes.filter((index) => whens[index]?.(bindings));
    const key = overrides.join();
    const fields =
      merged.get(key) ?? merge([shard.defaults ?? {}, form, ...overrides.map((index) => override[index] ?? {})]);
    merged.set(key, fields);
    return { bindings, fields, overrides };
  });
}

function merge(layers: Fields[]): Variant["fields"] {
  const tables = TABLES.map((key) => [key, asStrings(Object.assign({}, ...layers.map((layer) => layer[key])))]);
  return Object.assign({}, ...layers, Object.fromEntries(tables));
}

function asStrings(table: Record<string, string | number>): Record<string, string> {
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, String(value)]));
}

/** A value is one object in every row, as variants share what they can by the identity of their values. */
const bindingsIn = memoize((table: NonNullable<Shard["axes"]>[string]) =>
  byText((value): Binding => ({ value, attributes: asStrings(table[value] ?? {}) })),
);
const NO_TABLE = {};

/** A row's own axes replace those of the same name in `axes`. */
function rowsOf({ axes, rows }: Form, shard: Shard): Axis[][] {
  return atKey(rows ? "rows" : "axes", () =>
    (rows ?? [{}]).map((row) =>
      Object.entries({ ...axes, ...row }).map(([name, spec]): Axis => [name, valuesOf(name, spec, shard.axes ?? {})]),
    ),
  );
}

function valuesOf(name: string, spec: Axes[string], shared: NonNullable<Shard["axes"]>): Binding[] {
  let table = Object.hasOwn(shared, name) ? shared[name] : undefined;
  let values: string[];
  const [, reference, subset] = (typeof spec === "string" && spec.match(/^@(\w+)(?::(.*))?$/)) || [];
  if (reference) {
    if (!Object.hasOwn(shared, reference)) {
      throw new Mistake(
        `there is no table [axes.${reference}]`,
        didYouMean(reference, Object.keys(shared), "add that table to the shard"),
      );
    }
    table = shared[reference];
    values = subset?.trim().split(/\s+/) ?? Object.keys(table ?? {});
  } else if (typeof spec === "object" && !Array.isArray(spec)) {
    table = spec;
    values = Object.keys(spec);
  } else {
    values = [spec].flat().map(String);
  }
  if (values.length === 0) throw new Mistake(`axis \`${name}\` has no values`, "give it a value, or remove it");
  return values.map(bindingsIn(table ?? NO_TABLE));
}

function combine(axes: Axis[]): Map<string, Binding>[] {
  const combinations: Map<string, Binding>[] = [];
  const count = axes.reduce((size, [, values]) => size * values.length, 1);
  for (let number = 0; number < count; number++) {
    // The number's digits, each in the base of its axis, choose the values.
    const bindings = new Map<string, Binding>();
    let place = count;
    for (const [name, values] of axes) {
      place /= values.length;
      bindings.set(name, values[Math.floor(number / place) % values.length] as Binding);
    }
    combinations.push(bindings);
  }
  return combinations;
}

type Matcher = (bindings: ReadonlyMap<string, Binding>) => boolean;

function matcher(condition: Condition): Matcher {
  const tests = Object.entries(condition).map(([name, values]) => ({
    name,
    values: new Set<unknown>([values].flat().map(String)),
  }));
  return (bindings) => tests.every(({ name, values }) => values.has(bindings.get(name)?.value));
}

function requireUse(key: string, matchers: Matcher[], combinations: Map<string, Binding>[]): void {
  const unused = matchers.findIndex((matches) => !combinations.some(matches));
  if (unused === -1) return;
  throw new Mistake(
    `${key} number ${unused + 1} matches no combination`,
    "check its axis names and values, or remove it",
    [key, unused],
  );
}
