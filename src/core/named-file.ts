import { readFileSync, statSync } from "node:fs";
import { CannotCheck } from "./errors.js";
import { tooLarge } from "./text.js";

/** A file that the command line names, which may be a pipe. `help` says what to name instead. */
export function readNamedFile(path: string, maxBytes: number, help: string): Uint8Array {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new CannotCheck({ message: `there is no file ${path}`, help });
  if (!found.isFile() && !found.isFIFO() && !found.isSocket())
    throw new CannotCheck({ message: `${path} is not a file`, help });
  if (found.size > maxBytes) throw tooLarge(path, maxBytes);
  return readFileSync(path);
}
