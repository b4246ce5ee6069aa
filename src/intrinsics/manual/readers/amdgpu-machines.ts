import { readTomlAsset } from "../../../core/asset.js";
import { byText, once } from "../../../core/memo.js";

/** `assets/amdgpu/machines.toml` explains these. */
interface Machines {
  scaffolding: string[];
  endless: { builtins: string; gpus: string }[];
  generations: Record<string, string>;
}

const machines = once(() => readTomlAsset<Machines>("amdgpu/machines.toml"));
const whole = byText((pattern) => new RegExp(`^(?:${pattern})$`));

export const isScaffolding = (mnemonic: string): boolean =>
  machines().scaffolding.some((pattern) => whole(pattern).test(mnemonic));

/** Whether clang is known never to finish compiling a call. */
export const isEndless = (builtin: string, gpu: string): boolean =>
  machines().endless.some(({ builtins, gpus }) => whole(builtins).test(builtin) && whole(gpus).test(gpu));

/** The generations, such as RDNA3, to which any of these GPUs belongs. */
export function generationsOf(gpus: readonly string[]): string[] {
  const generations = Object.entries(machines().generations);
  return generations.flatMap(([name, pattern]) => (gpus.some((gpu) => whole(pattern).test(gpu)) ? [name] : []));
}
