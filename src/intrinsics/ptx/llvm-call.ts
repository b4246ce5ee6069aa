import { memoize } from "../../core/memo.js";
import { inlineAssemblyOf } from "./constraints.js";
import { type Operand, type Operation, writtenOperands } from "./operation.js";

const SIZES: Readonly<Record<string, number>> = { half: 2, bfloat: 2, float: 4, double: 8, "ptr addrspace(6)": 4 };

/** The bytes that a value of an LLVM type takes in memory, which is also its alignment. */
export function llvmSize(type: string): number {
  const vector = /^<(\d+) x (.+)>$/.exec(type);
  if (vector) return Number(vector[1]) * llvmSize(vector[2] ?? "");
  return SIZES[type] ?? (/^i\d+$/.test(type) ? Math.ceil(Number(type.slice(1)) / 8) : 8);
}

/** The LLVM types that operands stand for, separated by commas. */
export const llvmTypeList = memoize((operands: readonly Operand[]) => operands.map(typesOf).join(", "));
const typesOf = ({ llvmTypes }: Operand): string => llvmTypes.join(", ");

type Signature = Pick<Operation, "args" | "results">;

/** `void`, the type of the one value that is written, or a structure of them. */
export function llvmResultType(operation: Signature): string {
  const named = namedStructure(operation);
  if (named) return named.name;
  const written = writtenOperands(operation);
  const types = llvmTypeList(written);
  const count = written.reduce((sum, { llvmTypes }) => sum + llvmTypes.length, 0);
  if (count === 0) return "void";
  return count === 1 ? types : `{${types}}`;
}

/**
 * An accumulator may have 128 registers, which would be spelt out at every mention. So where an operation writes only
 * one array that it also reads, its result type has a name, which the module must define before the call.
 */
export function namedStructure(operation: Signature): { name: string; definition: string } | undefined {
  const [only, ...others] = writtenOperands(operation);
  if (!only?.inout || only.type.kind !== "array" || others.length > 0) return undefined;
  const name = `%${only.type.scalar}x${only.type.length}`;
  return { name, definition: `${name} = type {${typesOf(only)}}\n` };
}

export function llvmConstant(type: string, value: number): string {
  if (type === "i1") return value === 0 ? "false" : "true";
  if (/^i\d+$/.test(type)) return String(value);
  if (type.startsWith("ptr")) return value === 0 ? "null" : `inttoptr (i64 ${value} to ${type})`;
  if (type.startsWith("<"))
    return value === 0 ? "zeroinitializer" : `bitcast (i${llvmSize(type) * 8} ${value} to ${type})`;
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

/** Text as an LLVM string constant. */
export function llvmString(text: string): string {
  const escaped = text.replace(/[^ !#-[\]-~]+/g, (run) => Buffer.from(run).toString("hex").replace(/../g, "\\$&"));
  return `"${escaped}"`;
}

/** The declaration that a call of the operation needs; plain PTX needs none. */
export function llvmDeclaration(operation: Operation): string | undefined {
  const params = llvmTypeList(operation.args);
  return operation.llvm ? `declare ${llvmResultType(operation)} @${operation.llvm.name}(${params})` : undefined;
}

/** Gives the IR value for `arg.llvmTypes[part]`. It is not asked for a fixed argument. */
export type ArgumentValue = (arg: Operand, part: number) => string;

/** What follows `call`: the result type, the intrinsic or the inline assembly, and the arguments. */
export function llvmCall(operation: Operation, value: ArgumentValue): string {
  if (!operation.llvm) return llvmAssemblyCall(operation, value);
  return `${llvmResultType(operation)} @${operation.llvm.name}(${typedValues(operation.args, value)})`;
}

/** As `llvmCall`, always as inline assembly. Every array must have one LLVM type per element. */
export function llvmAssemblyCall(operation: Operation, value: ArgumentValue): string {
  const { text, outputs, inputs, clobbers } = inlineAssemblyOf(operation);
  const constraints = [...[...outputs, ...inputs].map((one) => one.constraint), ...clobbers.map((one) => `~{${one}}`)];
  const hasEffect = operation.effects.some((effect) => effect !== "convergent") || outputs.length === 0;
  const callee = `${hasEffect ? "asm sideeffect" : "asm"} ${llvmString(text)}, "${constraints.join(",")}"`;
  const args = [...new Set(inputs.map(({ operand }) => operand))];
  return `${llvmResultType(operation)} ${callee}(${typedValues(args, value)})`;
}

/** The arguments of a call, each after its type. */
export function typedValues(args: readonly Operand[], value: ArgumentValue): string {
  const typed = (arg: Operand): string =>
    arg.llvmTypes
      .map((type, part) => `${type} ${arg.fixed === undefined ? value(arg, part) : llvmConstant(type, arg.fixed)}`)
      .join(", ");
  return args.map(typed).join(", ");
}
