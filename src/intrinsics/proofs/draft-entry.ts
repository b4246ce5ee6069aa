import { CannotCheck } from "../../core/errors.js";
import { emittedTemplates } from "../ptx/match.js";
import { type Operand, type Operation, publicArgs, type Scalar } from "../ptx/operation.js";
import { probeConstants } from "../ptx/probe-ir.js";
import { REFERENCE } from "../ptx/template.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";
import { type Exploration, explore, lowestValue, withFixed } from "./explore.js";
import { withAcceptedValues } from "./immediates.js";
import { measure } from "./measure.js";

/** Completes an operation from LLVM's facts with what the tools show: its PTX and its targets. Else, why they cannot. */
export async function draftEntry(prover: Prover, bare: Operation): Promise<{ operation: Operation; failed?: Trial }> {
  const explored = await explore(prover, bare);
  if (!passed(explored.trial)) return { operation: explored.operation, failed: explored.trial };

  // An argument that the instruction does not show is a flag which selects a modifier, or an operand that such a flag
  // turns on. The draft is the plainest variant: flags off, and the operands that then go unused fixed too.
  const flagsOff = await fixUnshown(prover, explored, (arg) => arg.immediate === true);
  const plainest = await fixUnshown(prover, flagsOff, () => true);
  const { operation, trial } = plainest;

  const ptx = templatesOf(plainest);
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

function templatesOf({ operation, trial: { lowered } }: Exploration): string[] {
  return lowered ? emittedTemplates(operation, lowered.fn) : [];
}

/** Fixes the chosen arguments that the instruction does not show: at their lowest values, or else at the probe's. */
async function fixUnshown(
  prover: Prover,
  working: Exploration,
  isChosen: (arg: Operand) => boolean,
): Promise<Exploration> {
  const { operation, trial } = working;
  const references = templatesOf(working).join(" ").matchAll(REFERENCE);
  const shown = new Set(Array.from(references, ([, name]) => name));
  const unshown = publicArgs(operation).filter((arg) => isChosen(arg) && !shown.has(arg.name));
  if (unshown.length === 0) return working;

  const constants = probeConstants(operation);
  for (const choose of [lowestValue, (arg: Operand) => constants.get(arg) ?? 0]) {
    const plainer = withFixed(operation, unshown, choose);
    const again = await prover.trial(plainer, trial.on, { anyInstruction: true, checkOnly: true });
    if (passed(again)) return { operation: plainer, trial: again };
  }
  return working;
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
