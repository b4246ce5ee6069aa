import * as z from "zod";
import { readToml } from "../../../core/document.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { mustValidate } from "../../../core/validate.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { DEFAULT_PINS, lockPath, type Pins } from "../../toolchain/pins.js";
import { readTheirs } from "./read.js";

const lockSchema = z.object({ llvm_tblgen: z.object({ version_line: z.string() }).optional() });

/** Their lock names the release of LLVM in its own way, and no ptxas. */
export async function readPins(snapshot: Snapshot, { catalog }: Policy): Promise<Pins> {
  const path = lockPath(catalog.directory);
  const bytes = await snapshot.read(path);
  const lock = bytes && mustValidate(readToml(bytes, path), lockSchema, Infinity);
  return { ...DEFAULT_PINS, llvm: lock?.llvm_tblgen?.version_line.match(/\d+\.\d+/)?.[0] ?? DEFAULT_PINS.llvm };
}

/** The commit of LLVM from which their facts were imported. */
export async function readRevision(snapshot: Snapshot, { catalog }: Policy): Promise<string> {
  const schema = z.object({ llvm: z.object({ revision: z.string() }) });
  return (await readTheirs(snapshot, lockPath(catalog.directory), schema)).llvm.revision;
}
