import { readFileSync } from "node:fs";
import { readToml } from "../../core/document.js";
import { CannotCheck } from "../../core/errors.js";
import { didYouMean } from "../../core/near.js";
import { packagePath } from "../../core/package.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Policy } from "./policy.js";
import { PRESETS } from "./preset-names.js";
import { resolvePolicy } from "./resolve.js";
import type { PolicyFile } from "./schema.js";

export function presetPolicy(name: string): Policy {
  const preset = PRESETS.find((known) => known === name);
  if (preset) return resolvePolicy({ schema: 1, extends: preset }, readPreset(preset));
  const help = didYouMean(name, PRESETS, `the presets are: ${PRESETS.join(", ")}`);
  throw new CannotCheck({ message: `there is no preset named ${name}`, help });
}

/** The presets ship with us, and a test holds them to the schema. */
export function readPreset(name: string): PolicyFile {
  const path = packagePath("policy", "presets", `${name}.toml`);
  return readToml(readFileSync(path), path).data as PolicyFile;
}

/** For a snapshot with no policy file: the preset whose ledger it holds. */
export async function presetFor(snapshot: Snapshot): Promise<Policy | undefined> {
  for (const name of PRESETS.toReversed()) {
    const policy = presetPolicy(name);
    if ((await snapshot.list(policy.ledger)).length > 0) return policy;
  }
  return undefined;
}
