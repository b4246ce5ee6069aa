import type { CacheKey } from "../../../../core/cache.js";
import { InvalidInput } from "../../../../core/errors.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { blobId } from "../../../../engine/git/blob.js";
import { filesIn, isGitSnapshot } from "../../../../engine/git/snapshot.js";
import type { CatalogPaths } from "../../../catalog/load.js";
import { shardPaths, sharedPaths } from "../../../catalog/overlay.js";
import { evidenceOfShard } from "./family.js";

/** What each result is kept under: the content of all that goes into it. Git's blob IDs stand for the content. */
export interface CatalogKeys {
  /** By the path of the shard. */
  families: ReadonlyMap<string, CacheKey>;
  /** For what is wrong with the ledger by itself. */
  ledger: CacheKey;
  /** For whatever depends on every input, and on `more`. */
  whole(subject: string, more?: unknown): CacheKey;
}

export async function keysOf(
  snapshot: Snapshot,
  paths: CatalogPaths,
  emitters: readonly string[],
): Promise<CatalogKeys> {
  const { directory } = paths;
  const idOf = await idsIn(snapshot, [directory, paths.ledger]);
  // The fault of a missing file names the snapshot that lacks it.
  const requiredId = async (path: string): Promise<string> => (await idOf(path)) ?? snapshot.label;
  const { header, imported, lock } = sharedPaths(directory);
  const common = [directory, emitters, await requiredId(imported), await idOf(lock)];

  const families = new Map<string, CacheKey>();
  for (const path of await shardPaths(snapshot, directory)) {
    const evidence = evidenceOfShard(directory, path);
    families.set(path, { subject: path, inputs: [common, await requiredId(path), await idOf(evidence)] });
  }
  const ledger = { subject: `faults of ${paths.ledger}`, inputs: [await idOf(paths.ledger)] };
  const inputs = [common, paths, await requiredId(header), ledger, [...families.values()]];
  return { families, ledger, whole: (subject, more) => ({ subject, inputs: [inputs, more] }) };
}

async function idsIn(
  snapshot: Snapshot,
  roots: readonly string[],
): Promise<(path: string) => Promise<string | undefined>> {
  if (isGitSnapshot(snapshot)) {
    const files = await filesIn(snapshot, roots);
    return async (path) => files.get(path)?.id;
  }
  return async (path) => {
    try {
      const bytes = await snapshot.read(path);
      return bytes && blobId(bytes);
    } catch (error) {
      // A file that is too large to read has that one fault, whatever it holds.
      if (error instanceof InvalidInput) return error.message;
      throw error;
    }
  };
}
