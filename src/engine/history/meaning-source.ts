import { posix } from "node:path";
import { LedgerError } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Meaning } from "../../intrinsics/catalog/meaning.js";
import { blobId } from "../git/blob.js";
import { isGitSnapshot } from "../git/snapshot.js";
import type { Policy } from "../policy/policy.js";

export interface Meanings {
  meanings: readonly Meaning[];
  /** Why some or all could not be read. */
  faults: readonly Fault[];
}

/**
 * The files that give entries their meaning, each with a value that changes when its meaning can. An owned catalog is
 * read from its shards and never from `catalog.json`, which may be stale or edited.
 */
export async function meaningFiles(snapshot: Snapshot, policy: Policy): Promise<Map<string, string>> {
  const at = (name: string): string => posix.join(policy.catalog.directory, name);
  if (policy.generator) return blobIds(snapshot, at("catalog.json"));
  const [shards, imported] = await Promise.all([
    blobIds(snapshot, at("overlay")),
    blobIds(snapshot, at("imported.json")),
  ]);
  const facts = [...imported.values()].join();
  return new Map([...shards].map(([path, id]) => [path, `${id} ${facts}`]));
}

/** The meanings in some of the `meaningFiles`. */
export async function readMeanings(snapshot: Snapshot, policy: Policy, paths: readonly string[]): Promise<Meanings> {
  const [first] = paths;
  if (first === undefined) return { meanings: [], faults: [] };
  if (!policy.generator) {
    const { loadOverlay } = await import("../../intrinsics/catalog/overlay.js");
    const narrowed: Snapshot = {
      label: snapshot.label,
      read: (path) => snapshot.read(path),
      list: async () => [...paths],
    };
    const { definitions, faults } = await loadOverlay(narrowed, policy.catalog.directory);
    return { meanings: definitions, faults };
  }
  const { readCudaOxideCatalog } = await import("../../intrinsics/sources/cuda-oxide/meanings.js");
  try {
    const bytes = await snapshot.read(first);
    return { meanings: bytes ? readCudaOxideCatalog(bytes, first) : [], faults: [] };
  } catch (error) {
    if (error instanceof LedgerError) return { meanings: [], faults: [{ path: first, ...error.fault }] };
    throw error;
  }
}

export function unreadNote({ label }: Snapshot, { path, message }: Fault): string {
  return `some meanings were not compared, since ${path ?? "the catalog"} could not be read in ${label}: ${message}`;
}

// A file on disk is hashed as Git would, so that one which equals a commit's costs no read from Git and no parsing.
async function blobIds(snapshot: Snapshot, path: string): Promise<Map<string, string>> {
  if (isGitSnapshot(snapshot)) return new Map([...(await snapshot.files(path))].map(([name, { id }]) => [name, id]));
  const ids = new Map<string, string>();
  for (const name of await snapshot.list(path)) {
    const bytes = await snapshot.read(name);
    if (bytes) ids.set(name, blobId(bytes));
  }
  return ids;
}
