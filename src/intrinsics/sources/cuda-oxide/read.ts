import { posix } from "node:path";
import type * as z from "zod";
import { readJson, readToml } from "../../../core/document.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { mustValidate } from "../../../core/validate.js";
import { mustRead } from "../../catalog/must-read.js";

/** The help for an output that is missing or damaged. */
export const REGENERATE = "restore it from Git, or run: intrinsic-ledger generate";

/** The fields that we read of one of their JSON or TOML files, whatever its `schema` is. Throws `InvalidInput`. */
export async function readTheirs<Fields>(snapshot: Snapshot, path: string, fields: z.ZodType<Fields>): Promise<Fields> {
  const read = path.endsWith(".json") ? readJson : readToml;
  return mustValidate(read(await mustRead(snapshot, path), path), fields, Infinity);
}

/** The path of a shard that their manifest names. It is joined to a root first, so that no `..` leads out. */
export function shardPath(directory: string, name: string): string {
  return posix.join(directory, posix.join("/", name));
}
