import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import type { Exclusion } from "../catalog/model.js";
import type { Overlay } from "../catalog/overlay.js";
import { operationFromRecord } from "../catalog/record-operation.js";
import { isPlumbing } from "../ptx/trace.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";
import { explore } from "./explore.js";

/** Nothing if the tools bear out the reason for which a record is left out. It needs ptxas. */
export async function confirmExclusion(
  prover: Prover,
  overlay: Overlay,
  { symbol, family, reason }: Exclusion,
): Promise<Problem | undefined> {
  const record = overlay.imported.records.get(symbol);
  if (!record) return undefined;
  const path = overlay.families.find(({ name }) => name === family)?.path;
  let trial: Trial;
  try {
    // It may share a module with an entry of the same name, and no entry's ID starts with an underscore.
    const operation = operationFromRecord(record);
    ({ trial } = await explore(prover, { ...operation, id: `_${operation.id}` }));
  } catch (error) {
    if (!(error instanceof CannotCheck)) throw error;
    // A record with a type that no caller can write, such as metadata, is the compiler's own.
    return reason === "internal" ? undefined : { rule: UNVERIFIED, path, ...error.fault };
  }
  const { on, lowered, failure } = trial;
  if (failure?.kind === "untested") {
    return {
      rule: UNVERIFIED,
      path,
      message: `${symbol}: ${failure.tool} ${failure.event}`,
      help: "run: intrinsic-ledger toolchain install",
    };
  }
  const isMove = lowered?.fn.statements.every((statement) => isPlumbing(statement, lowered.fn));
  const seen = !lowered?.matches
    ? "does-not-lower"
    : !passed(trial)
      ? "ptxas-refuses"
      : isMove
        ? "internal"
        : undefined;
  if (seen !== undefined && (reason === seen || reason === "internal")) return undefined;
  const does = {
    "does-not-lower": "does not lower",
    "ptxas-refuses": "lowers, and ptxas refuses it",
    internal: "only moves a value",
  };
  return {
    rule: "probe/mismatch",
    path,
    message: `${symbol} is excluded as ${reason}, but it ${seen ? does[seen] : `lowers and assembles on ${on.target} with PTX ${on.ptx}`}`,
    excerpt: [...(lowered?.emitted ?? []), ...(failure?.words ?? [])],
    help: seen ? `write: reason = "${seen}"` : `remove the exclusion, and run: intrinsic-ledger add ${symbol}`,
  };
}
