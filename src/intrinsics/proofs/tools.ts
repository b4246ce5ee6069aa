import { CannotCheck } from "../../core/errors.js";
import { findTool, requireTool, type Tool } from "../toolchain/find.js";
import { Llc } from "../toolchain/llc.js";
import type { Pins } from "../toolchain/pins.js";
import { Prover } from "../toolchain/prover.js";
import { Ptxas } from "../toolchain/ptxas.js";

export interface ToolOptions {
  llc?: string;
  ptxas?: string;
  /** Leave out ptxas. */
  skipTerminal?: boolean;
  /** The seconds that one run of a tool may take. Default: 20, and a quarter more for each probe in it. */
  timeout?: number;
}

export async function openProver(options: ToolOptions, pins: Pins): Promise<Prover> {
  const timeout = timeoutOf(options);
  const llc = await requireTool(
    "llc",
    { path: options.llc, pins },
    "or, for probe and check-intrinsics, pass --recorded to use the recorded evidence",
  );
  return new Prover(new Llc(llc, timeout), await openPtxas(options, pins), pins.targetTable);
}

export async function openPtxas(options: ToolOptions, pins: Pins): Promise<Ptxas | undefined> {
  const timeout = timeoutOf(options);
  if (options.skipTerminal) return undefined;
  return new Ptxas(
    await requireTool("ptxas", { path: options.ptxas, pins }, "or pass --skip-terminal to leave it out"),
    timeout,
  );
}

function timeoutOf({ timeout }: ToolOptions): number | undefined {
  if (timeout !== undefined && !(timeout > 0 && timeout <= 86_400)) {
    throw new CannotCheck({
      message: "--timeout must be a number of seconds, at most a day's",
      help: "write, say: --timeout 60",
    });
  }
  return timeout;
}

/** As `openProver`, but with llc alone where there is no ptxas. It serves to draft an entry, and never to prove one. */
export async function openProverWithAnyPtxas(options: ToolOptions, pins: Pins): Promise<Prover> {
  const { llc } = await openProver({ ...options, skipTerminal: true }, pins);
  const ptxas = options.skipTerminal ? undefined : await findTool("ptxas", { path: options.ptxas, pins });
  return new Prover(llc, ptxas && new Ptxas(ptxas, options.timeout), pins.targetTable);
}

/** "llc 22.1.2 and ptxas 13.2.51". */
export function describeTools(prover: Prover): string {
  return toolsOf(prover)
    .map(({ name, version }) => `${name} ${version}`)
    .join(" and ");
}

export function toolNotes(prover: Prover, pins: Pins): string[] {
  return toolsOf(prover)
    .filter(({ pinned }) => !pinned)
    .map(({ name, version }) =>
      name === "llc"
        ? `llc ${version} is not the pinned ${pins.llvm}: this run only compares, and is no evidence`
        : `ptxas ${version} is not the pinned ${pins.ptxas}: it never replaces evidence from that one`,
    );
}

function toolsOf({ llc, ptxas }: Prover): Tool[] {
  return ptxas ? [llc.tool, ptxas.tool] : [llc.tool];
}
