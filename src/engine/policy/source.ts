import { posix } from "node:path";
import type { Document } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import type { KeyPath } from "../../core/toml-layout.js";

/** The file that a policy was read from. A preset that stands alone has none. */
export type Source = Pick<Document, "path" | "lineOf">;

export function invalid(source: Source | undefined, key: KeyPath, message: string, help: string): InvalidInput {
  return new InvalidInput({ path: source?.path, line: source?.lineOf(key), message, help });
}

/** One spelling for each path. The root is the empty path. */
export function tidy(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).replace(/^\.\/?$|\/$/, "");
}
