import { plural } from "../../../core/text.js";
import { type AmdCall, type AmdTrial, type CallProgress, tryAmdCalls } from "../../toolchain/amd-calls.js";
import type { AmdGpus } from "../../toolchain/amd-gpus.js";
import { callSource } from "./amdgpu-c.js";
import { explain } from "./amdgpu-families.js";
import { isEndless } from "./amdgpu-machines.js";
import type { Builtin } from "./amdgpu-model.js";
import { holds, isR600 } from "./amdgpu-targets.js";

/** What the installed clang made of the builtins. */
export interface Trials extends AmdGpus {
  /** Only the builtins whose features some GPU has are here. */
  byBuiltin: ReadonlyMap<Builtin, AmdTrial>;
}

const NO_CALL: AmdTrial = { untried: "its prototype is not plain C", intrinsics: [], compiled: [], failed: [] };

/** Clang's check of features lets through calls that its back end cannot compile, so it only chooses where to try. */
export async function tryBuiltins(
  builtins: readonly Builtin[],
  known: AmdGpus,
  onProgress?: CallProgress,
): Promise<Trials> {
  const byBuiltin = new Map<Builtin, AmdTrial>();
  const calls = new Map<Builtin, AmdCall>();
  for (const builtin of builtins.filter((one) => !isR600(one))) {
    const gpus = known.gpus.filter(({ name }) => !isEndless(builtin.name, name));
    const targets = gpus.flatMap(({ name, modes }) =>
      modes.flatMap((features, n) => (holds(builtin.features, features) ? [{ gpu: name, wide: n > 0 }] : [])),
    );
    if (targets.length === 0) continue;
    const symbol = `call_${calls.size}`;
    const source = callSource(builtin, symbol, explain(builtin)?.args.map(({ tryWith }) => tryWith) ?? []);
    if (source) calls.set(builtin, { symbol, source, targets });
    else byBuiltin.set(builtin, NO_CALL);
  }
  const trials = await tryAmdCalls(known.clang, [...calls.values()], onProgress);
  for (const [n, builtin] of [...calls.keys()].entries()) byBuiltin.set(builtin, trials[n] as AmdTrial);
  return { ...known, byBuiltin };
}

/** For the report: how many builtins have no GPU on their page for want of a trial. */
export function untriedNotes(builtins: readonly Builtin[], { byBuiltin, clang }: Trials): string[] {
  const { length } = builtins.filter((builtin) => !byBuiltin.has(builtin) || byBuiltin.get(builtin)?.untried);
  if (length === 0) return [];
  return [`${plural(length, "builtin")} could not be tried with clang ${clang.version}; each one's page says why`];
}
