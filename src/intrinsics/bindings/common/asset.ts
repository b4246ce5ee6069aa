import { readFileSync } from "node:fs";
import { packagePath } from "../../../core/package.js";
import { decodeText } from "../../../core/text.js";

/** A file of assets/bindings/, with LF line ends however it was checked out, and with each `@NAME@` filled in. */
export function assetText(name: string, fills: Readonly<Record<string, string>> = {}): string {
  const path = packagePath("assets", "bindings", name);
  return decodeText(readFileSync(path), path).replace(/@([A-Z_]+)@/g, (mark, key: string) => fills[key] ?? mark);
}
