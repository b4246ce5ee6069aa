import type { Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { formatOperand } from "../catalog/shard/operand-spec.js";
import { claimLines, writeClaim } from "../ptx/claim.js";
import { emittedTemplates } from "../ptx/match.js";
import type { Operation } from "../ptx/operation.js";
import type { Failure } from "../toolchain/batch.js";
import { leftoverCall, passed, type Trial } from "../toolchain/prover.js";
import type { ValueTrial } from "./immediates.js";
import type { Measurement } from "./measure.js";
import { faultsOf, type Proof } from "./prove.js";
import { describeWhere } from "./tally.js";

/** The help where a tool is missing, or too old to know a target. */
export const INSTALL_TOOLS = "run: intrinsic-ledger toolchain install";

/** The help where the tools accept more than an entry claims. */
export const WIDEN_CLAIM = "widen the claim if the PTX ISA agrees; it is never widened for you";

/** The problem of a probe that a tool did not take. `ifRefused` is the help where the tool said no. */
export function failureProblem(
  failure: Failure,
  { id, name = id, where, ifRefused }: { id: string; name?: string; where: string; ifRefused: string },
  emitted: readonly string[] = [],
): Problem {
  const event = `${name}: ${failure.tool} ${failure.event}`;
  if (failure.kind === "untested") return { rule: UNVERIFIED, message: event, help: INSTALL_TOOLS };
  const alone = `try it alone: intrinsic-ledger probe --intrinsic ${id}; on a slow machine, raise --timeout`;
  return {
    rule: "probe/rejected",
    message: `${event} on ${where}`,
    excerpt: [...emitted, ...failure.words],
    help: failure.kind === "refused" ? ifRefused : alone,
  };
}

/** What is wrong with a trial that did not pass. `others` are the trials that failed with it. */
export function trialProblem(operation: Operation, trial: Trial, others: readonly Trial[] = []): Problem {
  const { id } = operation;
  const { lowered, failure } = trial;
  const where = describeWhere(trial, others, operation.targetTable);
  if (failure) {
    const measuring = `to see what the tools accept, run: intrinsic-ledger probe --intrinsic ${id} --measure`;
    const ifRefused = `correct its targets or its operands; ${measuring}`;
    return failureProblem(failure, { id, where, ifRefused }, lowered?.emitted);
  }
  const callee = lowered && leftoverCall(lowered.fn);
  if (callee) {
    const message = `${id}: llc left a call of the extern ${callee} on ${where}`;
    return {
      rule: "probe/mismatch",
      message,
      help: "this llc has no instruction for it; check the name and the overload, or write the entry as plain PTX",
    };
  }
  const templates = lowered ? emittedTemplates(operation, lowered.fn) : [];
  return {
    rule: "probe/mismatch",
    message: `${id}: llc gives other PTX than expected on ${where}`,
    excerpt: mismatchExcerpt(operation.ptx, lowered?.emitted ?? []),
    help: `if llc is right, write: ptx = ${tomlStrings(templates)}`,
  };
}

export function mismatchExcerpt(expected: readonly string[], actual: readonly string[]): string[] {
  const labelled = (label: string, lines: readonly string[]): string[] =>
    (lines.length > 0 ? lines : ["(no instruction)"]).map((line) => `${label} ${line}`);
  return [...labelled("- expected:", expected), ...labelled("+ actual:  ", actual)];
}

/** One string, or a list of any other number. */
export function tomlStrings(strings: readonly string[]): string {
  const quoted = strings.map((text) => JSON.stringify(text)).join(", ");
  return strings.length === 1 ? quoted : `[${quoted}]`;
}

/** Whether the targets that the tools accept are worth measuring, because they are not those that are claimed. */
export function isOffClaim(proof: Proof): boolean {
  if (proof.badValues) return false;
  const faults = faultsOf(proof);
  return faults.length > 0 ? faults.some(({ failure }) => failure?.kind === "refused") : proof.outside.some(passed);
}

/** At most one problem: an entry that fails on many targets has made one mistake. */
export function proofProblem(operation: Operation, proof: Proof, measured?: Measurement | Trial): Problem | undefined {
  const faults = faultsOf(proof);
  const accepted = measured && "support" in measured ? claimText(measured) : undefined;
  if (faults[0]) {
    const problem = trialProblem(operation, faults[0], faults);
    if (accepted && accepted !== claimText(operation)) return { ...problem, help: `the tools accept: ${accepted}` };
    const nowhere = measured && !accepted;
    return nowhere
      ? { ...problem, help: "no other target takes it either; check its operands, its immediates and its PTX" }
      : problem;
  }
  // With no fault and no pass, one of the tools knows none of the targets that were tried.
  const [oldest] = proof.claimed;
  if (oldest && !proof.claimed.some(passed)) return trialProblem(operation, oldest);
  const wider = proof.outside.find(passed);
  return wider && narrowProblem(operation, accepted ?? `${wider.on.target} with PTX ${wider.on.ptx}`);
}

/** What is wrong with the values claimed for an operation's immediates. `accepted` has those that the tools take. */
export function valuesProblem(operation: Operation, { chosen, trial }: ValueTrial, accepted: Operation): Problem {
  const problem = trialProblem(operation, trial);
  const values = [...chosen].map(([{ name }, value]) => `${name} = ${value}`).join(", ");
  const narrower = accepted.args.filter((arg) => !operation.args.includes(arg)).map(formatOperand);
  return {
    ...problem,
    message: `${problem.message}, where ${values}`,
    help: narrower.length > 0 ? `the tools accept: ${narrower.join(", ")}` : "narrow the values that it claims",
  };
}

function narrowProblem(operation: Operation, accepted: string): Problem {
  return {
    rule: "probe/narrow-claim",
    message: `${operation.id} claims less than the tools accept`,
    excerpt: [`claimed:  ${claimText(operation)}`, `accepted: ${accepted}`],
    help: WIDEN_CLAIM,
  };
}

export function claimText(claim: Pick<Operation, "support" | "maximumPtx" | "targetTable">): string {
  return claimLines(writeClaim(claim)).join(", ");
}
