import { posix } from "node:path";
import * as z from "zod";
import { readToml } from "../../core/document.js";
import type { Snapshot } from "../../core/snapshot.js";
import { mustValidate } from "../../core/validate.js";

/** The versions whose word counts as evidence. `22.1` stands for every 22.1.x. */
export interface Pins {
  llvm: string;
  ptxas: string;
}

/** What applies where there is no `upstream.lock`. */
export const DEFAULT_PINS: Pins = { llvm: "22.1", ptxas: "13.2" };

export function lockPath(directory: string): string {
  return posix.join(directory, "upstream.lock");
}

/** The pins of the catalog in `directory`. Throws `InvalidInput` for a bad lock. */
export async function readPins(snapshot: Snapshot, directory: string): Promise<Pins> {
  const path = lockPath(directory);
  const bytes = await snapshot.read(path);
  if (!bytes) return DEFAULT_PINS;
  const tool = z.strictObject({ version: z.string().regex(/^\d+\.\d+(\.\d+)?$/, 'expected a version such as "22.1"') });
  const lock = mustValidate(readToml(bytes, path), z.strictObject({ schema: z.literal(1), llvm: tool, ptxas: tool }));
  return { llvm: lock.llvm.version, ptxas: lock.ptxas.version };
}

export function satisfiesPin(version: string, pin: string): boolean {
  return `${version}.`.startsWith(`${pin}.`);
}
