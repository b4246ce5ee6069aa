import { groupBy } from "../../../core/group.js";
import type { AmdTrial } from "../../toolchain/amd-calls.js";
import { type Block, paragraph, type Text, table } from "../model.js";
import { generationsOf, isScaffolding } from "./amdgpu-machines.js";
import { inRuns } from "./amdgpu-targets.js";
import type { Trials } from "./amdgpu-trials.js";

const withoutEncoding = (mnemonic: string): string => mnemonic.replace(/_e(32|64)(?=_|$)/, "");

/**
 * Those of a trial function's instructions that do the builtin's work. `v_readfirstlane_b32` only moves an argument for
 * `s_sendmsg`, and is left out there, but it stays for the builtin `readfirstlane`, whose name it holds.
 */
function instructionsOf(builtin: string, mnemonics: readonly string[]): string[] {
  const words = builtin.replace(/^__builtin_(amdgcn_)?/, "").split("_");
  const named = mnemonics.filter((mnemonic) => words.every((word) => mnemonic.includes(word)));
  return named.length > 0 ? named : mnemonics.filter((one) => !isScaffolding(withoutEncoding(one)));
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
    paragraph("Moves, waits and branches around the call are left out. Other constants may give other instructions."),
  ];
}
