import { isUntested } from "../../../proofs/tally.js";
import {
  formatTokens,
  isCallingConvention,
  type PtxFunction,
  parseFunction,
  type Statement,
} from "../../../ptx/parse.js";
import type { Support } from "../../../ptx/targets.js";
import type { Failure } from "../../../toolchain/batch.js";
import type { Prover } from "../../../toolchain/prover.js";
import { shortfall } from "./demands.js";
import type { Probe } from "./probes.js";

/** One probe file on one target. */
export interface Trial {
  on: Support;
  /** The PTX that llc gave. */
  functions?: readonly PtxFunction[];
  /** What that lacks. */
  mismatch?: string;
  failure?: Failure;
}

export function passed({ mismatch, failure }: Trial): boolean {
  return !mismatch && !failure;
}

/** Whether the tools judged it, and it did not pass. */
export function failed(trial: Trial): boolean {
  return !passed(trial) && !isUntested(trial);
}

/** Takes a probe through llc, its entry's demands and, where there is one, ptxas. */
export async function tryProbe(prover: Prover, probe: Probe, on: Support): Promise<Trial> {
  const { value: functions, failure } = await prover.llc.lowerFile(probe.ir, on);
  if (!functions) return { on, failure };
  const mismatch = shortfall(statementsOf(functions), probe.expected, probe.demands);
  return mismatch ? { on, functions, mismatch } : tryPtx(prover, functions, on);
}

/** Asks ptxas alone, about PTX that llc may have given for another target. */
export async function tryPtx(
  { ptxas }: Prover,
  functions: readonly PtxFunction[],
  on: Support,
  checkOnly = false,
): Promise<Trial> {
  const failures = await Promise.all(functions.map(({ text }) => ptxas?.assemble(text, on, { checkOnly })));
  return { on, functions, failure: failures.find(Boolean) };
}

export function statementsOf(functions: readonly PtxFunction[]): Statement[] {
  return functions.flatMap((fn) => parseFunction(fn).statements);
}

/** What llc gave, but for the passing of parameters. */
export function emittedIn({ functions = [] }: Trial): string[] {
  return statementsOf(functions)
    .filter((statement) => !isCallingConvention(statement))
    .map(({ tokens }) => formatTokens(tokens));
}
