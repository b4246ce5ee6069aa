import { memoize } from "../../core/memo.js";
import { llvmConstant } from "./llvm-call.js";
import type { Operand, Operation } from "./operation.js";

/**
 * Most entries differ from several others only in their names, their targets and the constants that they pass to LLVM.
 * A shape is an operation with a hole for each name and no target, so that what such entries share is worked out once.
 */
type Shape = Operation;

// No escaping changes a hole or what fills it, and no ID or operand's name has a capital.
const HOLE = /Hole(Id|Llvm|Opcode|\d+)Hole/;
const ID = "HoleIdHole";

/** By the text that follows the opcode. */
const shapes = new Map<string, Shape[]>();

const shapeOf = memoize((entry: Shape): Shape => {
  const { llvm, args, results, ptx, asm, instruction, effects } = entry;
  const first = ptx[0] ?? "";
  if (asm !== undefined || ptx.length > 1 || first.includes("Hole")) return entry;

  const operands = first.slice(instruction.length);
  const candidates = shapes.get(operands) ?? [];
  // Only a constant that is passed to LLVM, and that the template does not show, has a hole.
  const hasHole = ({ name, fixed }: Operand): boolean =>
    !!llvm && fixed !== undefined && !operands.includes(`$${name}`);
  let shape = candidates.findLast(
    (other) =>
      !other.llvm === !llvm &&
      sameItems(other.effects, effects) &&
      sameOperands(other.args, args, hasHole) &&
      sameOperands(other.results, results, hasHole),
  );
  if (!shape) {
    const names = { id: ID, llvm: llvm && { symbol: "", name: "HoleLlvmHole" }, instruction: "HoleOpcodeHole" };
    shape = { args, results, effects, ptx: [names.instruction + operands], support: [], minimumPtx: "", ...names };
    // The oldest is forgotten, which bounds the search.
    shapes.set(operands, [...candidates.slice(-63), shape]);
  }
  return shape;
});

function sameOperands(
  these: readonly Operand[],
  those: readonly Operand[],
  hasHole: (operand: Operand) => boolean,
): boolean {
  if (these === those) return true;
  if (these.length !== those.length) return false;
  for (let n = 0; n < these.length; n++) {
    const a = these[n] as Operand;
    const b = those[n] as Operand;
    if (a === b) continue;
    const same =
      a.name === b.name &&
      a.type.scalar === b.type.scalar &&
      extent(a) === extent(b) &&
      a.llvmTypes[0] === b.llvmTypes[0] &&
      a.llvmTypes.length === b.llvmTypes.length &&
      a.space === b.space &&
      a.immediate === b.immediate &&
      a.inout === b.inout &&
      sameItems(a.range, b.range) &&
      sameItems(a.values, b.values) &&
      (a.fixed === b.fixed || (hasHole(a) && hasHole(b)));
    if (!same) return false;
  }
  return true;
}

function extent({ type }: Operand): number | boolean {
  return type.kind === "array" ? type.length : type.kind === "pointer" ? type.mutable : 0;
}

function sameItems(a: readonly unknown[] | undefined, b: readonly unknown[] | undefined): boolean {
  return a === b || (a !== undefined && a.length === b?.length && a.every((item, n) => item === b[n]));
}

/** `derive` runs once for each shape. It may use no target, and a fixed value only where the template does. */
export function perShape<T>(derive: (shape: Shape) => T): (entry: Shape) => T {
  const derived = memoize(derive);
  return (entry) => derived(shapeOf(entry));
}

/** What a stencil writes for the LLVM constant of a fixed argument. */
export function fixedValue(shape: Shape, index: number): string {
  return shape.id === ID ? `Hole${index}Hole` : fill(String(index), shape);
}

/** As `perShape`, for a text that also holds the entry's names. */
export function stencil(render: (shape: Shape) => string): (entry: Shape) => string {
  const piecesOf = perShape((shape) => (shape.id === ID ? render(shape).split(HOLE) : [render(shape)]));
  return (entry) => {
    const pieces = piecesOf(entry);
    let text = pieces[0] ?? "";
    for (let n = 1; n < pieces.length; n += 2) text += fill(pieces[n] ?? "", entry) + pieces[n + 1];
    return text;
  };
}

function fill(hole: string, { id, llvm, instruction, args }: Shape): string {
  if (hole === "Id") return id;
  if (hole === "Llvm") return llvm?.name ?? "";
  if (hole === "Opcode") return instruction;
  const arg = args[Number(hole)];
  return llvmConstant(arg?.llvmTypes[0] ?? "", arg?.fixed ?? 0);
}
