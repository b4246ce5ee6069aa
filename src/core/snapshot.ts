import { byText } from "./memo.js";

/**
 * The files of the work tree, the index or a commit. Paths are relative to the repository root, which in a monorepo
 * may lie below Git's own, and use forward slashes.
 */
export interface Snapshot {
  /** For messages: "the work tree", "the index" or "commit 1a2b3c4". */
  readonly label: string;
  /** The file's bytes, or `undefined` if there is no such file. A file that exists and cannot be read throws. */
  read(path: string): Promise<Uint8Array | undefined>;
  /** Every file at or below a path, sorted. The empty path is the root. */
  list(path: string): Promise<string[]>;
  /** @internal Whether a file is a symbolic link that `read` does not follow, so that its bytes name its target. */
  isLink?(path: string): Promise<boolean>;
}

/** Whether `path` is `directory` itself or lies below it. */
export function isWithin(path: string, directory: string): boolean {
  return directory === "" || (path.startsWith(directory) && (path[directory.length] ?? "/") === "/");
}

/** Planned content by path; `null` removes the file. */
export type Changes = ReadonlyMap<string, string | Uint8Array | null>;

/**
 * What a snapshot would hold after the changes, so that a plan can be checked before anything is written. A file with no
 * content is gone.
 */
export function withChanges(
  base: Snapshot,
  changes: ReadonlyMap<string, string | Uint8Array | null | undefined>,
): Snapshot {
  if (changes.size === 0) return base;
  const own = new Map(changes);
  const isGone = (path: string): boolean => own.has(path) && (own.get(path) ?? null) === null;
  return {
    label: base.label,
    isLink: async (path) => !own.has(path) && Boolean(await base.isLink?.(path)),
    async read(path) {
      if (!own.has(path)) return base.read(path);
      const content = own.get(path);
      return typeof content === "string" ? Buffer.from(content) : (content ?? undefined);
    },
    async list(directory) {
      const planned = [...own.keys()].filter((path) => isWithin(path, directory));
      return [...new Set([...(await base.list(directory)), ...planned])].filter((path) => !isGone(path)).sort();
    },
  };
}

/** A snapshot of files held in memory. */
export function memorySnapshot(files: Record<string, string | Uint8Array>): Snapshot {
  const empty: Snapshot = { label: "memory", read: async () => undefined, list: async () => [] };
  return withChanges(empty, new Map(Object.entries(files)));
}

/** The files below a folder, which is empty or ends in a slash, by their paths from it. */
export function inFolder(base: Snapshot, folder: string): Snapshot {
  if (folder === "") return base;
  return {
    isLink: async (path) => Boolean(await base.isLink?.(folder + path)),
    label: base.label,
    read: (path) => base.read(folder + path),
    list: async (path) =>
      (await base.list((folder + path).replace(/\/$/, ""))).map((file) => file.slice(folder.length)),
  };
}

/** For files that are looked at several times, and do not change meanwhile. It keeps all that it has read. */
export function readOnce(snapshot: Snapshot): Snapshot {
  return {
    label: snapshot.label,
    isLink: snapshot.isLink,
    read: byText((path) => snapshot.read(path)),
    list: byText((directory) => snapshot.list(directory)),
  };
}
