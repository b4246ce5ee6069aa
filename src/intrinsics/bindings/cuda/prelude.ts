import { TARGETS } from "../../ptx/targets.js";
import { assetText } from "../common/asset.js";
import { SPREAD_LENGTHS } from "./assembly.js";

/** What every family's header builds on. It converts addresses with builtins where it can: optimisers see through them. */
export function prelude(): string {
  const specific = TARGETS.filter(({ variant }) => variant === "a");
  return assetText("prelude.h", {
    SPECIFIC_TARGETS: specific.map(({ number }) => `defined(__CUDA_ARCH_FEAT_SM${number}_ALL)`).join(" || \\\n    "),
    SPREADS: SPREAD_LENGTHS.map(spreadMacro).join("\n"),
  });
}

function spreadMacro(length: number): string {
  const half = length / 2;
  const items = half === 1 ? "c((p)[0]), c((p)[1])" : `PTX_${half}(c, p), PTX_${half}(c, p + ${half})`;
  return `#define PTX_${length}(c, p) ${items}`;
}
