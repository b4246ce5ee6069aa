import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { readToml } from "../../core/document.js";
import { CannotCheck } from "../../core/errors.js";
import { byText, once } from "../../core/memo.js";
import { didYouMean } from "../../core/near.js";
import { packagePath } from "../../core/package.js";
import type { Snapshot } from "../../core/snapshot.js";
import { existsIn, isGlob } from "../ledger/paths.js";
import type { Policy } from "./policy.js";
import { resolvePolicy } from "./resolve.js";
import type { PolicyFile, PresetName } from "./schema.js";

/** The presets that hold a catalog, which most runs want, and then the others by name. */
export const presetNames = once((): PresetName[] => {
  const files = readdirSync(packagePath("policy", "presets")).filter((file) => file.endsWith(".toml"));
  const names = files.map((file) => basename(file, ".toml")).sort();
  return [...new Set(["default", "cuda-oxide", ...names])];
});

export const presetPolicy = byText((name): Policy => {
  const names = presetNames();
  if (names.includes(name)) return resolvePolicy({ schema: 1, extends: name }, readPreset(name));
  const help = didYouMean(name, names, `the presets are: ${names.join(", ")}`);
  throw new CannotCheck({ message: `there is no preset named ${name}`, help });
});

/** The presets ship with us, and a test holds them to the schema. */
export const readPreset = byText((name): PolicyFile => {
  const path = packagePath("policy", "presets", `${name}.toml`);
  return readToml(readFileSync(path), path).data as PolicyFile;
});

/** For a snapshot with no policy file: the first preset that has a ledger in it. */
export async function presetFor(snapshot: Snapshot): Promise<Policy | undefined> {
  // A repository that has both catalogs' ledgers is cuda-oxide's.
  for (const name of new Set(["cuda-oxide", ...presetNames()])) {
    // A glob would also match the headers that other projects copy.
    const ledgers = presetPolicy(name).ledgers.filter(({ path }) => !isGlob(path));
    if (await hasLedgerOf({ ledgers }, snapshot)) return presetPolicy(name);
  }
  return undefined;
}

export async function hasLedgerOf({ ledgers }: Pick<Policy, "ledgers">, snapshot: Snapshot): Promise<boolean> {
  for (const { path } of ledgers) if (await existsIn(snapshot, path)) return true;
  return false;
}
