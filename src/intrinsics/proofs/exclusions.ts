import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import type { Exclusion } from "../catalog/model.js";
import type { Overlay } from "../catalog/overlay.js";
import { operationFromRecord } from "../catalog/record-operation.js";
import { parseFunction } from "../ptx/parse.js";
import { isPlumbing } from "../ptx/trace.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";
import { explore } from "./explore.js";
import { INSTALL_TOOLS } from "./findings.js";

const REASON_IN_WORDS: Readonly<Record<Exclusion["reason"], string>> = {
  "does-not-lower": "does not lower",
  "ptxas-refuses": "lowers, and ptxas refuses it",
  internal: "only moves a value",
};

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
    return { rule: UNVERIFIED, path, message: `${symbol}: ${failure.tool} ${failure.event}`, help: INSTALL_TOOLS };
  }
  const seen = reasonShownBy(trial);
  if (seen !== undefined && (reason === seen || reason === "internal")) return undefined;
  const outcome = seen ? REASON_IN_WORDS[seen] : `lowers and assembles on ${on.target} with PTX ${on.ptx}`;
  return {
    rule: "probe/mismatch",
    path,
    message: `${symbol} is excluded as ${reason}, but it ${outcome}`,
    excerpt: [...(lowered?.emitted ?? []), ...(failure?.words ?? [])],
    help: seen ? `write: reason = "${seen}"` : `remove the exclusion, and run: intrinsic-ledger add ${symbol}`,
  };
}

/** Nothing for an intrinsic that works, and so belongs in the catalog. */
function reasonShownBy(trial: Trial): Exclusion["reason"] | undefined {
  if (!trial.lowered?.matches) return "does-not-lower";
  if (!passed(trial)) return "ptxas-refuses";
  const fn = parseFunction(trial.lowered.fn);
  return fn.statements.every((statement) => isPlumbing(statement, fn)) ? "internal" : undefined;
}
