import { posix } from "node:path";
import * as z from "zod";
import { readToml } from "../../core/document.js";
import type { Snapshot } from "../../core/snapshot.js";
import { mustValidate } from "../../core/validate.js";
import { BASE_TABLE, type TargetTable, targetTableOf } from "../ptx/targets.js";

/** The versions whose word counts as evidence. `22.1` stands for every 22.1.x. */
export interface Pins {
  llvm: string;
  ptxas: string;
  /** What the pinned llc can emit, where that is more than every catalog has. */
  targetTable?: TargetTable;
}

/** What applies where there is no `upstream.lock`. */
export const DEFAULT_PINS: Pins = { llvm: "22.1", ptxas: "13.2" };

const MAX_ADDITIONS = 100;

export function lockPath(directory: string): string {
  return posix.join(directory, "upstream.lock");
}

/** The pins of the catalog in `directory`. Throws `InvalidInput` for a bad lock. */
export async function readPins(snapshot: Pick<Snapshot, "read">, directory: string): Promise<Pins> {
  const path = lockPath(directory);
  const bytes = await snapshot.read(path);
  if (!bytes) return DEFAULT_PINS;
  const tool = z.strictObject({ version: z.string().regex(/^\d+\.\d+(\.\d+)?$/, 'expected a version such as "22.1"') });
  const ptx = z.string().regex(/^\d+\.\d$/, 'expected a PTX version such as "9.1"');
  const llvm = tool.extend({
    ptx: z.array(ptx).max(MAX_ADDITIONS).optional(),
    targets: z
      .record(z.string().regex(/^sm_[1-9]\d{1,3}[af]?$/, "expected a target such as sm_130a"), ptx)
      .refine((targets) => Object.keys(targets).length <= MAX_ADDITIONS, `expected up to ${MAX_ADDITIONS} targets`)
      .optional(),
  });
  const lock = mustValidate(readToml(bytes, path), z.strictObject({ schema: z.literal(1), llvm, ptxas: tool }));
  const targetTable = targetTableOf(lock.llvm.version, lock.llvm);
  return { llvm: lock.llvm.version, ptxas: lock.ptxas.version, ...(targetTable !== BASE_TABLE && { targetTable }) };
}

export function satisfiesPin(version: string, pin: string): boolean {
  return `${version}.`.startsWith(`${pin}.`);
}

/** Distributions name LLVM's packages and programs after it, as in `llc-22`. */
export function llvmMajor({ llvm }: Pins): number {
  return Number.parseInt(llvm, 10);
}
