import { CannotCheck } from "../../core/errors.js";
import type { Snapshot } from "../../core/snapshot.js";
import { compareText } from "../../core/text.js";
import { blobId } from "./blob.js";
import { type GitFile, type GitFiles, type GitSnapshot, SUBMODULE, SYMLINK } from "./model.js";

/** A snapshot over a listing of files and a store of blobs. */
export function gitSnapshot(
  label: string,
  find: (path: string) => Promise<Iterable<[string, GitFile]>>,
  readBlob: (id: string) => Promise<Uint8Array>,
): GitSnapshot {
  const files = async (path: string): Promise<GitFiles> =>
    new Map([...(await find(path))].sort(([a], [b]) => compareText(a, b)));
  return {
    label,
    files,
    list: async (path) => [...(await files(path)).keys()],
    isLink: async (path) => (await files(path)).get(path)?.mode === SYMLINK,
    async read(path) {
      const file = (await files(path)).get(path);
      return file && file.mode !== SUBMODULE ? readBlob(file.id) : undefined;
    },
  };
}

export function missingObject(id: string): CannotCheck {
  return new CannotCheck({
    message: `this clone lacks object ${id}`,
    help: "in a partial clone, run: git fetch --refetch --no-filter; otherwise git fsck finds the damage",
  });
}

export function isGitSnapshot(snapshot: Snapshot): snapshot is GitSnapshot {
  return "files" in snapshot;
}

/** The files at or below some paths, with their blobs' IDs. A file on disk is hashed as Git would hash it. */
export async function filesIn(
  snapshot: Snapshot,
  paths: readonly string[],
  wanted = (_path: string) => true,
): Promise<GitFiles> {
  if (isGitSnapshot(snapshot))
    return new Map((await Promise.all(paths.map((path) => snapshot.files(path)))).flatMap((found) => [...found]));
  const files = new Map<string, GitFile>();
  for (const path of paths) {
    for (const name of (await snapshot.list(path)).filter(wanted)) {
      const bytes = await snapshot.read(name);
      if (bytes) files.set(name, { id: blobId(bytes), mode: "100644" });
    }
  }
  return files;
}
