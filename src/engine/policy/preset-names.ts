import { readdirSync } from "node:fs";
import { once } from "../../core/memo.js";
import { packagePath } from "../../core/package.js";

/** These hold a catalog, and most runs need no other. A repository that has both ledgers is cuda-oxide's. */
export const CATALOG_PRESETS = ["default", "cuda-oxide"] as const;

/** Any file in `policy/presets/` is a preset. */
export type PresetName = (typeof CATALOG_PRESETS)[number] | (string & {});

/** The presets that hold a catalog, and then the others by name. */
export const presetNames = once((): PresetName[] => {
  const files = readdirSync(packagePath("policy", "presets")).filter((file) => file.endsWith(".toml"));
  return [...new Set([...CATALOG_PRESETS, ...files.map((file) => file.replace(/\.toml$/, "")).sort()])];
});
