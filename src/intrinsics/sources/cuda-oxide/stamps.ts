// cuda-intrinsics-gen records the hashes of its inputs in catalog.json, and the hash of that in every other output.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import * as z from "zod";
import { type Document, readJson } from "../../../core/document.js";
import { sha256 } from "../../../core/hash.js";
import { withLf } from "../../../core/line-ends.js";
import { memoize } from "../../../core/memo.js";
import { isWithin, type Snapshot } from "../../../core/snapshot.js";
import { rawText } from "../../../core/text.js";
import { leadingComment } from "../../../engine/outputs/files.js";
import type { Stamps } from "../../../engine/outputs/generator/review.js";
import type { Policy } from "../../../engine/policy/policy.js";
import type { OutputDifference } from "../../../engine/policy/rules/generated.js";
import { mustRead } from "../../catalog/must-read.js";
import { catalogJsonPath, readFields, schemaNotes } from "./format.js";
import { readTheirs, shardPath } from "./read.js";

const catalogSchema = z.object({
  inputs: z.object({
    imported_sha256: z.string(),
    overlay_sha256: z.string(),
    abi_ledger_sha256: z.string(),
    evidence_sha256: z.array(z.string()),
  }),
});
const overlaySchema = z.object({ intrinsic_abi: z.number(), shards: z.array(z.string()) });

export function cudaOxideStamps(policy: Policy): Stamps {
  return {
    notes: (outputs) => notesOn(outputs, catalogJsonPath(policy)),
    stale: (snapshot, outputs, changed) => staleByStamps(snapshot, policy, outputs, changed),
    of: stampOf,
  };
}

function notesOn(outputs: ReadonlyMap<string, Uint8Array>, path: string): string[] {
  const catalog = outputs.get(path);
  return catalog ? schemaNotes(headOf(catalog, path)) : [];
}

async function staleByStamps(
  snapshot: Snapshot,
  policy: Policy,
  outputs: ReadonlyMap<string, Uint8Array>,
  changed: readonly string[],
): Promise<OutputDifference[]> {
  const path = catalogJsonPath(policy);
  const source = `the inputs in ${policy.catalog.directory}/`;
  const catalog = outputs.get(path);
  if (!catalog) return [{ path, kind: "deleted", source }];
  const hashes = hashesOf(catalog);
  // An output that is made from a table of its own, and not from the catalog, has no stamp.
  const behind = [...outputs].filter(([name, bytes]) => {
    const stamp = policy.generator?.unmarked.includes(name) ? undefined : stampOf(bytes);
    return stamp !== undefined && !hashes.includes(stamp);
  });

  // Outputs that bear its hash vouch for the rest of it. Without that, it may be cut short or hold a conflict.
  const document = behind.length === 0 ? headOf(catalog, path) : readJson(catalog, path);

  // Every output follows catalog.json, so its one finding stands for them all.
  const culprits = (await changedInputs(snapshot, policy, document)).map(
    (input) => changed.find((name) => isWithin(name, input)) ?? input,
  );
  if (culprits.length > 0) return [{ path, kind: "stale", source: culprits.join(" with "), behind: culprits }];
  return behind.map(([name]) => ({ path: name, kind: "stale", source: path }));
}

/** The hash of `catalog.json` that an output's header records. */
function stampOf(output: Uint8Array): string | undefined {
  return /catalog SHA-256: ([0-9a-f]{64})/.exec(leadingComment(output))?.[1];
}

const CARRIAGE_RETURN = 13;

/** The hashes that a file may have been stamped with: a checkout can change its line ends. */
const hashesOf = memoize((bytes: Uint8Array): string[] =>
  bytes.includes(CARRIAGE_RETURN) ? [sha256(bytes), sha256(withLf(bytes))] : [sha256(bytes)],
);

/** The catalog without its entries, which are 12 MB and come last; or all of it, if it is laid out otherwise. */
function headOf(catalog: Uint8Array, path: string): Document {
  const end = Buffer.from(catalog.buffer, catalog.byteOffset, catalog.length).indexOf('\n  "intrinsics": [');
  const head = end === -1 ? "" : rawText(catalog.subarray(0, end));
  return readJson(head.includes('\n  "inputs": {') ? Buffer.from(`${head}"intrinsics": []}`) : catalog, path);
}

/** The inputs that are not what `catalog.json` was made from. Throws `InvalidInput` if either cannot be read. */
export async function changedInputs(snapshot: Snapshot, policy: Policy, catalog: Document): Promise<string[]> {
  const at = (name: string): string => posix.join(policy.catalog.directory, name);
  const { inputs } = readFields(catalog, catalogSchema);
  const overlay = await readTheirs(snapshot, at("overlay.toml"), overlaySchema);

  // An evidence file that the catalog does not list has no hash, and so counts as changed.
  const stamped = new Map<string, string | undefined>([
    [at("imported.json"), inputs.imported_sha256],
    [at(`abi-v${overlay.intrinsic_abi}.toml`), inputs.abi_ledger_sha256],
  ]);
  for (const path of await snapshot.list(at("evidence"))) {
    if (path.endsWith(".json") && posix.dirname(path) === at("evidence")) stamped.set(path, undefined);
  }
  for (const stamp of inputs.evidence_sha256) {
    const colon = stamp.lastIndexOf(":");
    stamped.set(at(`evidence/${posix.basename(stamp.slice(0, colon))}`), stamp.slice(colon + 1));
  }
  const files = await Promise.all(
    [...stamped].map(async ([path, hash]) => {
      const bytes = await snapshot.read(path);
      return bytes && hashesOf(bytes).includes(hash ?? "") ? [] : [path];
    }),
  );
  const isOverlayCurrent = await overlayHasHash(snapshot, at(""), overlay.shards, inputs.overlay_sha256);
  return [...(isOverlayCurrent ? [] : [at("overlay")]), ...files.flat()];
}

/** One hash covers `overlay.toml` and the shards that it lists. */
async function overlayHasHash(
  snapshot: Snapshot,
  directory: string,
  shards: readonly string[],
  hash: string,
): Promise<boolean> {
  const parts = await Promise.all(
    ["overlay.toml", ...shards].map(async (name) => {
      const bytes = await mustRead(snapshot, shardPath(directory, name));
      // The generator hashes these under its own fixed folder, wherever the catalog lies.
      return { path: `intrinsics/${name}`, bytes };
    }),
  );
  if (overlayHash(parts) === hash) return true;
  return overlayHash(parts.map(({ path, bytes }) => ({ path, bytes: Buffer.from(withLf(bytes)) }))) === hash;
}

function overlayHash(parts: readonly { path: string; bytes: Uint8Array }[]): string {
  const hash = createHash("sha256");
  for (const field of parts.flatMap(({ path, bytes }) => [Buffer.from(path), bytes])) {
    const length = Buffer.alloc(8);
    length.writeBigUInt64LE(BigInt(field.length));
    hash.update(length).update(field);
  }
  return hash.digest("hex");
}
