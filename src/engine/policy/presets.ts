import { readFileSync } from "node:fs";
import { readToml } from "../../core/document.js";
import { CannotCheck } from "../../core/errors.js";
import { didYouMean } from "../../core/near.js";
import { packagePath } from "../../core/package.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Policy } from "./policy.js";
import { CATALOG_PRESETS, presetNames } from "./preset-names.js";
import { resolvePolicy } from "./resolve.js";
import type { PolicyFile } from "./schema.js";

export function presetPolicy(name: string): Policy {
  const names = presetNames();
  if (names.includes(name)) return resolvePolicy({ schema: 1, extends: name }, readPreset(name));
  const help = didYouMean(name, names, `the presets are: ${names.join(", ")}`);
  throw new CannotCheck({ message: `there is no preset named ${name}`, help });
}

/** The presets ship with us, and a test holds them to the schema. */
export function readPreset(name: string): PolicyFile {
  const path = packagePath("policy", "presets", `${name}.toml`);
  return readToml(readFileSync(path), path).data as PolicyFile;
}

/** For a snapshot with no policy file: the first preset that has a ledger in it. */
export async function presetFor(snapshot: Snapshot): Promise<Policy | undefined> {
  for (const name of new Set([...CATALOG_PRESETS.toReversed(), ...presetNames()])) {
    const policy = presetPolicy(name);
    for (const { path } of policy.ledgers) {
      if ((await snapshot.list(path)).length > 0) return policy;
    }
  }
  return undefined;
}
