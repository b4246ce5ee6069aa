import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { ToolName } from "./find.js";

/** Why a tool gave nothing. `untested`: it does not know the target or the PTX version, so it says nothing of the probe. */
export interface Failure {
  tool: ToolName;
  kind: "refused" | "crashed" | "untested";
  /** What happened, to follow the tool's name: "died of SIGSEGV". */
  event: string;
  /** The tool's own words. */
  words: string[];
  /** A crash that a limit on time or memory caused, and that another run may not have. */
  killed?: boolean;
}

export type Verdict<Value> = { value: Value; failure?: undefined } | { value?: undefined; failure: Failure };

/** One run of a tool: a value for each item, or a failure with the items that the tool's message names. */
export type Attempt<Value> = { values: Value[] } | { failure: Failure; blamed: ReadonlyMap<number, Failure> };

type Run<Item, Value> = (items: Item[]) => Promise<Attempt<Value>>;

interface Request<Item, Value> {
  item: Item;
  resolve(verdict: Verdict<Value>): void;
  reject(error: unknown): void;
}

/** Large enough to hide a tool's start-up, and small enough that the rerun after an abort is cheap. */
const BATCH_SIZE = 400;

/** The one pool in which every compiler runs. */
const pool = pLimit(Math.min(availableParallelism(), 16));

/** The time that one run gets, unless the user says otherwise. */
export function timeLimitMs(items: number, seconds: number | undefined): number {
  return seconds === undefined ? 20_000 + 250 * items : seconds * 1000;
}

/** Lets callers ask about one item each, and gives all that wait under one key to a single run of the tool. */
export class Batches<Item, Value> {
  readonly #waiting = new Map<string, Request<Item, Value>[]>();

  ask(key: string, item: Item, run: Run<Item, Value>): Promise<Verdict<Value>> {
    return new Promise((resolve, reject) => {
      let requests = this.#waiting.get(key);
      if (!requests || requests.length >= BATCH_SIZE) {
        const batch: Request<Item, Value>[] = [];
        const start = async (): Promise<void> => {
          if (this.#waiting.get(key) === batch) this.#waiting.delete(key);
          await settle(batch, run).catch((error) => batch.map((request) => request.reject(error)));
        };
        requests = batch;
        this.#waiting.set(key, batch);
        setImmediate(() => pool(start));
      }
      requests.push({ item, resolve, reject });
    });
  }
}

/** Runs the tool again without each item that it names, and halves the batch when it names none. */
async function settle<Item, Value>(
  batch: Request<Item, Value>[],
  run: Run<Item, Value>,
  toolWorks = false,
): Promise<void> {
  for (let left = batch; left.length > 0; ) {
    const attempt = await run(left.map(({ item }) => item));
    if ("values" in attempt) {
      for (const [index, value] of attempt.values.entries()) left[index]?.resolve({ value });
      return;
    }
    const { failure, blamed } = attempt;
    if (blamed.size > 0) {
      for (const [index, own] of blamed) left[index]?.resolve({ failure: own });
      // llc stops at the first bad probe. Those that it had not reached go first, so that none is lowered many times.
      const first = Math.min(...blamed.keys());
      left = [...left.filter((_, index) => index > first && !blamed.has(index)), ...left.slice(0, first)];
    } else if (left.length === 1 || failure.kind === "untested" || !(toolWorks || "values" in (await run([])))) {
      for (const request of left) request.resolve({ failure });
      return;
    } else {
      const half = left.length >> 1;
      await settle(left.slice(0, half), run, true);
      return settle(left.slice(half), run, true);
    }
  }
}

/** For a file made of a head and pieces: the index of the piece that holds a line, or -1. */
export function pieceFinder(head: string, pieces: readonly string[]): (line: number) => number {
  let next = 1;
  const ends = [head, ...pieces].map((text) => {
    next += text.split("\n").length - 1;
    return next;
  });
  return (line) => Math.max(-1, ends.findIndex((end) => line < end) - 1);
}
