import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unlessInvalid } from "../../../core/errors.js";
import { isWithin, type Snapshot } from "../../../core/snapshot.js";
import { listSome } from "../../../core/text.js";
import { isRead, roleOf } from "../../policy/generators.js";
import { findPolicy } from "../../policy/load.js";
import { rootsOf } from "../../policy/path-index.js";
import { type Generator, ledgerOf, POLICY_PATH, type Policy } from "../../policy/policy.js";
import { changedBetween } from "../changes.js";
import { sourceFiles } from "../files.js";

export async function inputsIn(snapshot: Snapshot, generator: Generator): Promise<string[]> {
  return (await sourceFiles(snapshot, rootsOf(generator.inputs))).filter((path) => isRead(path, generator));
}

/** The inputs that differ from an earlier snapshot's. The policy is among them if it now gives another command. */
export async function changedInputs(before: Snapshot, after: Snapshot, generator: Generator): Promise<string[]> {
  const isWanted = (path: string): boolean => path === POLICY_PATH || isRead(path, generator);
  const changed = await changedBetween(before, after, rootsOf([...generator.inputs, POLICY_PATH]), isWanted);
  if (!changed.includes(POLICY_PATH) || roleOf(POLICY_PATH, generator)) return changed;
  const earlier = await findPolicy(before).catch(unlessInvalid);
  const isSame =
    generator.catalog !== undefined ||
    !generator.generate ||
    earlier?.generators.some((own) => isDeepStrictEqual(own.generate, generator.generate));
  return isSame ? changed.filter((path) => path !== POLICY_PATH) : changed;
}

const DATA = /\.(txt|json|jsonc|ya?ml|toml|xml|csv|tsv|proto|fbs|td|md|rst|def|inc|idl|tbl)$/i;
/** Data by their extensions, and yet they say what a build runs. */
const MANIFEST =
  /^(package(-lock)?\.json|Cargo\.toml|pyproject\.toml|CMakeLists\.txt|requirements.*\.txt|pom\.xml|buf\.gen.*)$/;

/** Whether an input may be a program, or a part of one. What is in doubt is. */
export function mayBeCode(path: string, { catalog, generate = [] }: Generator, policy: Policy): boolean {
  if (ledgerOf(policy, path)) return false;
  if (catalog !== undefined) return !isWithin(path, catalog);
  const isProgram = generate.slice(0, 2).some((word) => posix.normalize(word) === path);
  return isProgram || !DATA.test(path) || MANIFEST.test(posix.basename(path));
}

/** For messages. Which of its inputs gives an output is known to the generator alone. */
export function describeInputs({ catalog, inputs, name }: Generator): string {
  return catalog === undefined ? `an input of ${name} (${listSome(inputs, 3)})` : `the inputs in ${catalog}/`;
}
