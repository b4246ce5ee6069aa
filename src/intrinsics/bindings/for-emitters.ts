import { inlineAssembly } from "../ptx/assembly.js";
import { constraintOf, llvmCall, llvmDeclaration, namedStructure } from "../ptx/llvm-call.js";
import type { Operand, Operation } from "../ptx/operation.js";
import { expandTemplate, slotsOf } from "../ptx/template.js";
import { gateOf, type TargetGate } from "./common/gate.js";

/** One register or constant of an entry's inline assembly. An array has one for each element. */
export interface AssemblyOperand {
  operand: Operand;
  /** The element of an array; else 0. */
  index: number;
  /** Its place among all of them, outputs first. */
  number: number;
  /** As LLVM writes it: `=r`, `=&f`, `l`, `n`, or the number of the output that it is tied to. */
  constraint: string;
}

export interface EntryAssembly {
  text: string;
  outputs: AssemblyOperand[];
  /** A pointer must be converted to an address in its operand's `space`. */
  inputs: AssemblyOperand[];
  clobbers: "memory"[];
  /** Whether it must be kept though no output is used. */
  volatile: boolean;
}

/** How a language writes the text of inline assembly. */
export interface AssemblySyntax {
  placeholder(operand: AssemblyOperand): string;
  /** For the text between placeholders. */
  escape(text: string): string;
}

const LLVM_SYNTAX: AssemblySyntax = {
  placeholder: ({ number }) => `$${number}`,
  escape: (text) => text.replaceAll("$", "$$$$"),
};

/** Any entry as inline assembly, for a compiler that is built on LLVM. */
export function inlineAssemblyOf(entry: Operation, syntax: AssemblySyntax = LLVM_SYNTAX): EntryAssembly {
  const { template, earlyClobbers, clobbersMemory, ...operands } = inlineAssembly(entry);
  let count = 0;
  const elements = (operand: Operand, constraint: (index: number) => string): AssemblyOperand[] =>
    slotsOf(operand).map(({ index }) => ({ operand, index, number: count++, constraint: constraint(index) }));
  const find = (among: AssemblyOperand[], operand: Operand, index: number): AssemblyOperand =>
    among.find((slot) => slot.operand === operand && slot.index === index) as AssemblyOperand;

  const outputs = operands.outputs.flatMap((output) =>
    elements(output, () => `=${earlyClobbers.includes(output) ? "&" : ""}${registerClass(output)}`),
  );
  const read = operands.inputs.flatMap((input) =>
    elements(input, () => (input.immediate ? "n" : registerClass(input))),
  );
  const tied = operands.outputs
    .filter(({ inout }) => inout)
    .flatMap((operand) => elements(operand, (index) => `${find(outputs, operand, index).number}`));
  const text = expandTemplate(
    template,
    entry,
    ({ operand, index }) => String(operand.fixed ?? syntax.placeholder(find([...outputs, ...read], operand, index))),
    syntax.escape,
  );
  const volatile = entry.effects.length > 0 || outputs.length === 0;
  return { text, outputs, inputs: [...read, ...tied], clobbers: clobbersMemory ? ["memory"] : [], volatile };
}

function registerClass({ type: { kind, scalar } }: Operand): string {
  const llvmTypes: Record<string, string> = { bool: "i1", f32: "float", f64: "double" };
  return constraintOf(kind === "pointer" ? "i64" : (llvmTypes[scalar] ?? `i${scalar.slice(1)}`));
}

export interface EntryCall {
  /** The instruction, such as `call i32 @llvm.nvvm.idp4a.s.s(i32 %a, i32 %b, i32 %c)`. Plain PTX is inline assembly. */
  call: string;
  /** What the module must hold for it: the intrinsic's declaration, or the definition of its result's type. */
  declarations: string[];
}

/** `value` gives the IR value for `arg.llvmTypes[part]`, which is a constant for an immediate. Default: `%name`, or `%name.0` and so on. */
export function llvmCallOf(entry: Operation, value: (arg: Operand, part: number) => string = namedValue): EntryCall {
  const declarations = [namedStructure(entry)?.definition.trimEnd(), llvmDeclaration(entry)].filter(
    (line) => line !== undefined,
  );
  return { call: `call ${llvmCall(entry, value)}`, declarations };
}

function namedValue({ name, llvmTypes }: Operand, part: number): string {
  return llvmTypes.length > 1 ? `%${name}.${part}` : `%${name}`;
}

/** The targets on which an entry works, as runs of codes: sm_90 is 900, sm_100f is 1001 and sm_100a is 1002. */
export function targetGateOf(entry: Operation): Pick<TargetGate, "claim" | "runs"> {
  const { claim, runs } = gateOf(entry);
  return { claim, runs: runs.map((run) => ({ ...run })) };
}

/** An emitter gets these as its second argument, so that it need import nothing. */
export const emitterTools = { inlineAssemblyOf, llvmCallOf, targetGateOf };

export type EmitterTools = typeof emitterTools;
