import { groupBy } from "../../core/group.js";
import { inlineAssembly } from "./assembly.js";
import { bitsOf, type Operand, type Operation, type Scalar } from "./operation.js";
import { expandTemplate, type Slot, slotsOf } from "./template.js";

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
  const elements = (operand: Operand, constraint: string): AssemblyOperand[] =>
    slotsOf(operand).map(({ index }) => ({ operand, index, number: count++, constraint }));

  const outputs = operands.outputs.flatMap((output) =>
    elements(output, `=${earlyClobbers.includes(output) ? "&" : ""}${registerClass(output)}`),
  );
  const read = operands.inputs.flatMap((input) => elements(input, input.immediate ? "n" : registerClass(input)));
  // An argument that is written too is passed once more, last, and tied to its output by that one's number.
  const tied = outputs
    .filter(({ operand }) => operand.inout)
    .map(({ operand, index, number }) => ({ operand, index, number: count++, constraint: `${number}` }));
  const byOperand = groupBy([...outputs, ...read], ({ operand }) => operand);
  const spell = ({ operand, index }: Slot): string =>
    String(operand.fixed ?? syntax.placeholder(byOperand.get(operand)?.[index] as AssemblyOperand));
  const text = expandTemplate(template, entry, spell, syntax.escape);
  const volatile = entry.effects.length > 0 || outputs.length === 0;
  return { text, outputs, inputs: [...read, ...tied], clobbers: clobbersMemory ? ["memory"] : [], volatile };
}

const CLASSES: Partial<Record<Scalar, string>> = { bool: "b", f32: "f", f64: "d", u128: "q" };

/** The letter of the register class that holds an operand. */
export function registerClass({ type: { kind, scalar } }: Operand): string {
  const bits = bitsOf(scalar);
  return kind === "pointer" ? "l" : (CLASSES[scalar] ?? (bits <= 16 ? "h" : bits === 32 ? "r" : "l"));
}
