import { memoize } from "../../../core/memo.js";
import {
  ADDRESS_SPACES,
  type Operand,
  pointerType,
  type Range,
  rangeOf,
  type Scalar,
  type Space,
  type ValueType,
} from "../../ptx/operation.js";
import type { ImportedValue } from "../llvm/imported.js";
import { Mistake } from "../mistake.js";
import type { OperandSpec } from "./operand-spec.js";

/** For each type that a shard may name: what callers see, and the LLVM types that it can stand for, the usual one first. */
const ELEMENTS = new Map<string, { scalar: Scalar; format?: Operand["format"]; llvm: readonly string[] }>([
  ["bool", { scalar: "bool", llvm: ["i1"] }],
  ["u8", { scalar: "u8", llvm: ["i8"] }],
  ["i8", { scalar: "i8", llvm: ["i8"] }],
  ["u16", { scalar: "u16", llvm: ["i16"] }],
  ["i16", { scalar: "i16", llvm: ["i16"] }],
  ["u32", { scalar: "u32", llvm: ["i32", "<4 x i8>", "ptr addrspace(6)"] }],
  ["i32", { scalar: "i32", llvm: ["i32"] }],
  ["u64", { scalar: "u64", llvm: ["i64"] }],
  ["i64", { scalar: "i64", llvm: ["i64"] }],
  ["u128", { scalar: "u128", llvm: ["i128"] }],
  ["f32", { scalar: "f32", llvm: ["float"] }],
  ["f64", { scalar: "f64", llvm: ["double"] }],
  ["f16", { scalar: "u16", format: "f16", llvm: ["i16", "half"] }],
  ["bf16", { scalar: "u16", format: "bf16", llvm: ["i16", "bfloat"] }],
  ["f16x2", { scalar: "u32", format: "f16x2", llvm: ["i32", "<2 x half>"] }],
  ["bf16x2", { scalar: "u32", format: "bf16x2", llvm: ["i32", "<2 x bfloat>"] }],
]);

const DEFAULT_ELEMENTS = new Map(
  [...ELEMENTS].reverse().flatMap(([name, { llvm }]) => llvm.map((type) => [type, name] as const)),
);
const SPACES = new Map((Object.keys(ADDRESS_SPACES) as Space[]).map((space) => [pointerType(space), space]));

/** An operand that starts at this value of LLVM's. An array is one vector, or as many values of that type. */
const boundTo = memoize((first: ImportedValue) =>
  memoize((spec: OperandSpec): Operand => {
    const [, lanes, laneType] = (!DEFAULT_ELEMENTS.has(first.type) && first.type.match(/^<(\d+) x (.+)>$/)) || [];
    const length = spec.length ?? Number(lanes ?? 1);
    if (!laneType) return bind(spec, first, Array(length).fill(first.type), length);
    if (length === Number(lanes)) return bind(spec, { ...first, type: laneType }, [first.type], length);
    throw new Mistake(`\`${spec.name}\` has ${length} elements, and LLVM has ${first.type}`, `give it ${lanes}`);
  }),
);

/** Joins a shard's operands to LLVM's parameters or results, in order. They have no descriptions yet. */
export function bindToLlvm(specs: readonly OperandSpec[], values: readonly ImportedValue[]): Operand[] {
  const miscount = (few: boolean): Mistake =>
    new Mistake(
      `the operands stand for ${few ? "fewer" : "more"} values than LLVM has`,
      `LLVM has (${values.map(({ type }) => type).join(", ")})`,
    );
  let next = 0;
  const operands = specs.map((spec) => {
    const first = values[next];
    if (!first) throw miscount(false);
    const operand = boundTo(first)(spec);
    const start = next;
    next += operand.llvmTypes.length;
    if (next > values.length) throw miscount(false);
    for (let n = start + 1; n < next; n++) {
      if (values[n]?.type === first.type) continue;
      const types = values.slice(start, next).map(({ type }) => type);
      throw new Mistake(
        `the array \`${spec.name}\` would stand for (${types.join(", ")})`,
        "correct its length, or split it",
      );
    }
    return operand;
  });
  if (next < values.length) throw miscount(true);
  return operands;
}

/** An operand of a plain PTX entry, which has no LLVM record to take its type from. */
export const bindPlain = memoize((spec: OperandSpec): Operand => {
  if (!spec.element)
    throw new Mistake(
      `\`${spec.name}\` needs a type, as the entry has no LLVM intrinsic`,
      `write it as in \`${spec.name}: u32\``,
    );
  const type = spec.pointer || spec.space ? pointerType(spec.space) : (ELEMENTS.get(spec.element)?.llvm[0] ?? "");
  const length = spec.length ?? 1;
  return bind(spec, { type }, Array(length).fill(type), length);
});

function bind(spec: OperandSpec, value: ImportedValue, llvmTypes: string[], length: number): Operand {
  const { name, fixed, values } = spec;
  const llvmSpace = SPACES.get(value.type);
  // LLVM types some cluster addresses as `shared`, where converting another block's pointer to that is undefined.
  const space = llvmSpace === "shared" && spec.space === "shared::cluster" ? spec.space : llvmSpace;
  const isPointer = space !== undefined && space !== "tmem";
  const elementName = spec.element ?? (isPointer ? "u8" : DEFAULT_ELEMENTS.get(value.type));
  if (!elementName)
    throw new Mistake(`\`${name}\` has the LLVM type ${value.type}, which no binding can pass`, "exclude the record");
  const element = ELEMENTS.get(elementName);
  if (!element) throw new Mistake(`"${elementName}" is no type`, `use one of: ${[...ELEMENTS.keys()].join(" ")}`);
  const suits = isPointer
    ? length === 1 && (spec.pointer || !spec.element)
    : !spec.pointer && element.llvm.includes(value.type);
  if (!suits || (spec.space ?? space) !== space) {
    const usual = isPointer ? `*mut u8 ${space}` : DEFAULT_ELEMENTS.get(value.type);
    throw new Mistake(
      `the type of \`${name}\` does not suit LLVM's ${value.type}`,
      `use a type of that size and kind, such as ${usual}`,
    );
  }

  const { scalar, format } = element;
  const mutable = spec.pointer ? spec.pointer === "mut" : !value.attributes?.includes("ReadOnly");
  const type: ValueType = isPointer
    ? { kind: "pointer", scalar, mutable }
    : length > 1
      ? { kind: "array", scalar, length }
      : { kind: "scalar", scalar };
  const immediate = spec.immediate || value.immediate;
  const range = spec.range ?? value.range;
  if (range || immediate || fixed !== undefined) requireWithin(spec, type, value.range);
  return {
    name,
    type,
    llvmTypes,
    space,
    format: isPointer ? undefined : format,
    immediate,
    inout: spec.inout,
    range,
    values,
    fixed,
    description: "",
  };
}

function requireWithin({ name, range, fixed }: OperandSpec, type: ValueType, llvmRange: Range | undefined): void {
  if (type.kind !== "scalar" || type.scalar.startsWith("f")) {
    throw new Mistake(
      `\`${name}\` is no integer, so it cannot be constant, fixed or ranged`,
      "remove `const`, `in` and `=` from it",
    );
  }
  const [low, high] = llvmRange ?? rangeOf(type.scalar);
  const [from, to] = fixed === undefined ? (range ?? [low, high]) : [fixed, fixed + 1];
  if (from >= low && to <= high) return;
  throw new Mistake(
    `\`${name}\` goes outside ${low}..${high}, the range that ${llvmRange ? "LLVM" : "its type"} allows`,
    "keep it inside that range, which is half-open",
  );
}
