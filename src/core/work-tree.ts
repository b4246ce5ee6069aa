import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "./errors.js";
import type { Snapshot } from "./snapshot.js";
import { MAX_TEXT_BYTES, tooLarge } from "./text.js";

/** The files on disk below `root`. */
export function workTree(root: string): Snapshot {
  const stat = (path: string) => {
    try {
      return statSync(join(root, path), { throwIfNoEntry: false });
    } catch (error) {
      if (errorCode(error) === "ENOTDIR") return undefined;
      throw error;
    }
  };
  const walk = (directory: string): string[] =>
    readdirSync(join(root, directory), { withFileTypes: true })
      .filter(({ name }) => name !== ".git")
      .flatMap((child) => {
        const path = directory === "" ? child.name : `${directory}/${child.name}`;
        return child.isDirectory() ? walk(path) : [path];
      });
  return {
    label: "the work tree",
    async read(path) {
      const found = stat(path);
      if (!found?.isFile()) return undefined;
      if (found.size > MAX_TEXT_BYTES) throw tooLarge(path, MAX_TEXT_BYTES);
      return readFileSync(join(root, path));
    },
    async list(path) {
      const found = stat(path);
      if (!found) return [];
      return found.isDirectory() ? walk(path).sort() : [path];
    },
  };
}
