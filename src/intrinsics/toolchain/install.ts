import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Fault } from "../../core/finding.js";
import { describeEnd, runProcess } from "../../core/process.js";
import { shellWord } from "../../core/shell.js";
import { findProgram } from "./find.js";
import { llvmMajor, type Pins } from "./pins.js";

/** A way to get tools: commands, each a program and its arguments. */
export type Recipe = readonly (readonly [string, ...string[]])[];

const INSTALL_LIMIT_MS = 60 * 60_000;

/** What went wrong with a command. */
export type InstallFailure = Omit<Fault, "help">;

const CUDA_PLATFORMS: Record<string, string> = {
  "linux x64": "linux-64",
  "linux arm64": "linux-aarch64",
  "win32 x64": "win-64",
};

/** conda's name for this system, if NVIDIA builds its compilers for it. It builds none for macOS. */
export function cudaPlatform(): string | undefined {
  return CUDA_PLATFORMS[`${process.platform} ${process.arch}`];
}

/** The conda-forge packages of each tool that is lacking and can be had. */
export function condaPackages(pins: Pins, lacking: { llvm: boolean; ptxas: boolean }): string[][] {
  return [
    ...(lacking.llvm ? [[`llvmdev=${pins.llvm}`]] : []),
    ...(lacking.ptxas && cudaPlatform() ? [[`cuda-nvcc-tools=${pins.ptxas}`]] : []),
  ];
}

/** conda installs all that it is asked for or nothing. So if the tools cannot be had together, each is tried alone. */
export async function installWithConda(
  folder: string,
  tools: readonly string[][],
  onCommand?: (command: string) => void,
): Promise<InstallFailure[]> {
  if (tools.length === 0) return [];
  const failure = await follow(condaRecipe(folder, tools.flat()), onCommand);
  if (!failure || tools.length === 1) return failure ? [failure] : [];
  const failures: InstallFailure[] = [];
  for (const packages of tools) failures.push(...(await installWithConda(folder, [packages], onCommand)));
  return failures;
}

export function findConda(): string | undefined {
  return ["micromamba", "mamba", "conda"].find(findProgram);
}

export function condaRecipe(folder: string, packages: readonly string[]): Recipe {
  // `create` would throw away what the folder has.
  const verb = existsSync(join(folder, "conda-meta")) ? "install" : "create";
  const args = [verb, "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge", ...packages];
  return [[findConda() ?? "micromamba", ...args]];
}

/** It is tried only as root: we never ask for a password. */
export function canUseApt(): boolean {
  return findProgram("apt-get") !== undefined && process.getuid?.() === 0;
}

/** Debian has no ptxas. */
export function debianRecipe(pins: Pins): Recipe {
  const llvm = `llvm-${llvmMajor(pins)}`;
  return [
    ["apt-get", "update"],
    ["apt-get", "install", "--yes", "--no-install-recommends", llvm, `${llvm}-dev`],
  ];
}

/** As a person would type it. */
export function spellRecipe(recipe: Recipe): string {
  return recipe.map((command) => command.map(shellWord).join(" ")).join(" && ");
}

/** Resolves to what went wrong, if anything did. */
export async function follow(
  recipe: Recipe,
  onCommand?: (command: string) => void,
): Promise<InstallFailure | undefined> {
  for (const command of recipe) {
    const [name, ...args] = command;
    onCommand?.(spellRecipe([command]));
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
