import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join, sep } from "node:path";
import { writeWhole } from "../../core/files.js";

/** Latin-1, so that a script in any encoding, or a program, is written back as it was. */
export function readScript(path: string): string | undefined {
  return existsSync(path) && statSync(path).isFile() ? readFileSync(path, "latin1") : undefined;
}

export function writeScript(path: string, text: string, mode: number): void {
  if (readScript(path) !== text) writeWhole(path, Buffer.from(text, "latin1"), mode);
  chmodSync(path, mode);
}

/** The names of a folder's files that Git could take for hooks. */
export function hooksIn(folder: string): string[] {
  const names = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
  return names.filter((name) => /^[a-z\d-]+$/.test(name) && readScript(join(folder, name)) !== undefined);
}

/** A path with forward slashes, which Git's shell on Windows takes as well. */
export function forShell(path: string): string {
  return path.replaceAll(sep, "/");
}

export function isExecutable(path: string): boolean {
  return existsSync(path) && (process.platform === "win32" || (statSync(path).mode & 0o111) !== 0);
}

export function isOnPath(program: string): boolean {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.some((folder) => [program, `${program}.exe`].some((name) => isExecutable(join(folder, name))));
}
