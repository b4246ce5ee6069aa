import { formatTokens, type PtxFunction, type Statement } from "../../../ptx/parse.js";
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

/** A tool that does not know the target says nothing either way. */
export function isUntested({ failure }: Trial): boolean {
  return failure?.kind === "untested";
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

function statementsOf(functions: readonly PtxFunction[]): Statement[] {
  return functions.flatMap(({ statements }) => statements);
}

/** What llc gave, but for the passing of parameters. */
export function emittedIn({ functions = [] }: Trial): string[] {
  return statementsOf(functions)
    .filter(({ opcode }) => !/^(?:(?:ld|st)\.param\b|ret$)/.test(opcode))
    .map(({ tokens }) => formatTokens(tokens));
}
