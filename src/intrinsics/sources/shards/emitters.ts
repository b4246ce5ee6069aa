import { posix } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { didYouMean } from "../../../core/near.js";
import type { Policy } from "../../../engine/policy/policy.js";
import type { Emitter } from "../../bindings/emitter.js";
import { bindings } from "../../bindings/index.js";
import { reference } from "../../manual/reference.js";
import { probes } from "../../proofs/probe-files.js";
import { catalogJson } from "./catalog-json.js";

const builtInEmitters: readonly Emitter[] = [catalogJson, probes, ...bindings, reference];

/** The built-in emitters that a policy leaves on. */
export function emittersOf({ outputs, emitters: own, path }: Policy): Emitter[] {
  const known = builtInEmitters.map(({ name }) => name);
  const named = [...(outputs.emitters ?? []), ...Object.keys(outputs.directories)];
  const unknown = named.find((name) => !known.includes(name) && !own.some((emitter) => emitter.name === name));
  if (unknown) {
    const help = didYouMean(unknown, known, `the built-in emitters are: ${known.join(", ")}`);
    throw new CannotCheck({ path, message: `[outputs] names ${unknown}, which is no emitter`, help });
  }
  return emittersNamed(outputs.emitters ?? known);
}

export function emittersNamed(names: readonly string[]): Emitter[] {
  return builtInEmitters.filter(({ name }) => names.includes(name));
}

/** Where a built-in emitter writes, from the repository root. */
export function directoryOf({ name, directory }: Emitter, { outputs }: Policy): string {
  return outputs.directories[name] ?? posix.join(outputs.directory, directory);
}

export function directoriesOf(policy: Policy): Record<string, string> {
  return Object.fromEntries(builtInEmitters.map((emitter) => [emitter.name, directoryOf(emitter, policy)]));
}
