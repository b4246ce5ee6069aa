import type { Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { formatOperand } from "../catalog/shard/operand-spec.js";
import { claimLines, writeClaim } from "../ptx/claim.js";
import { emittedTemplates } from "../ptx/match.js";
import type { Operation } from "../ptx/operation.js";
import { leftoverCall, passed, type Trial } from "../toolchain/prover.js";
import type { ValueTrial } from "./immediates.js";
import type { Measurement } from "./measure.js";
import { faultsOf, type Proof } from "./prove.js";
import { targetsOf } from "./record.js";

/** What is wrong with a trial that did not pass. `others` are the trials that failed with it. */
export function trialProblem(operation: Operation, trial: Trial, others: readonly Trial[] = []): Problem {
  const { id } = operation;
  const { on, lowered, failure } = trial;
  const rest = others.filter((other) => other.on.target !== on.target);
  const where = `${on.target} with PTX ${on.ptx}${rest.length > 0 ? `, and on ${targetsOf(rest, operation.targetTable)}` : ""}`;
  if (failure) {
    const message = `${id}: ${failure.tool} ${failure.event}${failure.kind === "untested" ? "" : ` on ${where}`}`;
    const excerpt = [...(lowered?.emitted ?? []), ...failure.words];
    if (failure.kind === "untested")
      return { rule: UNVERIFIED, message, help: "run: intrinsic-ledger toolchain install" };
    const help =
      failure.kind === "refused"
        ? `correct its targets or its operands; to see what the tools accept, run: intrinsic-ledger probe --intrinsic ${id} --measure`
        : `try it alone: intrinsic-ledger probe --intrinsic ${id}; on a slow machine, raise --timeout`;
    return { rule: "probe/rejected", message, excerpt, help };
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
  const labelled = (label: string, lines: readonly string[]): string[] =>
    (lines.length > 0 ? lines : ["(no instruction)"]).map((line) => `${label} ${line}`);
  return {
    rule: "probe/mismatch",
    message: `${id}: llc gives other PTX than expected on ${where}`,
    excerpt: [...labelled("- expected:", operation.ptx), ...labelled("+ actual:  ", lowered?.emitted ?? [])],
    help: `if llc is right, write: ptx = ${tomlStrings(templates)}`,
  };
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
  if (proof.claimed[0] && !proof.claimed.some(({ lowered }) => lowered))
    return trialProblem(operation, proof.claimed[0]);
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
    help: "widen the claim if the PTX ISA agrees; it is never widened for you",
  };
}

export function claimText(claim: Pick<Operation, "support" | "maximumPtx" | "targetTable">): string {
  return claimLines(writeClaim(claim)).join(", ");
}
