import { CannotCheck } from "../../../core/errors.js";
import { describeEnd, runProcess, wasKilled } from "../../../core/process.js";
import type { Tool, ToolName } from "../find.js";

/** One source file to compile against the generated bindings. */
export interface Build {
  /** The working folder. It holds the source, and the bindings under `llvm/`, `cuda/` and `rust/`. */
  folder: string;
  source: string;
  /** The families whose IR libraries are linked. */
  families: readonly string[];
  target: string;
  ptx: string;
}

/** A tool that stopped, and all that it said. */
export interface Stopped {
  tool: ToolName;
  output: string;
}

export type Compiled = { ptx: string; stopped?: undefined } | { ptx?: undefined; stopped: Stopped };

/** The way from a route's source to PTX. */
export interface Compiler {
  tools: readonly Tool[];
  /** Whether it can compile for a target at all. */
  knows(target: string): boolean;
  compile(build: Build): Promise<Compiled>;
}

export type Step = readonly [tool: Tool, ...args: string[]];

/** rustc's GPU support is unstable, and a stable rustc unlocks it for this variable. The others keep tools' words plain. */
const STEP_ENVIRONMENT = { RUSTC_BOOTSTRAP: "1", LLVM_DISABLE_SYMBOLIZATION: "1", LC_ALL: "C" };

const STEP_TIMEOUT_MS = 600_000;

/** Runs the steps in order, until one fails. The last one prints the PTX. */
export async function runSteps(folder: string, steps: readonly Step[]): Promise<Compiled> {
  // A compiler that crashes leaves files in TMPDIR; these go with the folder.
  const options = {
    cwd: folder,
    env: { ...process.env, ...STEP_ENVIRONMENT, TMPDIR: folder },
    timeoutMs: STEP_TIMEOUT_MS,
  };
  let ptx = "";
  for (const [{ name, path }, ...args] of steps) {
    const ran = await runProcess(path, args, options);
    // Neither says anything of the source, so neither may be taken for a refusal.
    if (wasKilled(ran) || /No space left on device/.test(ran.stderr)) {
      throw new CannotCheck({
        message: `${name} ${describeEnd(ran)}`,
        help: "check the free memory and disk space, and run it again",
      });
    }
    if (ran.status !== 0)
      return { stopped: { tool: name, output: ran.stderr.trim() || `${name} ${describeEnd(ran)}` } };
    ptx = ran.stdout;
  }
  return { ptx };
}
