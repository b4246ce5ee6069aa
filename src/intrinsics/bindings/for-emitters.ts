import { inlineAssemblyOf } from "../ptx/constraints.js";
import { llvmCall, llvmDeclaration, namedStructure } from "../ptx/llvm-call.js";
import type { Operand, Operation } from "../ptx/operation.js";
import { gateOf, type TargetGate } from "./common/gate.js";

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
