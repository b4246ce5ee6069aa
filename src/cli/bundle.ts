import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/**
 * Runs main.ts as scripts/build.mjs bundled it, from the bytecode that the build left beside it. V8 refuses bytecode
 * from another version of Node, and then compiles the source, which takes a little longer.
 */
export function runBundle(directory: string): void {
  const [filename, bytecode] = [join(directory, "main.js"), join(directory, "main.bytecode")];
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, directory);
}
