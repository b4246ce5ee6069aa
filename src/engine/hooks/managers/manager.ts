import { extname } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import type * as z from "zod";
import { loadYaml } from "../../../core/libraries.js";
import { asText } from "../block.js";
import { readScript } from "../files.js";
import type { HookName } from "../location.js";

/** A program that writes Git's hooks, and has them run what its own settings list. */
export interface Manager {
  name: string;
  /** What tells its hooks from others. */
  signature: RegExp;
  /** The suffix that it gives a hook which it finds in its place. */
  displaced: string;
  /** Whether it goes on running that hook, with Git's own arguments and input. */
  runsDisplaced: boolean;
  /** Whether its script will find the program. */
  isInstalled(script: string, top: string): boolean;
  /** What its settings have it run for a hook. */
  commands(hook: ManagedHook): Command[];
}

export interface ManagedHook {
  name: HookName;
  /** The text that the manager wrote. */
  script: string;
  top: string;
  /** The catalog's, from the top. */
  folder: string;
}

export interface Command {
  /** Shell code. */
  text: string;
  /** Where it runs, from the top of the work tree. */
  folder: string;
  /** The environment variable that turns it off at present. */
  turnedOffBy?: string;
}

/** Settings in any of the managers' formats. A file that is absent or broken runs nothing, and the manager says why. */
export function readSettings<Settings>(path: string, schema: z.ZodType<Settings>): Settings | undefined {
  const bytes = readScript(path);
  if (bytes === undefined) return undefined;
  const [text, extension] = [asText(bytes), extname(path)];
  try {
    if (extension === ".toml") return schema.parse(parseToml(text));
    if (extension.startsWith(".json")) return schema.parse(parseJsonc(text));
    return schema.parse(loadYaml().parse(text, { merge: true, logLevel: "error" }));
  } catch {
    return undefined;
  }
}

/** Whether a variable, which lists names with commas between them, has one of these. */
export function listsAny(variable: string, names: readonly (string | undefined)[]): boolean {
  return process.env[variable]?.split(",").some((listed) => names.includes(listed.trim())) ?? false;
}
