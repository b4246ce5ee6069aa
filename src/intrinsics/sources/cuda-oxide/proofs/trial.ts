import {
  formatTokens,
  isCallingConvention,
  type PtxFunction,
  parseFunction,
  type Statement,
} from "../../../ptx/parse.js";
import type { Support } from "../../../ptx/targets.js";
import type { Prover, Trial } from "../../../toolchain/prover.js";
import { shortfall } from "./demands.js";
import type { Probe } from "./probes.js";

/** One probe file on one target: the PTX that came of it, and what that lacks. */
export type FileTrial = Trial<{ functions: readonly PtxFunction[]; matches: boolean; mismatch?: string }>;

/** Takes a probe through llc, its entry's demands and, where there is one, ptxas. */
export async function tryProbe(prover: Prover, probe: Probe, on: Support): Promise<FileTrial> {
  const { value: functions, failure } = await prover.llc.lowerFile(probe.ir, on);
  if (!functions) return { on, failure };
  return tryOutput(prover, probe, functions, on);
}

/** Holds a compiler's PTX against a probe's demands, and then gives it to ptxas. */
export async function tryOutput(
  prover: Prover,
  { expected, demands }: Pick<Probe, "expected" | "demands">,
  functions: readonly PtxFunction[],
  on: Support,
): Promise<FileTrial> {
  const mismatch = shortfall(statementsOf(functions), expected, demands);
  return mismatch ? { on, lowered: { functions, matches: false, mismatch } } : tryPtx(prover, functions, on);
}

/** Asks ptxas alone, about PTX that llc may have given for another target. */
export async function tryPtx(
  { ptxas }: Prover,
  functions: readonly PtxFunction[],
  on: Support,
  checkOnly = false,
): Promise<FileTrial> {
  const failures = await Promise.all(functions.map(({ text }) => ptxas?.assemble(text, on, { checkOnly })));
  return { on, lowered: { functions, matches: true }, failure: failures.find(Boolean) };
}

export function statementsOf(functions: readonly PtxFunction[]): Statement[] {
  return functions.flatMap((fn) => parseFunction(fn).statements);
}

/** What llc gave, but for the passing of parameters. */
export function emittedIn({ lowered }: FileTrial): string[] {
  return statementsOf(lowered?.functions ?? [])
    .filter((statement) => !isCallingConvention(statement))
    .map(({ tokens }) => formatTokens(tokens));
}
