import type { Support, TargetTable } from "./targets.js";

/** Half-open, as in LLVM: `[0, 256]` allows 0 to 255. */
export type Range = readonly [number, number];

export type Scalar = "bool" | "u8" | "i8" | "u16" | "i16" | "u32" | "i32" | "u64" | "i64" | "u128" | "f32" | "f64";

export type Space = "generic" | "global" | "shared" | "shared::cluster" | "const" | "local" | "param" | "tmem";

/**
 * The type that a caller sees. Half-precision values travel as their bits (`u16`, or `u32` for a pair), and a tensor
 * memory address as a `u32`. A caller's pointer is always generic; bindings convert it to the operand's `space`.
 */
export type ValueType =
  | { kind: "scalar"; scalar: Scalar }
  | { kind: "array"; scalar: Scalar; length: number }
  | { kind: "pointer"; scalar: Scalar; mutable: boolean };

/** An argument or a result. */
export interface Operand {
  name: string;
  type: ValueType;
  /**
   * The LLVM types of the consecutive parameters or results that it stands for. An array is either several of them
   * (four times `<2 x half>`) or one vector (`<4 x i32>`).
   */
  llvmTypes: readonly string[];
  /** For an address: the state space that the instruction expects. */
  space?: Space;
  /** What the bits of an integer hold, where they are not an integer. */
  format?: "f16" | "f16x2" | "bf16" | "bf16x2";
  /** The caller must pass a compile-time constant. */
  immediate?: true;
  /** An argument that the instruction also writes, in the same registers. */
  inout?: true;
  /** The values that an argument may have, or that a result can have. */
  range?: Range;
  /** Where only some values in `range` are allowed: those, ascending. */
  values?: readonly number[];
  /** The constant that this entry always passes. Callers do not see such an argument. A `bool` is 0 or 1. */
  fixed?: number;
  description: string;
}

/** `volatile`: the call must be neither dropped nor merged with another, though it touches no visible memory. */
export type Effect = "reads" | "writes" | "volatile" | "convergent" | "noreturn";

/** Everything that is needed to call one operation and to prove what it becomes. */
export interface Operation {
  id: string;
  /** `null` for plain PTX. `symbol` is the record's name; `name` adds the overload suffixes, and is what IR calls. */
  llvm: { symbol: string; name: string } | null;
  /** In LLVM's order, fixed ones included. */
  args: readonly Operand[];
  results: readonly Operand[];
  /**
   * The instructions that must come out, in order, with no semicolons: `add.s32 $d, $a, $b`. `$name` is an
   * operand (an array gives its elements, separated by commas), `$name.2` is one element, and `_` is any operand.
   */
  ptx: readonly string[];
  /** The opcode and modifiers of the first of them. */
  instruction: string;
  /** Whole inline assembly, written like `ptx`, where that is not usable as it stands (it needs a scratch register). */
  asm?: string;
  /** Empty for a pure operation. */
  effects: readonly Effect[];
  /** Oldest target first. Operations with the same claim share one array. */
  support: readonly Support[];
  /** The targets among which `support` was chosen. Absent unless the lock adds to those that every catalog has. */
  targetTable?: TargetTable;
  /** The oldest PTX version on any target. */
  minimumPtx: string;
  /** For a form that PTX has removed: the last version that has it. */
  maximumPtx?: string;
  /** An option that the `.target` directive must carry, such as `texmode_independent`. */
  targetOption?: string;
}

/** The arguments that a caller passes. */
export function publicArgs({ args }: Pick<Operation, "args">): Operand[] {
  return args.filter((arg) => arg.fixed === undefined);
}

/** The operands that the instruction writes: its results, then the arguments that it updates. */
export function writtenOperands({ args, results }: Pick<Operation, "args" | "results">): readonly Operand[] {
  return args.some((arg) => arg.inout) ? [...results, ...args.filter((arg) => arg.inout)] : results;
}

export function bitsOf(scalar: Scalar): number {
  return scalar === "bool" ? 1 : Number(scalar.slice(1));
}

/** The values of an integer type, or of one that is as signed and has these bits. */
export function rangeOf(scalar: Scalar, bits = bitsOf(scalar)): Range {
  return scalar.startsWith("i") ? [-(2 ** (bits - 1)), 2 ** (bits - 1)] : [0, 2 ** bits];
}

/** The spelling in Rust, which is also the ledger's. */
export function rustType(type: ValueType): string {
  if (type.kind === "array") return `[${type.scalar}; ${type.length}]`;
  return type.kind === "pointer" ? `*${type.mutable ? "mut" : "const"} ${type.scalar}` : type.scalar;
}

/** The type of a parameter. One that is written too is a reference. */
export function rustParameterType({ type, inout }: Operand): string {
  return inout ? `&mut ${rustType(type)}` : rustType(type);
}

export function rustResult({ results, effects }: Pick<Operation, "results" | "effects">): string {
  if (effects.includes("noreturn")) return "!";
  const types = results.map((result) => rustType(result.type)).join(", ");
  return results.length === 1 ? types : `(${types})`;
}

/** LLVM's number for each state space. */
export const ADDRESS_SPACES: Readonly<Record<Space, number>> = {
  generic: 0,
  global: 1,
  shared: 3,
  const: 4,
  local: 5,
  tmem: 6,
  "shared::cluster": 7,
  param: 101,
};

/** LLVM's type for an address in a state space. */
export function pointerType(space: Space = "generic"): string {
  return space === "generic" ? "ptr" : `ptr addrspace(${ADDRESS_SPACES[space]})`;
}
