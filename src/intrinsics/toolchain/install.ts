import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Fault } from "../../core/finding.js";
import { describeEnd, runProcess } from "../../core/process.js";
import { shellWord } from "../../core/shell.js";
import { findProgram } from "./find.js";
import type { Pins } from "./pins.js";

/** A way to get tools. */
export interface Recipe {
  /** Each a program and its arguments. */
  commands: readonly (readonly [string, ...string[]])[];
  /** Whether this machine has the program, and this user the right to run it. */
  available: boolean;
}

const INSTALL_LIMIT_MS = 60 * 60_000;

export function condaPackages(pins: Pins, lacking: { llvm: boolean; ptxas: boolean }): string[] {
  return [
    ...(lacking.llvm ? [`llvmdev=${pins.llvm}`] : []),
    ...(lacking.ptxas ? [`cuda-nvcc-tools=${pins.ptxas}`] : []),
  ];
}

export function condaRecipe(folder: string, packages: readonly string[]): Recipe {
  const manager = ["micromamba", "mamba", "conda"].find(findProgram);
  // `create` would throw away what the folder has.
  const verb = existsSync(join(folder, "conda-meta")) ? "install" : "create";
  const args = [verb, "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge", ...packages];
  return { commands: [[manager ?? "micromamba", ...args]], available: manager !== undefined };
}

/** Debian has no ptxas. It is tried only as root: we never ask for a password. */
export function debianRecipe(pins: Pins): Recipe {
  const llvm = `llvm-${pins.llvm.split(".")[0]}`;
  return {
    commands: [
      ["apt-get", "update"],
      ["apt-get", "install", "--yes", "--no-install-recommends", llvm, `${llvm}-dev`],
    ],
    available: findProgram("apt-get") !== undefined && process.getuid?.() === 0,
  };
}

/** As a person would type it. */
export function spellRecipe({ commands }: Pick<Recipe, "commands">): string {
  return commands.map((command) => command.map(shellWord).join(" ")).join(" && ");
}

/** Resolves to what went wrong, if anything did. */
export async function follow(
  recipe: Recipe,
  onCommand?: (command: string) => void,
): Promise<Omit<Fault, "help"> | undefined> {
  for (const command of recipe.commands) {
    const [name, ...args] = command;
    onCommand?.(spellRecipe({ commands: [command] }));
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    const ran = await runProcess(findProgram(name) ?? name, args, { env, timeoutMs: INSTALL_LIMIT_MS });
    if (ran.status === 0) continue;
    return {
      message: `${name} ${describeEnd(ran)}`,
      excerpt: (ran.stderr.trim() || ran.stdout.trim()).split("\n").slice(-8),
    };
  }
  return undefined;
}
