import { CannotCheck } from "../../core/errors.js";
import { describeEnd, runProcess, wasKilled } from "../../core/process.js";
import { AMD_TARGET, clangCache, clangKey } from "./amd-gpus.js";
import { type Attempt, Batches, type Failure, pieceFinder, timeLimitMs, type Verdict } from "./batch.js";
import type { Tool } from "./find.js";

export interface AmdTarget {
  gpu: string;
  /** It is asked for 64 lanes, where its default is 32. */
  wide: boolean;
}

export interface AmdCall {
  /** The name of the one function that `source` defines. */
  symbol: string;
  /** One line of C. */
  source: string;
  /** A GPU's later targets are tried only if its earlier ones fail. */
  targets: readonly AmdTarget[];
}

export interface AmdTrial {
  /** Why clang made no IR of the call. Nothing was then compiled to assembly. */
  untried?: string;
  /** The LLVM intrinsics that the call became. */
  intrinsics: string[];
  /** With the distinct mnemonics of the whole function. */
  compiled: (AmdTarget & { mnemonics: string[] })[];
  failed: { gpu: string; reason: string }[];
}

export type CallProgress = (done: number, total: number, step: string) => void;

/** The back end stops at its first bad call and starts again without it, so a large batch would be parsed many times. */
const BATCH_SIZE = 64;

const HEAD = `typedef _Bool bool; typedef __SIZE_TYPE__ size_t;
typedef __INT32_TYPE__ int32_t; typedef __UINT32_TYPE__ uint32_t;
typedef __INT64_TYPE__ int64_t; typedef __UINT64_TYPE__ uint64_t;
`;

/** How far to compile, and what to read from each function's text. */
const STAGES = {
  ir: {
    flags: ["-emit-llvm", "-Xclang", "-disable-llvm-passes"],
    functions: /^define [^@\n]*@(\w+)\((.*?)^\}/gms,
    findings: /(?<=@)llvm\.(?!lifetime\.)[\w.]+/g,
  },
  assembly: {
    flags: [],
    functions: /^(\w+):(.*?)^\.Lfunc_end/gms,
    findings: /(?<=^\t|:: )[a-z]\w+/gm,
  },
};

type Stage = keyof typeof STAGES;

/** Compiles each call to assembly for each of its GPUs. The result is remembered. */
export async function tryAmdCalls(
  clang: Tool,
  calls: readonly AmdCall[],
  onProgress?: CallProgress,
): Promise<AmdTrial[]> {
  const [cache, key] = [clangCache(), clangKey(clang, "calls", calls)];
  const known = cache.read<AmdTrial[]>(key);
  if (known) return known;

  const batches = new Batches<AmdCall, string[]>();
  const asked = new Map<string, number>();
  let [done, total] = [0, 0];
  let repeatable = true;
  const ask = async (stage: Stage, call: AmdCall, target: AmdTarget): Promise<Verdict<string[]>> => {
    const queue = `${stage} ${target.gpu} ${target.wide}`;
    const place = asked.get(queue) ?? 0;
    asked.set(queue, place + 1);
    const batch = `${queue} ${Math.floor(place / BATCH_SIZE)}`;
    total++;
    const verdict = await batches.ask(batch, call, (items) => compile(clang, stage, target, items));
    if (verdict.failure?.killed) repeatable = false;
    onProgress?.(++done, total, "compiling");
    return verdict;
  };

  // Each round ends before the next begins, so that its batches are full.
  const fronts = await Promise.all(calls.map((call) => call.targets[0] && ask("ir", call, call.targets[0])));
  const trials = fronts.map(
    (front): AmdTrial => ({
      ...(front?.failure && { untried: reasonOf(front.failure) }),
      intrinsics: front?.value ?? [],
      compiled: [],
      failed: [],
    }),
  );
  for (const wide of [false, true]) {
    const round = calls.flatMap((call, n) => {
      const trial = trials[n] as AmdTrial;
      const open = call.targets.filter((target) => target.wide === wide && !isCompiled(trial, target.gpu));
      return trial.untried ? [] : open.map((target) => ({ trial, target, call }));
    });
    const verdicts = await Promise.all(round.map(({ call, target }) => ask("assembly", call, target)));
    round.forEach(({ trial, target }, n) => {
      const { value, failure } = verdicts[n] as Verdict<string[]>;
      trial.failed = trial.failed.filter(({ gpu }) => gpu !== target.gpu);
      if (failure) trial.failed.push({ gpu: target.gpu, reason: reasonOf(failure) });
      else trial.compiled.push({ ...target, mnemonics: value });
    });
  }
  if (repeatable) cache.write(key, trials);
  return trials;
}

const isCompiled = ({ compiled }: AmdTrial, gpu: string): boolean => compiled.some((target) => target.gpu === gpu);

const reasonOf = ({ words, killed, event }: Failure): string => (killed ? `it ${event}` : (words[0] ?? "it crashed"));

async function compile(
  clang: Tool,
  stage: Stage,
  { gpu, wide }: AmdTarget,
  calls: readonly AmdCall[],
): Promise<Attempt<string[]>> {
  const { flags, functions, findings } = STAGES[stage];
  const pieces = calls.map(({ source }) => `${source}\n`);
  const target = [...AMD_TARGET, `-mcpu=${gpu}`, ...(wide ? ["-mwavefrontsize64"] : [])];
  const quiet = ["-w", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-crash-diagnostics"];
  const ran = await runProcess(clang.path, [...target, ...quiet, ...flags, "-O1", "-S", "-o", "-", "-x", "c", "-"], {
    input: HEAD + pieces.join(""),
    env: { ...process.env, LLVM_DISABLE_SYMBOLIZATION: "1" },
    timeoutMs: timeLimitMs(calls.length, undefined),
  });
  if (ran.status !== 0 && calls.length === 0) {
    const message = `${clang.path} ${describeEnd(ran)} when it compiled for ${gpu}`;
    throw new CannotCheck({ message, help: "name another clang in INTRINSIC_LEDGER_CLANG" });
  }
  const failure = (words: string | undefined): Failure => ({
    tool: "clang",
    kind: words ? "refused" : "crashed",
    event: describeEnd(ran),
    words: words ? [words] : [],
    killed: wasKilled(ran),
  });
  if (ran.status === 0) {
    const bodies = new Map([...ran.stdout.matchAll(functions)].map(([, symbol, body]) => [symbol, body]));
    return { values: calls.map(({ symbol }) => [...new Set(bodies.get(symbol)?.match(findings))]) };
  }

  // An error names its line, as in `<stdin>:7:6: error: …`. A crash names its function, as in `on function '@call_3'`.
  const pieceAt = pieceFinder(HEAD, pieces);
  const errors = [...ran.stderr.matchAll(/^<stdin>:(\d+):\d+: error: (?:in function [^:]*: )?(.*)/gm)];
  const blamed = new Map(errors.toReversed().map(([, line, words]) => [pieceAt(Number(line)), failure(words)]));
  const stopped = failure(ran.stderr.match(/error: (?:error in backend: )?(Cannot select|.*)/)?.[1]);
  const fatal = ran.stderr.match(/error in backend: (Cannot select|.*)/)?.[1];
  const culprit = ran.stderr.match(/on function '@(\w+)'/)?.[1];
  const crashedAt = calls.findIndex(({ symbol }) => symbol === culprit);
  if (!blamed.has(crashedAt)) blamed.set(crashedAt, failure(fatal));
  blamed.delete(-1);
  return { failure: stopped, blamed };
}
