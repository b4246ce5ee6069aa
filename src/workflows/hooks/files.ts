import { chmodSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readScript } from "./site.js";

/** Writes a Latin-1 text whole or not at all. Hooks lie in Git's own folder, where `applyChanges` refuses to write. */
export function writeScript(path: string, text: string, mode: number): void {
  if (readScript(path) !== text) {
    const temporary = `${path}.${process.pid}.tmp`;
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(temporary, text, { encoding: "latin1", mode });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  }
  chmodSync(path, mode);
}
