import { once } from "../../core/memo.js";
import { type Match, matchProbe } from "../ptx/match.js";
import type { Operation } from "../ptx/operation.js";
import type { PtxFunction } from "../ptx/parse.js";
import { BASE_TABLE, type Support } from "../ptx/targets.js";
import type { Failure } from "./batch.js";
import type { Llc } from "./llc.js";
import type { Ptxas } from "./ptxas.js";

/** One probe on one target. */
export interface Trial<Output = Lowered> {
  on: Support;
  /** What llc made of it. */
  lowered?: Output;
  failure?: Failure;
}

/** A trial of our own probe, or of another generator's. */
export type AnyTrial = Trial<Pick<Match, "matches">>;

export interface Lowered extends Match {
  fn: PtxFunction;
}

export function passed({ lowered, failure }: AnyTrial): boolean {
  return lowered?.matches === true && !failure;
}

/** A tool that does not know the target says nothing either way. */
export function isUntested({ failure }: AnyTrial): boolean {
  return failure?.kind === "untested";
}

/** Whether the tools judged it, and it did not pass. */
export function isFault(trial: AnyTrial): boolean {
  return !passed(trial) && !isUntested(trial);
}

/** Takes probes through llc, the matcher and, where there is one, ptxas. */
export class Prover {
  // Most targets give an operation the same text, which then need not be matched or kept again.
  readonly #last = new WeakMap<Operation, Lowered>();

  constructor(
    readonly llc: Llc,
    readonly ptxas?: Ptxas,
    readonly targetTable = BASE_TABLE,
  ) {}

  /** `anyInstruction` is for an operation that expects nothing yet. A leftover call still does not match. */
  async trial(operation: Operation, on: Support, { checkOnly = false, anyInstruction = false } = {}): Promise<Trial> {
    return this.#assembled(operation, await this.#lowered(operation, on, anyInstruction), checkOnly);
  }

  /**
   * Tries a target on which a refusal is likely. ptxas goes first, with the PTX that llc gave for another target: it
   * names every bad probe of a module in one run, where llc aborts at the first.
   */
  async challenge(operation: Operation, on: Support, elsewhere: Lowered): Promise<Trial> {
    const { failure } = await this.#assembled(operation, { on, lowered: elsewhere }, true);
    if (failure) return { on, failure };
    const trial = await this.#lowered(operation, on, false);
    return trial.lowered?.fn.text === elsewhere.fn.text ? trial : this.#assembled(operation, trial, true);
  }

  async #lowered(operation: Operation, on: Support, anyInstruction: boolean): Promise<Trial> {
    const { value: fn, failure } = await this.llc.lower(operation, on);
    if (!fn) return { on, failure };
    let lowered = this.#last.get(operation);
    if (lowered?.fn.text !== fn.text) lowered = { fn, ...matchProbe(operation, fn) };
    this.#last.set(operation, lowered);
    return { on, lowered: anyInstruction ? { ...lowered, matches: leftoverCall(fn) === undefined } : lowered };
  }

  async #assembled({ targetOption }: Operation, trial: Trial, checkOnly: boolean): Promise<Trial> {
    if (!this.ptxas || !trial.lowered?.matches) return trial;
    return {
      ...trial,
      failure: await this.ptxas.assemble(trial.lowered.fn.text, trial.on, { targetOption, checkOnly }),
    };
  }

  /** The newest PTX version that both tools know. */
  readonly newestPtx = once(async (): Promise<string> => {
    for (const ptx of this.targetTable.ptxVersions.toReversed()) {
      const on = { target: "sm_52", ptx };
      if (!(await Promise.all([this.llc.knows(on), this.ptxas?.knows(on)])).includes(false)) return ptx;
    }
    return this.targetTable.ptxVersions.at(-1) ?? "";
  });
}

/** Whether the tools said no, as against crashing or not knowing the target. Other PTX than expected is a no. */
export function wasRefused(trial: AnyTrial): boolean {
  return !passed(trial) && (trial.failure?.kind ?? "refused") === "refused";
}

/** The function that a probe calls. llc compiles an intrinsic that it does not know to a call, and exits with 0. */
export function leftoverCall({ text }: PtxFunction): string | undefined {
  return /^[ \t]*call(?:\.uni)?\s+(?:\([^)]*\),\s*)?([\w.$]+)/m.exec(text)?.[1];
}
