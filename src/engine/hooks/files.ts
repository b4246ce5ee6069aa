import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { writeWhole } from "../../core/files.js";

/** Latin-1, so that a script in any encoding, or a program, is written back as it was. */
export function readScript(path: string): string | undefined {
  return existsSync(path) && statSync(path).isFile() ? readFileSync(path, "latin1") : undefined;
}

export function writeScript(path: string, text: string, mode: number): void {
  if (readScript(path) !== text) writeWhole(path, Buffer.from(text, "latin1"), mode);
  chmodSync(path, mode);
}

export function isExecutable(path: string): boolean {
  return existsSync(path) && (process.platform === "win32" || (statSync(path).mode & 0o111) !== 0);
}
