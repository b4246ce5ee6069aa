import { describeEnd, type Finished, runProcess } from "../../core/process.js";
import type { Operation } from "../ptx/operation.js";
import { type PtxFunction, parsePtx } from "../ptx/parse.js";
import { probeModule, probeName } from "../ptx/probe-ir.js";
import { BASE_TABLE, comparePtx, findTarget, ptxFeature, type Support, type TargetAdditions } from "../ptx/targets.js";
import { type Attempt, Batches, type Failure, pieceFinder, timeLimitMs, type Verdict } from "./batch.js";
import type { Tool } from "./find.js";

/** Lowers probes, one module for all that are asked about one target at a time. */
export class Llc {
  readonly #batches = new Batches<Operation, PtxFunction>();

  constructor(
    readonly tool: Tool,
    private readonly timeout?: number,
  ) {}

  lower(operation: Operation, on: Support): Promise<Verdict<PtxFunction>> {
    return this.#batches.ask(`${on.target} ${on.ptx}`, operation, (operations) => this.#run(operations, on));
  }

  /** Whether this llc can emit that target and PTX version at all. */
  async knows(on: Support): Promise<boolean> {
    return "values" in (await this.#run([], on));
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

  async #run(operations: Operation[], { target, ptx }: Support): Promise<Attempt<PtxFunction>> {
    const [head, ...pieces] = probeModule([...new Set(operations)]);
    const args = [`-mcpu=${target}`, `-mattr=${ptxFeature(ptx)}`, "-asm-verbose=false", "-o", "-"];
    if (Number.parseInt(this.tool.version, 10) < 15) args.push("-opaque-pointers");
    const ran = await runProcess(this.tool.path, args, {
      input: head + pieces.join(""),
      // Symbolizing the stack of an abort takes longer than the run.
      env: { ...process.env, LLVM_DISABLE_SYMBOLIZATION: "1" },
      timeoutMs: timeLimitMs(operations.length, this.timeout),
    });
    const unblamed = (kind: Failure["kind"], event: string): Attempt<PtxFunction> => ({
      failure: { tool: "llc", kind, event, words: [] },
      blamed: new Map(),
    });
    if (/is not a recognized (processor|feature)/.test(ran.stderr)) {
      return unblamed("untested", `does not know ${target} with PTX ${ptx}`);
    }
    if (ran.status !== 0) {
      const failure = failureOf(ran);
      const line = /<stdin>:(\d+):\d+: error/.exec(ran.stderr)?.[1];
      const name = /(?:on function '@|error: .*in function:? )(probe_\w+)/.exec(ran.stderr)?.[1];
      const culprit = line
        ? [...new Set(operations)][pieceFinder(head, pieces)(Number(line))]
        : operations.find((operation) => probeName(operation) === name);
      return { failure, blamed: new Map(culprit && [[operations.indexOf(culprit), failure]]) };
    }

    const module = parsePtx(ran.stdout);
    if (module.target !== target || module.version !== ptx) {
      const written = module.target ? `.target ${module.target} and .version ${module.version}` : "no PTX";
      return unblamed("refused", `wrote ${written}`);
    }
    const values = operations.flatMap((operation) => module.functions.get(probeName(operation)) ?? []);
    return values.length === operations.length ? { values } : unblamed("crashed", "left the probe out of its output");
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
