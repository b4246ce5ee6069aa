import { groupBy } from "../../../core/group.js";
import type { AmdTrial } from "../../toolchain/amd-calls.js";
import { type Block, paragraph, type Text, table } from "../model.js";
import { generationsOf, isScaffolding } from "./amdgpu-machines.js";
import { inRuns } from "./amdgpu-targets.js";
import type { Trials } from "./amdgpu-trials.js";

const withoutEncoding = (mnemonic: string): string => mnemonic.replace(/_e(32|64)(?=_|$)/, "");

/**
 * Those of a trial function's instructions that do the builtin's work. The first of these rules to find any decides:
 *
 * 1. They hold every word of its name, as `v_readfirstlane_b32` does for `readfirstlane`.
 * 2. They hold the longest start of it, of two words or more, as `image_load` does for `image_load_2d_f32_i32`.
 * 3. They are not scaffolding, or are the bitwise operation that it names, as `s_and_b32` is for `wave_reduce_and_b32`.
 */
function instructionsOf(builtin: string, mnemonics: readonly string[]): string[] {
  const words = builtin.replace(/^__builtin_(amdgcn_)?/, "").split("_");
  const starts = words.slice(1).map((_, n) => words.slice(0, words.length - n).join("_"));
  const found = [
    mnemonics.filter((one) => words.every((word) => one.includes(word))),
    ...starts.map((start) => mnemonics.filter((one) => one.includes(start))),
    mnemonics.filter(
      (one) => !isScaffolding(withoutEncoding(one)) || words.some((word) => one.startsWith(`s_${word}_b`)),
    ),
  ];
  return found.find(({ length }) => length > 0) ?? [];
}

/** The names by which a search finds a builtin: its intrinsics, its instructions and its GPUs' generations. */
export function searchTerms(builtin: string, { intrinsics, compiled }: AmdTrial): string[] {
  const instructions = compiled.flatMap(({ mnemonics }) => instructionsOf(builtin, mnemonics));
  const generations = generationsOf(compiled.map(({ gpu }) => gpu));
  return [...new Set([...intrinsics, ...instructions.map(withoutEncoding), ...instructions, ...generations])];
}

/** What a call of the builtin became. There is nothing to say of one that compiled nowhere. */
export function loweringOf(builtin: string, { intrinsics, compiled }: AmdTrial, known: Trials): Block[] {
  if (compiled.length === 0) return [];
  const codes = (names: readonly string[]): Text => names.flatMap((code, n) => [...(n > 0 ? [", "] : []), { code }]);
  const byInstructions = groupBy(compiled, ({ mnemonics }) =>
    [...new Set(instructionsOf(builtin, mnemonics).map(withoutEncoding))].join(" "),
  );
  const rows = [...byInstructions].map(([instructions, targets]) => {
    const gpus = targets.map(({ gpu }) => gpu);
    return [
      [inRuns(gpus, known)],
      [generationsOf(gpus).join(", ")],
      instructions ? codes(instructions.split(" ")) : ["None of its own"],
    ];
  });
  return [
    intrinsics.length > 0
      ? paragraph("In LLVM IR, the trial call became ", ...codes(intrinsics), ".")
      : paragraph("In LLVM IR, the trial call became no intrinsic."),
    table(["GPUs", "Generations", "Instructions"], rows),
    paragraph(
      "Moves, waits and branches around the call are left out, but code that prepares an argument or the result may be",
      " listed. Other constants may give other instructions.",
    ),
  ];
}
