// The fields that we read of their shards. Any others are left to their generator.
import { posix } from "node:path";
import * as z from "zod";
import { type Document, readToml } from "../../../core/document.js";
import type { Fault } from "../../../core/finding.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { mustValidate } from "../../../core/validate.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { mustRead } from "../../catalog/must-read.js";
import { BASE_TABLE, type Support } from "../../ptx/targets.js";
import { usable } from "./claims.js";
import { patternSchema, ptxVersion } from "./format.js";
import { readTheirs, shardPath } from "./read.js";

const names = z.array(z.string()).default([]);
const target = z.string().regex(/^sm_\d+$/, "expected a target such as sm_80");
const targets = z.string().regex(/^(all|sm_\d+[af]?(\|sm_\d+[af]?)*)$/, 'expected "all", or targets joined by |');

const loweringSchema = z.object({
  backend: z.enum(["llvm_nvptx", "lib_nvvm"]),
  mechanism: z.enum(["typed_nvvm", "inline_ptx"]),
  evidence_profile: z.string().regex(/^\w[\w.+-]*$/, "expected a name that a file can have"),
  targets: targets.optional(),
  minimum_sm: target.optional(),
  minimum_ptx: ptxVersion.optional(),
});

const entrySchema = z.looseObject({
  id: z.string().regex(/^\w+$/, "expected letters, digits and underscores"),
  abi_id: z.string().optional(),
  operation_key: z.string(),
  safe: z.boolean(),
  rust_arguments: names,
  rust_result: z.string(),
  source: z.looseObject({}).optional(),
  source_record: z.string().optional(),
  llvm_symbol: z.string().optional(),
  resolved_llvm_symbol: z.string().optional(),
  llvm_arguments: names,
  llvm_results: names,
  selected_address_space: z.string().optional(),
  targets,
  minimum_sm: target.optional(),
  minimum_ptx: ptxVersion,
  backend_lowerings: z.array(loweringSchema).default([]),
  expected_ptx: patternSchema,
});

const shardSchema = z.looseObject({ family: z.string(), intrinsic: z.array(entrySchema).default([]) });
const manifestSchema = z.object({ backend_profile: z.string(), shards: z.array(z.string()) });

export type Lowering = z.infer<typeof loweringSchema>;

/** An `[[intrinsic]]` of a shard. */
export interface SpelledEntry {
  fields: z.infer<typeof entrySchema>;
  shard: Document;
  index: number;
}

export interface Overlay {
  /** The profile in which every entry needs a record. */
  mainProfile: string;
  entries: SpelledEntry[];
  /** The shards with a table from which their generator's Rust source makes entries. */
  derived: { family: string; shard: Document }[];
}

/** Throws `InvalidInput` for a shard that cannot be read. */
export async function readOverlay(snapshot: Snapshot, { catalog }: Policy): Promise<Overlay> {
  const manifest = await readTheirs(snapshot, posix.join(catalog.directory, "overlay.toml"), manifestSchema);
  const overlay: Overlay = { mainProfile: manifest.backend_profile, entries: [], derived: [] };
  for (const name of manifest.shards) {
    const path = shardPath(catalog.directory, name);
    const shard = readToml(await mustRead(snapshot, path), path);
    const { family, intrinsic, ...rest } = mustValidate(shard, shardSchema, Infinity);
    overlay.entries.push(...intrinsic.map((fields, index) => ({ fields, shard, index })));
    if (Object.values(rest).some((value) => typeof value === "object")) overlay.derived.push({ family, shard });
  }
  return overlay;
}

export function placeOf({ fields, shard, index }: SpelledEntry, key = "id"): Omit<Fault, "message" | "help"> {
  const line = shard.lineOf(["intrinsic", index, key]);
  return { path: shard.path, line, abi_id: fields.abi_id, catalog_id: fields.id };
}

/** An entry that lists no route calls its LLVM intrinsic. */
export function mechanismOf(route: Lowering | undefined): Lowering["mechanism"] {
  return route?.mechanism ?? "typed_nvvm";
}

export function llcRoute({ fields }: SpelledEntry): Lowering | undefined {
  return fields.backend_lowerings.find(({ backend }) => backend === "llvm_nvptx");
}

/** Where a route's evidence must be taken: on its oldest target, or on each one that it lists. */
export function floorsOf({ fields }: SpelledEntry, route?: Lowering): [Support, ...Support[]] {
  const listed = route?.targets ?? fields.targets;
  const oldest = route?.minimum_sm ?? (route?.targets ? undefined : fields.minimum_sm) ?? BASE_TABLE.targets[0]?.name;
  const ptx = route?.minimum_ptx ?? fields.minimum_ptx;
  const names = listed === "all" ? [oldest as string] : listed.split("|");
  return usable(names.map((name) => ({ target: name, ptx }))) as [Support, ...Support[]];
}
