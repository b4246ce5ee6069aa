import * as z from "zod";
import { type Document, MAX_TOML_BYTES, readToml } from "../../core/document.js";
import { readNamedFile } from "../../core/files.js";
import { once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { mustValidate } from "../../core/validate.js";
import { POLICY_PATH, type Policy, type PolicyOptions } from "./policy.js";
import { presetFor, presetNames, presetPolicy, readPreset } from "./presets.js";
import { resolvePolicy } from "./resolve.js";
import { policyDocument, policyKeys } from "./schema.js";

/** A policy file, which may extend any preset that ships. */
export const policySchema = once(() => {
  const preset = z.enum(presetNames()).optional();
  return policyKeys().extend({
    extends: preset.describe('The preset that fills in what is left out. Default: "default".'),
  });
});

/**
 * The policy that the options name, else that of the first snapshot that has one, else the default preset. To judge a
 * branch, put the base first, so that a change cannot excuse itself. Nothing that a policy names is run here.
 */
export async function loadPolicy(
  snapshots: Snapshot | readonly Snapshot[],
  options: PolicyOptions = {},
): Promise<Policy> {
  if (typeof options.policy === "object") return checkedPolicy(policyDocument(options.policy));
  if (options.policy !== undefined) {
    const help = "give --policy the path of a policy file, relative to the current folder";
    return readPolicy(readNamedFile(options.policy, MAX_TOML_BYTES, help), options.policy);
  }
  if (options.preset !== undefined) return presetPolicy(options.preset);
  for (const snapshot of [snapshots].flat()) {
    const policy = await findPolicy(snapshot);
    if (policy) return policy;
  }
  return presetPolicy("default");
}

/** A snapshot's policy file, or else the preset whose ledger it holds. */
export async function findPolicy(snapshot: Snapshot): Promise<Policy | undefined> {
  const bytes = await snapshot.read(POLICY_PATH);
  return bytes ? readPolicy(bytes, POLICY_PATH) : presetFor(snapshot);
}

function readPolicy(bytes: Uint8Array, path: string): Promise<Policy> {
  return checkedPolicy(readToml(bytes, path));
}

async function checkedPolicy(document: Document): Promise<Policy> {
  const policy = resolveDocument(document);
  if (policy.waivers.length + Object.keys(policy.severities).length > 0) {
    (await import("./rule-names.js")).assertRuleNames(policy, document);
  }
  return policy;
}

/** It takes any rule's name, so it also serves for a policy that another version wrote. */
export function parsePolicy(bytes: Uint8Array, path: string): Policy {
  return resolveDocument(readToml(bytes, path));
}

function resolveDocument(document: Document): Policy {
  const file = mustValidate(document, policySchema());
  return resolvePolicy(file, readPreset(file.extends ?? "default"), document);
}
