import { existsSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { packagePath } from "../../core/package.js";
import { POLICY_PATH } from "../policy/policy.js";
import { asText, withoutBlocks } from "./block.js";
import { isOnPath } from "./files.js";
import type { HookLocation, HookName } from "./location.js";
import { isSameFolder } from "./lookup.js";
import { managerOf } from "./managers/index.js";
import type { Command } from "./managers/manager.js";
import { valuesOf, wordsOf } from "./words.js";

const PROGRAM = "intrinsic-ledger";

/** A call of the gate that is the user's own doing: a line of theirs, or a step in their hook manager's settings. */
export interface OwnCall {
  /** The script or program that it names, if that is not there. */
  missing?: string;
  turnedOffBy?: string;
}

export function ownCalls(hookScript: string, location: HookLocation, name: HookName): OwnCall[] {
  const { top, folder } = location;
  const script = asText(withoutBlocks(hookScript));
  const managed = managerOf(script)?.commands({ name, script, top, folder }) ?? [];
  const commands: Command[] = [{ text: script, folder: "." }, ...managed];
  return commands.flatMap((command) =>
    callsIn(command, location, name).map((call) => ({ ...call, turnedOffBy: command.turnedOffBy })),
  );
}

function callsIn({ text, folder }: Command, location: HookLocation, hook: HookName): OwnCall[] {
  const ownPackage = isSameFolder(packagePath(), location.top);
  const script = `${ownPackage ? "" : "intrinsic-ledger/"}hooks/${hook}`;
  const call = new RegExp(`^[^#]*(?:intrinsic[-_]ledger(?:\\.js)?["']? hook ${hook}|${script})(?![\\w-])`);
  const changesFolder = /\bcd\s/.test(text);
  const lines = text.replaceAll("\\\n", " ").split("\n");
  return lines.flatMap((line) => {
    if (!call.test(line)) return [];
    const words = wordsOf(line);
    // What a path means is not known after `cd`, or where the shell works it out.
    if (changesFolder || words.some((word) => /[$`~*{]/.test(word) && !/^(\$@|\{\d\})$/.test(word))) return [{}];
    if (!isForCatalog(words, folder, location)) return [];
    if (words[0] === PROGRAM) return [text.includes("PATH=") || hasProgram(location) ? {} : { missing: PROGRAM }];
    const path = words.find((word) => word.endsWith(script) || /\/intrinsic-ledger(\.js)?$/.test(word));
    return [path && !existsSync(resolve(location.top, folder, path)) ? { missing: path } : {}];
  });
}

/** husky, and a manager that npm starts, put the project's own programs on `PATH`. */
function hasProgram({ top, root }: HookLocation): boolean {
  return isOnPath(PROGRAM) || [top, root].some((folder) => existsSync(join(folder, "node_modules/.bin", PROGRAM)));
}

/** In a monorepo, a call may be for another catalog. */
function isForCatalog(words: readonly string[], runsIn: string, { top, root, bare, folder }: HookLocation): boolean {
  const [named] = valuesOf(words, "--repo-root");
  if (bare) return true;
  if (named !== undefined) return isSameFolder(resolve(top, runsIn, named), root);
  return posix.relative(runsIn, folder) === "" || !existsSync(join(top, runsIn, POLICY_PATH));
}
