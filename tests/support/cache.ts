import { existsSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.js";

export const CACHE = ".git/intrinsic-ledger/cache";

export function cacheFiles({ root }: Sandbox) {
  const folder = join(root, CACHE);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).sort() : [];
  return names.map((name) => join(folder, name)).filter((path) => statSync(path).isFile());
}

/** Replaces some text with text of the same length, and gives the file its old time back. */
export function editInPlace(repo: Sandbox, path: string, from: string, to: string) {
  const { atime, mtime } = statSync(join(repo.root, path));
  repo.replace(path, from, to);
  utimesSync(join(repo.root, path), atime, mtime);
}
