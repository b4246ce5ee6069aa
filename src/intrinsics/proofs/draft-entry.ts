import { CannotCheck } from "../../core/errors.js";
import { emittedTemplates } from "../ptx/match.js";
import type { Operand, Operation, Scalar } from "../ptx/operation.js";
import { probeConstants } from "../ptx/probe-ir.js";
import { REFERENCE } from "../ptx/template.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";
import { explore, fixedAt } from "./explore.js";
import { withAcceptedValues } from "./immediates.js";
import { measure } from "./measure.js";

/** Completes an operation from LLVM's facts with what the tools show: its PTX and its targets. Else, why they cannot. */
export async function draftEntry(prover: Prover, bare: Operation): Promise<{ operation: Operation; failed?: Trial }> {
  let { operation, trial } = await explore(prover, bare);
  if (!trial.lowered || !passed(trial)) return { operation, failed: trial };

  // An argument that the instruction does not show is a flag which selects a modifier, or an operand that such a flag
  // turns on. The draft is the plainest variant: flags off, and the operands that then go unused fixed too.
  for (const kind of ["flags", "unused"]) {
    const shown = namesIn(emittedTemplates(operation, trial.lowered.fn));
    const hidden = operation.args.filter(
      (arg) => arg.fixed === undefined && !shown.has(arg.name) && (kind === "unused" || arg.immediate),
    );
    const constants = probeConstants(operation);
    const choices = [(arg: Operand) => arg.range?.[0] ?? 0, (arg: Operand) => constants.get(arg) ?? 0];
    for (const choose of hidden.length > 0 ? choices : []) {
      const plainer = {
        ...operation,
        args: operation.args.map((arg) => (hidden.includes(arg) ? fixedAt(arg, choose(arg)) : arg)),
      };
      const again: Trial = await prover.trial(plainer, trial.on, { anyInstruction: true, checkOnly: true });
      if (!passed(again)) continue;
      [operation, trial] = [plainer, again];
      break;
    }
    if (!trial.lowered) return { operation, failed: trial };
  }

  const ptx = emittedTemplates(operation, trial.lowered.fn);
  const instruction = ptx[0]?.split(" ")[0];
  if (instruction === undefined) {
    throw new CannotCheck({
      message: `${bare.llvm?.name} compiles to no instruction`,
      help: 'list it under [[excluded]] with reason = "internal"',
    });
  }
  const shown = { ...withSigns(operation, instruction), ptx, instruction, support: [trial.on] };
  const drafted = prover.ptxas ? await withAcceptedValues(prover, shown, trial.on) : shown;
  const measured = (await measure(prover, [drafted])).get(drafted);
  return measured && "support" in measured
    ? { operation: { ...drafted, ...measured } }
    : { operation, failed: measured };
}

function namesIn(templates: readonly string[]): Set<string | undefined> {
  return new Set([...templates.join(" ").matchAll(REFERENCE)].map(([, name]) => name));
}

/** LLVM's integers have no sign. An instruction that names only the signed type of a width settles it. */
function withSigns(operation: Operation, instruction: string): Operation {
  const modifiers = instruction.split(".");
  const signed = (operand: Operand): Operand => {
    const { type, format } = operand;
    const bits = type.kind === "pointer" || format ? undefined : /^u(16|32|64)$/.exec(type.scalar)?.[1];
    const isSigned = bits && modifiers.includes(`s${bits}`) && !modifiers.includes(`u${bits}`);
    return isSigned ? { ...operand, type: { ...type, scalar: `i${bits}` as Scalar } } : operand;
  };
  return { ...operation, args: operation.args.map(signed), results: operation.results.map(signed) };
}
