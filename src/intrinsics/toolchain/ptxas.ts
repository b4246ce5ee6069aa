import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeEnd, runProcess, wasKilled } from "../../core/process.js";
import { withScratchFolder } from "../../core/scratch.js";
import { BASE_TABLE, findTarget, type Support } from "../ptx/targets.js";
import { type Attempt, Batches, type Failure, pieceFinder, timeLimitMs } from "./batch.js";
import type { Tool } from "./find.js";

const UNKNOWN_TARGET = /Unsupported \.(version|target)|does not support \.target|not defined for option 'gpu-name'/;

export interface AssembleOptions {
  /** An option of the `.target` directive. */
  targetOption?: string;
  /** Check the PTX against the target, and make no machine code. That is 15 times cheaper, and enough for a refusal. */
  checkOnly?: boolean;
}

/** Assembles functions, one module for all that are asked about one target at a time. */
export class Ptxas {
  readonly #batches = new Batches<string, true>();
  #architectures?: Promise<ReadonlySet<string>>;

  constructor(
    readonly tool: Tool,
    private readonly timeout?: number,
  ) {}

  /** `definition` is one whole PTX function. Resolves to nothing if it assembles. */
  async assemble(definition: string, on: Support, options: AssembleOptions = {}): Promise<Failure | undefined> {
    const key = `${on.target} ${on.ptx} ${options.targetOption} ${options.checkOnly}`;
    return (await this.#batches.ask(key, definition, (definitions) => this.#run(definitions, on, options))).failure;
  }

  /** Whether this ptxas can read that target and PTX version at all. */
  async knows(on: Support): Promise<boolean> {
    return "values" in (await this.#run([], on, { checkOnly: true }));
  }

  /**
   * The `-arch` under which PTX for a target is assembled. ptxas judges instructions by the `.target` in the file, so a
   * target for which it no longer makes code is still checked, under the next one for which it does.
   */
  async architectureFor(target: string): Promise<string | undefined> {
    this.#architectures ??= runProcess(this.tool.path, ["--help"]).then(
      ({ stdout }) => new Set(stdout.match(/(?<=')sm_\d+[af]?(?=')/g)),
    );
    const known = await this.#architectures;
    const { number = 0, variant } = findTarget(target) ?? {};
    const later =
      variant === "" ? BASE_TABLE.targets.filter((other) => other.variant === "" && other.number > number) : [];
    const names = [target, target.replace("sm_101", "sm_110"), ...later.map(({ name }) => name)];
    return known.size === 0 ? target : names.find((name) => known.has(name));
  }

  async #run(definitions: string[], { target, ptx }: Support, options: AssembleOptions): Promise<Attempt<true>> {
    const untested: Attempt<true> = {
      failure: { tool: "ptxas", kind: "untested", event: `does not know ${target} with PTX ${ptx}`, words: [] },
      blamed: new Map(),
    };
    const architecture = await this.architectureFor(target);
    if (!architecture) return untested;
    const option = options.targetOption ? `, ${options.targetOption}` : "";
    const head = `.version ${ptx}\n.target ${target}${option}\n.address_size 64\n`;
    const pieces = [...new Set(definitions)];
    const arch = options.checkOnly ? architecture.replace("sm_", "compute_") : architecture;
    const ran = await withScratchFolder((cwd) => {
      writeFileSync(join(cwd, "probes.ptx"), head + withDistinctNames(pieces).join(""));
      // Without -c, ptxas drops every function that no kernel calls.
      const args = ["-c", "-O0", "--disable-warnings", `-arch=${arch}`, "-o", "probes.o", "probes.ptx"];
      return runProcess(this.tool.path, args, { cwd, timeoutMs: timeLimitMs(pieces.length, this.timeout) });
    });
    if (ran.status === 0) return { values: definitions.map(() => true) };

    const output = ran.stderr + ran.stdout;
    if (UNKNOWN_TARGET.test(output)) return untested;
    const refusal = (words: string[]): Failure => ({ tool: "ptxas", kind: "refused", event: "refuses it", words });
    const pieceAt = pieceFinder(head, pieces);
    const blamed = new Map<number, Failure>();
    for (const [, line, message = ""] of output.matchAll(/line (\d+); (?:error|fatal) *: (.*)/g)) {
      const index = definitions.indexOf(pieces[pieceAt(Number(line))] ?? "");
      if (index !== -1)
        blamed.set(index, refusal([...new Set([...(blamed.get(index)?.words ?? []), message])].slice(0, 4)));
    }
    const words = output.split("\n").filter((line) => /\w/.test(line) && !line.includes("aborted due to errors"));
    const failure = refusal(words.slice(0, 4));
    const crashed = ran.status === null || !/(?:error|fatal) *:/.test(output);
    return {
      failure: crashed ? { ...failure, kind: "crashed", event: describeEnd(ran), killed: wasKilled(ran) } : failure,
      blamed,
    };
  }
}

/** Callers do not know who shares their module, and two compilers give one probe the same name. No line moves. */
function withDistinctNames(definitions: readonly string[]): string[] {
  const taken = new Set<string>();
  return definitions.map((definition, index) =>
    definition.replace(/(\.(?:func|entry)\s*(?:\([^)]*\)\s*)?)([\w$]+)/, (_, head: string, name: string) => {
      const distinct = taken.has(name) ? `${name}$${index}` : name;
      taken.add(name);
      return head + distinct;
    }),
  );
}
