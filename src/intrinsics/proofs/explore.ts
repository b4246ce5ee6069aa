import type { Operand, Operation } from "../ptx/operation.js";
import type { Support } from "../ptx/targets.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";
import { findFoothold, furthest } from "./measure.js";

/** An operation, with what was changed to make it work, and what the tools said. */
export interface Exploration {
  operation: Operation;
  trial: Trial;
}

/**
 * Compiles an operation that no shard describes, on one target or wherever it works. LLVM's facts leave out some of
 * what an instruction needs, so other constants and the other texture mode are tried before it is given up.
 */
export async function explore(prover: Prover, operation: Operation, on?: Support): Promise<Exploration> {
  const attempts: Exploration[] = [];
  const attempt = async (variant: Operation): Promise<Trial> => {
    const options = { anyInstruction: true };
    const trial = await (on ? prover.trial(variant, on, options) : findFoothold(prover, variant, options));
    attempts.push({ operation: variant, trial });
    return trial;
  };
  const immediates = operation.args.filter(({ immediate }) => immediate);
  const otherConstants = immediates.length > 0 ? [lowestValue, cacheLineOrLowest] : [];

  const first = await attempt(operation);
  let done = passed(first);
  for (const choose of otherConstants) done ||= passed(await attempt(withFixed(operation, immediates, choose)));
  if (!done && first.lowered?.matches) await attempt({ ...operation, targetOption: "texmode_independent" });
  const best = furthest(attempts.map(({ trial }) => trial));
  return attempts.find(({ trial }) => trial === best) ?? { operation, trial: first };
}

/** The only size that the cache-control instructions take. */
const CACHE_LINE = 128;

export function lowestValue({ range }: Operand): number {
  return range?.[0] ?? 0;
}

function cacheLineOrLowest(arg: Operand): number {
  return arg.range || arg.llvmTypes[0] === "i1" ? lowestValue(arg) : CACHE_LINE;
}

/** The operation, with each of the chosen arguments fixed at a value. */
export function withFixed(
  operation: Operation,
  chosen: readonly Operand[],
  choose: (arg: Operand) => number,
): Operation {
  const fix = (arg: Operand): Operand => {
    const { immediate: _, ...rest } = arg;
    return { ...rest, fixed: choose(arg) };
  };
  return { ...operation, args: operation.args.map((arg) => (chosen.includes(arg) ? fix(arg) : arg)) };
}
