import { withLf } from "../../core/line-ends.js";
import type { Snapshot } from "../../core/snapshot.js";
import { blobId } from "../git/blob.js";
import type { GitFiles, GitSnapshot } from "../git/model.js";
import { isGitSnapshot } from "../git/snapshot.js";
import { sourceFiles } from "./files.js";

/** The files below `roots` that differ between two snapshots, line ends apart. It reads no blob from Git. */
export async function changedBetween(before: Snapshot, after: Snapshot, roots: readonly string[]): Promise<string[]> {
  if (!isGitSnapshot(before)) throw new Error(`${before.label} is not in Git`);
  const old = await filesOf(before, roots);
  const now = isGitSnapshot(after) ? await filesOf(after, roots) : undefined;
  const changed: string[] = [];
  for (const path of new Set([...old.keys(), ...(now?.keys() ?? (await sourceFiles(after, roots)))])) {
    const id = old.get(path)?.id;
    // An editor's swap file or backup is no change to the catalog.
    if (!now && !id && /(^|\/)[.#][^/]*$|~$/.test(path)) continue;
    if (now ? now.get(path)?.id !== id : !id || !isBlob(await after.read(path), id)) changed.push(path);
  }
  return changed.sort();
}

async function filesOf(snapshot: GitSnapshot, roots: readonly string[]): Promise<GitFiles> {
  return new Map((await Promise.all(roots.map((root) => snapshot.files(root)))).flatMap((files) => [...files]));
}

function isBlob(bytes: Uint8Array | undefined, id: string): boolean {
  const idOf = (content: Uint8Array): string => blobId(content, id.length === 40 ? "sha1" : "sha256");
  return bytes !== undefined && (idOf(bytes) === id || idOf(Buffer.from(withLf(bytes))) === id);
}
