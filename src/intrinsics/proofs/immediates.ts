import { claimedRange, freeImmediates, SMALL_SET, valuesToTry, withValues } from "../ptx/immediates.js";
import type { Operand, Operation } from "../ptx/operation.js";
import type { Support } from "../ptx/targets.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";

/** A trial with other values for the immediates than the probe has. */
export interface ValueTrial {
  chosen: ReadonlyMap<Operand, number>;
  trial: Trial;
}

/**
 * Tries the values that an operation claims for its immediates, and gives the first that fails. All immediates vary
 * at once, so the cost is that of the largest set.
 */
export async function refusedValues(
  prover: Prover,
  operation: Operation,
  on: Support,
): Promise<ValueTrial | undefined> {
  const sets = freeImmediates(operation).map((immediate) => ({ immediate, values: valuesToTry(immediate) }));
  const rounds = Math.max(0, ...sets.map(({ values }) => values.length));
  const trials = await Promise.all(
    Array.from({ length: rounds }, (_, round) => {
      const chosen = sets.map(({ immediate, values }) => [immediate, values[round % values.length] ?? 0] as const);
      return tryValues(prover, operation, on, new Map(chosen));
    }),
  );
  return trials.find(({ trial }) => !passed(trial));
}

/** The operation, with each immediate narrowed to the values that the tools accept. Its probe must pass as it is. */
export async function withAcceptedValues(prover: Prover, operation: Operation, on: Support): Promise<Operation> {
  const immediates = freeImmediates(operation);
  const narrow = async (arg: Operand): Promise<Operand> => {
    const accepted = async (values: readonly number[]): Promise<number[]> => {
      const trials = await Promise.all(
        values.map((value) => tryValues(prover, operation, on, new Map([[arg, value]]))),
      );
      return values.filter((_, index) => trials[index] && passed(trials[index].trial));
    };
    return immediates.includes(arg) ? narrowed(arg, accepted) : arg;
  };
  return { ...operation, args: await Promise.all(operation.args.map(narrow)) };
}

async function narrowed(
  immediate: Operand,
  accepted: (values: readonly number[]) => Promise<number[]>,
): Promise<Operand> {
  const sample = valuesToTry(immediate);
  const passing = await accepted(sample);
  if (passing.length === sample.length) return immediate;
  const [low, high] = claimedRange(immediate);
  if (immediate.values || high - low <= SMALL_SET) return allowing(immediate, passing);

  // Instructions take small numbers, or every number up to a power of two.
  const start = Math.max(low, 0);
  const small = Array.from({ length: SMALL_SET + 1 }, (_, n) => start + n).filter((value) => value < high);
  const values = await accepted(small);
  if (values.length < small.length) return allowing(immediate, values);
  const tops = Array.from({ length: 53 }, (_, bits) => 2 ** bits - 1).filter((top) => top > start && top < high);
  const last = Math.max(...values, ...(await accepted(tops)));
  return { ...immediate, range: [start, last + 1] };
}

function allowing(immediate: Operand, values: readonly number[]): Operand {
  const [first, last] = [values[0], values.at(-1)];
  if (first === undefined || last === undefined) return immediate;
  const isRun = last - first + 1 === values.length;
  return { ...immediate, range: [first, last + 1], values: isRun ? undefined : values };
}

async function tryValues(
  prover: Prover,
  operation: Operation,
  on: Support,
  chosen: ReadonlyMap<Operand, number>,
): Promise<ValueTrial> {
  // Probes share a module, in which each needs a name of its own.
  const suffix = [...chosen].map(([{ name }, value]) => `${name}_${value}`.replace("-", "m")).join("_");
  const variant = { ...withValues(operation, chosen), id: `${operation.id}__${suffix}` };
  return { chosen, trial: await prover.trial(variant, on, { checkOnly: true }) };
}
