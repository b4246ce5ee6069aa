import { withLf } from "../../core/line-ends.js";
import { memoize } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { blobId } from "../git/blob.js";
import { filesIn, isGitSnapshot } from "../git/snapshot.js";
import { sourceFiles } from "./files.js";

const CARRIAGE_RETURN = 13;

/** The files below `roots` that differ between two snapshots, line ends apart. It reads no blob from Git. */
export async function changedBetween(
  before: Snapshot,
  after: Snapshot,
  roots: readonly string[],
  isWanted = (_path: string) => true,
): Promise<string[]> {
  if (!isGitSnapshot(before)) throw new Error(`${before.label} is not in Git`);
  const [old, now] = await Promise.all([
    filesIn(before, roots),
    isGitSnapshot(after) ? filesIn(after, roots) : undefined,
  ]);
  const changed: string[] = [];
  for (const path of new Set([...old.keys(), ...(now?.keys() ?? (await sourceFiles(after, roots)))])) {
    if (!isWanted(path)) continue;
    const id = old.get(path)?.id;
    // An editor's swap file or backup is no change to the catalog.
    if (!now && !id && /(^|\/)[.#][^/]*$|~$/.test(path)) continue;
    if (now ? now.get(path)?.id !== id : !id || !isBlob(await after.read(path), id)) changed.push(path);
  }
  return changed.sort();
}

/** A check holds the same bytes against several commits. */
const knownIds = memoize((_bytes: Uint8Array) => new Map<string, string>());

/** Whether a file is that blob, line ends apart. */
export function isBlob(bytes: Uint8Array | undefined, id: string): boolean {
  if (!bytes) return false;
  const format = id.length === 40 ? "sha1" : "sha256";
  const own = knownIds(bytes).get(format) ?? blobId(bytes, format);
  knownIds(bytes).set(format, own);
  return own === id || (bytes.includes(CARRIAGE_RETURN) && blobId(Buffer.from(withLf(bytes)), format) === id);
}
