import { isCollective } from "../ptx/opcodes.js";
import { isDestination, type Step } from "../ptx/steps.js";

/** Where a register stands in an instruction. */
export interface OperandPlace {
  step: Step;
  /** Of its operand, among the instruction's. */
  position: number;
  /** Within that operand: in `[map, {x, y}]` the list is 1, and so is `p` in `d|p`. */
  index: number;
  /** As it was written. */
  register: string;
  inVector: boolean;
}

const PTX_TYPE = /^(?:(?:[bsuf]|bf|tf)(\d+)|u?e(\d)m(\d))(?:x(\d))?$/;
const WORDS = ["u32", "u64", "u16"];
const HALVES = /^b?f16(?:x2)?$/;
/** The types of the registers that compilers name so. `%r` and `%rd` may hold floating-point values too. */
const REGISTER_TYPES: Readonly<Record<string, string>> = {
  p: "bool",
  rs: "u16",
  r: "u32",
  rd: "u64",
  rq: "u128",
  f: "f32",
  fd: "f64",
};

/**
 * The types that a register may have, as a shard writes them, the likeliest first. PTX has no one rule for which of an
 * opcode's types goes with which operand, so this guesses, and ptxas then says which guess has the right size.
 */
export function typesToTry(place: OperandPlace): string[] {
  const { step, position, index, register, inVector } = place;
  const { facts, terms } = step;
  const isWritten = isDestination(step, position);
  if (terms[position]?.kind === "brackets" && index === 0) return [facts?.handle ?? pointerType(place)];

  const named = namedType(place);
  const held = REGISTER_TYPES[/^%([a-z]+)\d+$/.exec(register)?.[1] ?? ""];
  if (held) return [held.startsWith("u") && bitsOf(held) === bitsOf(named) ? named : held];
  if (inVector || (isWritten && facts?.updates)) return [...new Set([named, ...WORDS])];
  const isPredicate = /^p\d*$|pred/i.test(register) || (isWritten && index > 0);
  const hinted = isPredicate ? "bool" : /desc|policy/i.test(register) ? "u64" : named;
  return [...new Set([hinted, named, ...WORDS, "bool", ...(isWritten ? [] : ["const u32"])])];
}

function pointerType({ step: { instruction, facts, terms }, position }: OperandPlace): string {
  const nth = terms.slice(0, position).filter(({ kind }) => kind === "brackets").length;
  const isLast = !terms.slice(position + 1).some(({ kind }) => kind === "brackets");
  const isMbarrier = nth > 0 && isLast && instruction.includes(".mbarrier");
  const pointee = isMbarrier ? "u64" : rustType(typesIn(instruction).at(-1) ?? "b8", 8);
  return `*${isMbarrier || (nth === 0 && facts?.stores) ? "mut" : "const"} ${pointee} ${facts?.bracketed(nth)}`;
}

function typesIn(instruction: string): string[] {
  return instruction.split(".").filter((modifier) => PTX_TYPE.test(modifier));
}

/** In `cvt.f32.s32` and in `mma`, the types go with the operands in order. */
function namedType({ step: { instruction, terms }, position, inVector }: OperandPlace): string {
  const types = typesIn(instruction);
  // Coordinates are integers, unless the opcode has a second type for them.
  if (terms[position]?.kind === "brackets") return rustType(types[1] ?? "s32", 32);
  const type = types[Math.min(position, types.length - 1)] ?? "b32";
  const isFragment = inVector && isCollective(instruction);
  if (isFragment && HALVES.test(type)) return `${type.replace("x2", "")}x2`;
  const isWide = position === 0 && instruction.includes(".wide.");
  return rustType(type, isFragment ? 32 : isWide ? 2 * bitsOf(type) : 16);
}

/** A PTX type as a shard names it. One with fewer bits than `least` travels in a wider register. */
function rustType(type: string, least: number): string {
  if (HALVES.test(type) || /^f(?:32|64)$/.test(type)) return type;
  const bits = Math.max(least, 2 ** Math.ceil(Math.log2(bitsOf(type))));
  return `${/^s\d+$/.test(type) ? "i" : "u"}${bits}`;
}

function bitsOf(type: string): number {
  const [, bits, exponent, mantissa, lanes = 1] = PTX_TYPE.exec(type.replace(/^i/, "s")) ?? [];
  return (bits ? Number(bits) : Number(exponent ?? 0) + Number(mantissa ?? 0) + 1) * Number(lanes);
}
