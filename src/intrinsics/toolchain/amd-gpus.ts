import { availableParallelism } from "node:os";
import { dirname } from "node:path";
import pLimit from "p-limit";
import { type Cache, type CacheKey, cached, cacheIn } from "../../core/cache.js";
import { CannotCheck } from "../../core/errors.js";
import { digest } from "../../core/hash.js";
import { describeEnd, type Finished, runProcess } from "../../core/process.js";
import { cacheFolder, findTool, type Tool } from "./find.js";

export interface AmdGpu {
  name: string;
  /** Its features at each wave size that it offers. The default size comes first. */
  modes: readonly ReadonlySet<string>[];
}

export interface AmdGpus {
  /** The clang that was asked. */
  clang: Tool;
  /** Oldest first. */
  gpus: readonly AmdGpu[];
}

export const AMD_TARGET = ["--target=amdgcn-amd-amdhsa", "-nogpulib"];

/**
 * Asks the installed clang for each GPU's features. A string says why it could not be asked.
 * Clang leaves some features, such as `gws`, out of its IR, so `witnesses` gives for each a builtin that needs it alone.
 */
export async function askAmdGpus(witnesses: ReadonlyMap<string, string>): Promise<AmdGpus | string> {
  const clang = await findTool("clang");
  if (!clang) return "clang was not found";
  const key = clangKey(clang, "features", [...witnesses]);
  const gpus = await cached(clangCache(), key, () => askEachGpu(clang, [...witnesses]));
  return gpus.length > 0 ? { clang, gpus } : `${clang.path} knows no AMD GPU`;
}

/** What clang said is remembered beside the toolchain, by the question and clang's version. */
export const clangCache = (): Cache => cacheIn(dirname(dirname(cacheFolder())), "");

export function clangKey({ version, path }: Tool, topic: string, question: unknown): CacheKey {
  return { subject: `amdgpu ${topic} ${digest(JSON.stringify(question))}`, inputs: [version, path] };
}

async function askEachGpu(clang: Tool, witnesses: readonly [string, string][]): Promise<AmdGpu[]> {
  const listed = await runProcess(clang.path, [...AMD_TARGET, "--print-supported-cpus"]);
  const names: string[] = (listed.stdout + listed.stderr).match(/\bgfx[\da-f]{3,4}\b(?!-)/g) ?? [];

  const generation = (name: string): number => Number.parseInt(name.slice("gfx".length), 16);
  const oldestFirst = names.toSorted((a, b) => generation(a) - generation(b));
  const pool = pLimit(availableParallelism());
  return Promise.all(oldestFirst.map((name) => pool(() => askGpu(clang, name, witnesses))));
}

async function askGpu(clang: Tool, name: string, witnesses: readonly [string, string][]): Promise<AmdGpu> {
  const tests = witnesses.map(([, builtin], n) => `#if __has_builtin(${builtin})\nint has_${n};\n#endif\n`);
  const compile = (...flags: string[]): Promise<Finished> =>
    runProcess(clang.path, [...AMD_TARGET, `-mcpu=${name}`, ...flags, "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"], {
      input: `${tests.join("")}void probe(void) {}\n`,
    });
  const featuresIn = (ran: Finished): Set<string> => {
    if (ran.status !== 0) {
      const message = `${clang.path} ${describeEnd(ran)} when asked for the features of ${name}`;
      throw new CannotCheck({ message, help: "name another clang in INTRINSIC_LEDGER_CLANG" });
    }
    const listed = ran.stdout.match(/"target-features"="([^"]*)"/)?.[1]?.match(/(?<=\+)[^,]+/g) ?? [];
    const witnessed = witnesses.filter((_, n) => ran.stdout.includes(`@has_${n} `)).map(([feature]) => feature);
    return new Set([...listed, ...witnessed]);
  };

  const usual = featuresIn(await compile());
  if (!usual.has("wavefrontsize32")) return { name, modes: [usual] };
  const wide = await compile("-mwavefrontsize64");
  const refused = wide.status !== 0 && wide.stderr.includes("wavefrontsize64");
  return { name, modes: refused ? [usual] : [usual, featuresIn(wide)] };
}
