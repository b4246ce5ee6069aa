import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { deserialize, serialize } from "node:v8";
import { errorCode } from "./errors.js";
import { writeWhole } from "./files.js";
import { digest, sha256 } from "./hash.js";
import { once } from "./memo.js";
import { buildId } from "./package.js";
import { commonFolder, findGitFolder, STATE_FOLDER } from "./state.js";

/** Enough for a few branches, and for the work tree beside the index. */
const VERSIONS_KEPT = 4;
const CHECKSUM_LENGTH = 64;
const CACHE_FOLDER = `${STATE_FOLDER}/cache`;

/** A result that depends on its inputs alone. */
export interface CacheKey {
  /** What the result is of, such as one shard. The newest few results are kept for each subject. */
  subject: string;
  /** Everything that the result depends on, as JSON values. The tool's own build is added. */
  inputs: readonly unknown[];
  /** How many results to keep, for a subject whose history is read too. */
  kept?: number;
}

/** Results as plain data. A cache that is missing, damaged or read-only changes the time and nothing else. */
export interface Cache {
  read<Result>(key: CacheKey): Result | undefined;
  write<Result>(key: CacheKey, result: Result): void;
}

export const NO_CACHE: Cache = { read: () => undefined, write() {} };

/** The cache of the project in a work tree. It lies in Git's own folder, where no commit can put a file. */
export function cacheOf(root: string | undefined): Cache {
  const git = root === undefined ? undefined : findGitFolder(root);
  return git ? cacheIn(commonFolder(git.folder), relative(git.top, root as string)) : NO_CACHE;
}

/** The cache in a Git folder, for the project in one folder of its commits, with or without a final slash. */
export function cacheIn(gitFolder: string, project: string): Cache {
  if (process.env.INTRINSIC_LEDGER_NO_CACHE) return NO_CACHE;
  const build = once(() => ifPossible(buildId));
  const locate = ({ subject, inputs }: CacheKey): { folder: string; name: string } => ({
    folder: join(gitFolder, CACHE_FOLDER, digest(`${resolve("/", project)}\n${subject}`)),
    name: sha256(JSON.stringify([build(), subject, inputs])),
  });
  return {
    read(key) {
      const { folder, name } = locate(key);
      const file = ifPossible(() => readFileSync(join(folder, name)));
      if (!file) return undefined;
      const body = file.subarray(CHECKSUM_LENGTH);
      return file.toString("latin1", 0, CHECKSUM_LENGTH) === checksum(name, body) ? deserialize(body) : undefined;
    },
    write(key, result) {
      if (!build()) return;
      const { folder, name } = locate(key);
      const body = serialize(result);
      ifPossible(() => {
        writeWhole(join(folder, name), Buffer.concat([Buffer.from(checksum(name, body)), body]));
        removeOldest(folder, key.kept ?? VERSIONS_KEPT);
      });
    },
  };
}

/** The result that the cache has, or else that of `work`, which it then keeps. */
export async function cached<Result>(cache: Cache, key: CacheKey, work: () => Promise<Result>): Promise<Result> {
  const known = cache.read<Result>(key);
  if (known !== undefined) return known;
  const result = await work();
  cache.write(key, result);
  return result;
}

/** It covers the name, so a file that was copied over another is as damaged as one that was cut short. */
function checksum(name: string, body: Uint8Array): string {
  return sha256(name + sha256(body));
}

function removeOldest(folder: string, kept: number): void {
  const paths = readdirSync(folder).map((name) => join(folder, name));
  if (paths.length <= kept) return;
  const newestFirst = paths.map((path) => ({ path, time: statSync(path).mtimeMs })).sort((a, b) => b.time - a.time);
  for (const { path } of newestFirst.slice(kept)) rmSync(path, { recursive: true, force: true });
}

/** Whatever the file system refuses is done without. */
function ifPossible<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (errorCode(error)) return undefined;
    throw error;
  }
}
