import { memoize } from "../../core/memo.js";
import {
  type ArgumentValue,
  llvmAssemblyCall,
  llvmConstant,
  llvmDeclaration,
  llvmResultType,
  llvmTypeList,
  namedStructure,
  typedValues,
} from "./llvm-call.js";
import type { Operand, Operation } from "./operation.js";
import { stencil } from "./shape.js";

export const TRIPLE = "nvptx64-nvidia-cuda";

export function probeName({ id }: Pick<Operation, "id">): string {
  return `probe_${id}`;
}

/**
 * The constant that a probe passes for each fixed or immediate argument. An immediate gets the highest allowed value
 * that no other has, which tests the end of its range and tells two immediates apart.
 */
export function probeConstants({ args }: Pick<Operation, "args">): ReadonlyMap<Operand, number> {
  return args.some((arg) => arg.immediate || arg.fixed !== undefined) ? chooseConstants(args) : NO_CONSTANTS;
}

const NO_CONSTANTS: ReadonlyMap<Operand, number> = new Map();

const chooseConstants = memoize((args: readonly Operand[]) => {
  const constants = new Map<Operand, number>();
  for (const arg of args) if (arg.fixed !== undefined) constants.set(arg, arg.fixed);
  for (const arg of args) {
    if (!arg.immediate || arg.fixed !== undefined) continue;
    const allowed = highestValues(arg, args.length);
    const taken = [...constants.values()];
    constants.set(arg, allowed.find((value) => !taken.includes(value)) ?? allowed[0] ?? 0);
  }
  return constants;
});

/** Those that an immediate allows, highest first: all of a list, or up to `count` of a range. With no range, 7 to 2. */
function highestValues({ values, range, llvmTypes }: Operand, count: number): number[] {
  if (values) return values.toReversed();
  const [low, high] = range ?? (llvmTypes[0] === "i1" ? [0, 2] : [2, 8]);
  const top = Math.max(low, Math.min(high, 2 ** 31) - 1);
  return Array.from({ length: Math.min(count, top - low + 1) }, (_, n) => top - n);
}

/** The arguments that are parameters of the probe function, in order. */
export function probeParams({ args }: Pick<Operation, "args">): Operand[] {
  return args.filter((arg) => arg.fixed === undefined && !arg.immediate);
}

/** What a probe passes for each argument: its parameter, or a constant. */
function probeValues(args: readonly Operand[]): ArgumentValue {
  const constants = probeConstants({ args });
  const parts = probeParams({ args }).flatMap((param) => param.llvmTypes.map(() => param));
  return (arg, part) => {
    const constant = constants.get(arg);
    return constant === undefined ? `%${parts.indexOf(arg) + part}` : llvmConstant(arg.llvmTypes[part] ?? "", constant);
  };
}

const parameterList = memoize((args: readonly Operand[]) => llvmTypeList(probeParams({ args })));
const argumentList = memoize((args: readonly Operand[]) => typedValues(args, probeValues(args)));
const assemblyCall = stencil((shape) => llvmAssemblyCall(shape, probeValues(shape.args)));

/** A function that passes its parameters to the operation and returns what that gives. */
function probeFunction(operation: Operation): string {
  const { llvm, args } = operation;
  const result = llvmResultType(operation);
  const call = llvm ? `${result} @${llvm.name}(${argumentList(args)})` : assemblyCall(operation);
  const body = result === "void" ? `call ${call}\n  ret void` : `%r = call ${call}\n  ret ${result} %r`;
  return `define ${result} @${probeName(operation)}(${parameterList(args)}) {\n  ${body}\n}\n`;
}

/** A module's text in pieces: its head, then one piece for each operation, with a declaration before its first use. */
export function probeModule(operations: readonly Operation[]): [head: string, ...pieces: string[]] {
  const declared = new Set<string | undefined>([undefined]);
  const pieces = operations.map((operation) => {
    const structure = namedStructure(operation);
    const name = operation.llvm?.name ?? structure?.name;
    const declaration = declared.has(name) ? "" : (structure?.definition ?? `${llvmDeclaration(operation)}\n`);
    declared.add(name);
    return `\n${declaration}${probeFunction(operation)}`;
  });
  return [`target triple = "${TRIPLE}"\n`, ...pieces];
}
