import { describeEnd, type Finished, runProcess } from "../../core/process.js";
import { type IrFile, joinIrFiles } from "../ptx/ir-file.js";
import type { Operation } from "../ptx/operation.js";
import { type PtxFunction, parsePtx } from "../ptx/parse.js";
import { probeModule, probeName } from "../ptx/probe-ir.js";
import { BASE_TABLE, comparePtx, findTarget, ptxFeature, type Support, type TargetAdditions } from "../ptx/targets.js";
import { type Attempt, Batches, type Failure, pieceFinder, timeLimitMs, type Verdict } from "./batch.js";
import type { Tool } from "./find.js";

/** A module's functions; or a failure, with the line or the function that llc names, or `invalid` by LLVM's verifier. */
type Compiled = { line?: number; name?: string; invalid?: boolean } & (
  | { functions: ReadonlyMap<string, PtxFunction>; failure?: undefined }
  | { functions?: undefined; failure: Failure }
);

const LEFT_OUT: Attempt<never> = {
  failure: { tool: "llc", kind: "crashed", event: "left the probe out of its output", words: [] },
  blamed: new Map(),
};

/** Lowers probes, one module for all that are asked about one target at a time. */
export class Llc {
  readonly #batches = new Batches<Operation, PtxFunction>();
  readonly #fileBatches = new Batches<IrFile, PtxFunction[]>();

  constructor(
    readonly tool: Tool,
    private readonly timeout?: number,
  ) {}

  lower(operation: Operation, on: Support): Promise<Verdict<PtxFunction>> {
    return this.#batches.ask(`${on.target} ${on.ptx}`, operation, (operations) => this.#run(operations, on));
  }

  /** As `lower`, for a probe that someone else wrote. It gives each function of the file. */
  lowerFile(file: IrFile, on: Support): Promise<Verdict<PtxFunction[]>> {
    return this.#fileBatches.ask(`${on.target} ${on.ptx}`, file, (files) => this.#runFiles(files, on));
  }

  /** Whether this llc can emit that target and PTX version at all. */
  async knows(on: Support): Promise<boolean> {
    return "values" in (await this.#run([], on));
  }

  /** Such as `LLVM version 22.1.2-rust-1.96.0-nightly`, which tells one build from another. */
  async versionLine(): Promise<string> {
    const { stdout } = await runProcess(this.tool.path, ["--version"]);
    return /.*LLVM version.*/.exec(stdout)?.[0].trim() ?? this.tool.version;
  }

  /** What this llc can emit and a table lacks. */
  async additionsTo(table = BASE_TABLE): Promise<TargetAdditions> {
    const args = ["-march=nvptx64", "-mcpu=help"];
    const { stderr } = await runProcess(this.tool.path, args, { input: "", timeoutMs: timeLimitMs(0, this.timeout) });
    const versions = [...stderr.matchAll(/^ +ptx(\d+)(\d) /gm)].map(([, major, minor]) => `${major}.${minor}`);
    const newestFirst = [...new Set(versions)].sort(comparePtx).reverse();
    const targets: Record<string, string> = {};
    for (const target of new Set(stderr.match(/(?<=^ +)sm_\d+[af]?(?= )/gm))) {
      if (findTarget(target, table)) continue;
      for (const ptx of newestFirst) {
        if (!(await this.knows({ target, ptx }))) break;
        targets[target] = ptx;
      }
    }
    return { ptx: newestFirst.filter((ptx) => !table.ptxVersions.includes(ptx)).reverse(), targets };
  }

  async #run(operations: Operation[], on: Support): Promise<Attempt<PtxFunction>> {
    const distinct = [...new Set(operations)];
    const [head, ...pieces] = probeModule(distinct);
    const { functions, failure, line, name, invalid } = await this.#compile(head + pieces.join(""), pieces.length, on);
    if (functions) {
      const values = operations.flatMap((operation) => functions.get(probeName(operation)) ?? []);
      return values.length === operations.length ? { values } : LEFT_OUT;
    }
    const culprit = line ? pieceFinder(head, pieces)(line) : distinct.findIndex((one) => probeName(one) === name);
    const failures =
      invalid && pieces.length > 1
        ? await this.#invalidPieces(head, pieces, on)
        : pieces.map((_, index) => (index === culprit ? failure : undefined));
    const blamed = new Map<number, Failure>();
    for (const [index, operation] of operations.entries()) {
      const own = failures[distinct.indexOf(operation)];
      if (own) blamed.set(index, own);
    }
    return { failure, blamed };
  }

  /**
   * LLVM's verifier goes through a module in order, but may say only `reg_count … must be in multiples of 8`, and not
   * where. So each piece is followed by a function that it refuses by name, and what it says before that is the piece's.
   */
  async #invalidPieces(head: string, pieces: readonly string[], on: Support): Promise<(Failure | undefined)[]> {
    const marker = (n: number): string => `define void @end_${n}() {\n  %end = add i32 %end, ${n}\n  ret void\n}\n`;
    const ran = await this.#start(head + pieces.map((piece, n) => piece + marker(n)).join(""), pieces.length, on);
    const said = ran.stderr.split(/^.*\n +%end = add i32 %end, \d+\n/m);
    const verdict = said.pop();
    if (said.length !== pieces.length) return [];
    return said.map((words) => (words ? failureOf({ ...ran, stderr: words + verdict }) : undefined));
  }

  /** An error on a line blames no file, since it may only clash with another. Halving the batch tells which. */
  async #runFiles(files: IrFile[], on: Support): Promise<Attempt<PtxFunction[]>> {
    const { functions, failure, name = "" } = await this.#compile(joinIrFiles([...new Set(files)]), files.length, on);
    if (failure) {
      const culprit = files.findIndex((file) => file.functions.includes(name));
      return { failure, blamed: new Map(culprit === -1 ? [] : [[culprit, failure]]) };
    }
    return { values: files.map((file) => file.functions.flatMap((defined) => functions.get(defined) ?? [])) };
  }

  #start(input: string, probes: number, { target, ptx }: Support): Promise<Finished> {
    const args = [`-mcpu=${target}`, `-mattr=${ptxFeature(ptx)}`, "-asm-verbose=false", "-o", "-"];
    if (Number.parseInt(this.tool.version, 10) < 15) args.push("-opaque-pointers");
    return runProcess(this.tool.path, args, {
      input,
      // Symbolizing the stack of an abort takes longer than the run.
      env: { ...process.env, LLVM_DISABLE_SYMBOLIZATION: "1" },
      timeoutMs: timeLimitMs(probes, this.timeout),
    });
  }

  async #compile(input: string, probes: number, on: Support): Promise<Compiled> {
    const { target, ptx } = on;
    const ran = await this.#start(input, probes, on);
    const failed = (kind: Failure["kind"], event: string): Compiled => ({
      failure: { tool: "llc", kind, event, words: [] },
    });
    if (/is not a recognized (processor|feature)/.test(ran.stderr)) {
      return failed("untested", `does not know ${target} with PTX ${ptx}`);
    }
    if (ran.status !== 0) {
      const line = /<stdin>:(\d+):\d+: error/.exec(ran.stderr)?.[1];
      const name = /(?:on function '@|error: .*in function:? )(probe_\w+)/.exec(ran.stderr)?.[1];
      const invalid = ran.stderr.includes("input module cannot be verified");
      return { failure: failureOf(ran), line: line ? Number(line) : undefined, name, invalid };
    }

    const module = parsePtx(ran.stdout);
    if (module.target !== target || module.version !== ptx) {
      const written = module.target ? `.target ${module.target} and .version ${module.version}` : "no PTX";
      return failed("refused", `wrote ${written}`);
    }
    return { functions: module.functions };
  }
}

// llc refuses an instruction by aborting, so a signal alone does not make a crash.
function failureOf(ran: Finished): Failure {
  const words = (ran.stderr.split(/^(?:PLEASE submit|Stack dump)/m)[0] ?? "")
    .split("\n")
    .filter((line) => /\w/.test(line) && !/^\s+(?:t\d+|0x\w+):/.test(line))
    .map((line) => line.replace(/^\S*llc\S*: (?:error: \S*llc\S*: )?(?:<stdin>:(?:\d+:\d+:)? )?/, "").slice(0, 300))
    .slice(0, 4);
  const refused = !ran.timedOut && /LLVM ERROR:|error:/.test(ran.stderr);
  return {
    tool: "llc",
    kind: refused ? "refused" : "crashed",
    event: refused ? "refuses it" : describeEnd(ran),
    words,
  };
}
