import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import type { GitLocation } from "../engine/git/native/locate.js";
import { joinPlugAndPlay } from "./plug-and-play.js";
import FLAGS_BY_VERSION from "./v8-flags.json" with { type: "json" };

/**
 * Runs main.ts as scripts/build.mjs bundled it, from the bytecode that the build left beside it. V8 refuses bytecode
 * from another version of Node, and then compiles the source, which takes a little longer.
 */
export function runBundle(directory: string, relatedCommitIn?: GitLocation): void {
  const [filename, bytecode] = [join(directory, "main.js"), join(directory, "main.bytecode")];
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const main = new Script(readFileSync(filename, "latin1"), { filename, cachedData }).runInThisContext();
  joinPlugAndPlay(directory);
  tuneForShortRun();
  main(require, directory, relatedCommitIn);
}

/**
 * Node 20 spends longer on optimising our code than it then saves, grows its young heap in many small steps, and lets
 * its old one reach four times what is live. Flags come and go with V8's versions, so others are left as they are. V8
 * refuses bytecode once a flag has changed.
 */
function tuneForShortRun(): void {
  const flags = (FLAGS_BY_VERSION as Record<number, string[]>)[Number.parseInt(process.versions.v8, 10)];
  if (!flags) return;
  // Node's own modules come from bytecode too.
  require("node:crypto");
  require("node:v8").setFlagsFromString([...flags, "--heap-growing-percent=100"].join(" "));
}
