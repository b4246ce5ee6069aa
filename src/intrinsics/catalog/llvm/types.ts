import { memoize } from "../../../core/memo.js";
import type { Operation } from "../../ptx/operation.js";
import { Mistake } from "../mistake.js";
import type { ImportedRecord, ImportedValue } from "./imported.js";

const FLOATS: Readonly<Record<string, string>> = { f16: "half", bf16: "bfloat", f32: "float", f64: "double" };
const OVERLOADS: Readonly<Record<string, { accepts: RegExp; example: string }>> = {
  anyint: { accepts: /^(v\d+)?i\d/, example: "i32" },
  anyfloat: { accepts: /^(v\d+)?b?f\d/, example: "f32" },
  anyptr: { accepts: /^p/, example: "p0" },
  any: { accepts: /./, example: "i32" },
};

/** The LLVM type for a name as TableGen and overload suffixes spell it: `i32`, `f16`, `v2bf16`, `p3`. */
export function typeOfSuffix(suffix: string): string | undefined {
  const [, space] = suffix.match(/^p(\d+)$/) ?? [];
  if (space) return space === "0" ? "ptr" : `ptr addrspace(${space})`;
  const [, length, element] = suffix.match(/^(?:v(\d+))?(i\d+|b?f16|f32|f64)$/) ?? [];
  const scalar = element && (FLOATS[element] ?? element);
  return length ? `<${length} x ${scalar}>` : scalar;
}

function overloadsOf({ results, params }: ImportedRecord): { accepts: RegExp; example: string }[] {
  return results.concat(params).flatMap(({ type }) => (type.startsWith("any") ? (OVERLOADS[type] ?? []) : []));
}

/** An overload that suits the record's kinds of type. Whether it lowers is for a probe to say. */
export function exampleOverload(record: ImportedRecord): string {
  return overloadsOf(record)
    .map(({ example }) => example)
    .join(" ");
}

export interface Instance extends Pick<ImportedRecord, "results" | "params"> {
  llvm: NonNullable<Operation["llvm"]>;
}

type Values = Omit<Instance, "llvm">;

/** Records with the same lists keep sharing them under each overload. */
const filledLists = memoize((_results: Values["results"]) =>
  memoize((_params: Values["params"]) => new Map<string, Values & { suffix: string }>()),
);

/** The record with its overloaded types filled in from suffixes such as `i32 p3`. */
export function instantiate(record: ImportedRecord, overload: string): Instance {
  const { symbol } = record;
  const known = filledLists(record.results)(record.params);
  const filled = known.get(overload) ?? fillOverloads(record, overload);
  known.set(overload, filled);
  return { llvm: { symbol, name: symbol + filled.suffix }, results: filled.results, params: filled.params };
}

function fillOverloads(record: ImportedRecord, overload: string): Values & { suffix: string } {
  const { symbol, results, params } = record;
  const suffixes = overload.split(/[\s,.]+/).filter(Boolean);
  const wanted = overloadsOf(record);
  const types = suffixes.map((suffix, n) => (wanted[n]?.accepts.test(suffix) ? typeOfSuffix(suffix) : undefined));
  if (suffixes.length !== wanted.length || types.includes(undefined)) {
    throw wanted.length === 0
      ? new Mistake(`${symbol} is not overloaded`, "remove `overload`")
      : new Mistake(
          `${symbol} is overloaded, and "${overload}" does not give its types`,
          `write them as in: overload = "${exampleOverload(record)}"`,
        );
  }
  let next = 0;
  const fill = (value: ImportedValue): ImportedValue => {
    const index = value.type.startsWith("any") ? next++ : Number(value.type.match(/^match:(\d+)$/)?.[1]);
    const type = types[index];
    return type ? { ...value, type } : value;
  };
  const suffix = ["", ...suffixes].join(".");
  return wanted.length === 0
    ? { suffix, results, params }
    : { suffix, results: results.map(fill), params: params.map(fill) };
}
