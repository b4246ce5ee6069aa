import { CannotCheck } from "../../core/errors.js";
import { emittedTemplates } from "../ptx/match.js";
import { type Operand, type Operation, publicArgs, type Scalar } from "../ptx/operation.js";
import { probeConstants } from "../ptx/probe-ir.js";
import { REFERENCE } from "../ptx/template.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";
import { type Exploration, explore, lowestValue, withFixed } from "./explore.js";
import { withAcceptedValues } from "./immediates.js";
import { findFoothold, measure } from "./measure.js";
import { operationOf, type PtxLine } from "./ptx-line.js";

interface Draft {
  operation: Operation;
  failed?: Trial;
}

/** How many operands of a line may have another type than the likeliest. The trials grow with this power. */
const MOST_CHANGES = 2;

/** Completes an operation from LLVM's facts with what the tools show: its PTX and its targets. Else, why they cannot. */
export async function draftEntry(prover: Prover, bare: Operation): Promise<Draft> {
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
  return withClaims(prover, { ...withSigns(operation, instruction), ptx, instruction }, trial);
}

/** As `draftEntry`, for a line of PTX. It takes the likeliest types for its operands that the tools accept. */
export async function draftLine(prover: Prover, line: PtxLine): Promise<Draft> {
  let failed: Trial | undefined;
  for (let changes = 0; changes <= MOST_CHANGES; changes++) {
    const guesses = choices(
      line.operands.map(({ types }) => types),
      changes,
    ).map((types) => operationOf(line, types));
    // Probes share a module, in which each needs a name of its own.
    const trials = await Promise.all(
      guesses.map((guess, n) => findFoothold(prover, { ...guess, id: `${guess.id}__${changes}_${n}` })),
    );
    const at = trials.findIndex(passed);
    const [guess, trial] = [guesses[at], trials[at]];
    if (guess && trial) return withClaims(prover, guess, trial);
    failed ??= trials[0];
  }
  return { operation: operationOf(line), failed };
}

/** The ways to take one item from each list, of which exactly `changes` are not their list's first. */
function choices([list, ...rest]: readonly (readonly string[])[], changes: number): string[][] {
  if (!list) return changes === 0 ? [[]] : [];
  const allowed = changes > 0 ? list : list.slice(0, 1);
  return allowed.flatMap((item, n) =>
    choices(rest, n === 0 ? changes : changes - 1).map((others) => [item, ...others]),
  );
}

/** An operation that passed a trial, with the values of its immediates and the targets that the tools accept. */
async function withClaims(prover: Prover, operation: Operation, { on }: Trial): Promise<Draft> {
  const shown = { ...operation, support: [on] };
  const drafted = prover.ptxas ? await withAcceptedValues(prover, shown, on) : shown;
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
