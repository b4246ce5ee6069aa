import { rmSync } from "node:fs";
import { join, posix } from "node:path";
import { digest } from "../../core/hash.js";
import { shellWord } from "../../core/shell.js";
import { workTree } from "../../core/work-tree.js";
import { records } from "../git/run.js";
import { existsIn } from "../ledger/paths.js";
import type { OutputFiles } from "../outputs/files.js";
import type { Checkout } from "../outputs/project.js";
import { dependsOnItself } from "../policy/generators.js";
import type { Policy } from "../policy/policy.js";
import { block, hasBlocks, withBlock, withoutBlock } from "./block.js";
import { readScript, writeScript } from "./files.js";
import type { HookLocation } from "./location.js";
import { lookupFault, lookupLines, placesIn, prepareLookup } from "./lookup.js";
import { valuesOf, wordsOf } from "./words.js";

const OUTPUT_DRIVER = "intrinsic-ledger-output";

/** Each catalog of a monorepo has its own, as the command names the catalog. */
const ledgerDriver = ({ folder }: HookLocation): string =>
  `intrinsic-ledger${folder === "." ? "" : `-${digest(folder)}`}`;

/** Unlike `.gitattributes`, it holds on every branch and at every step of a rebase, and no tracked file changes. */
const attributesFile = (location: HookLocation): string => join(location.commonDir, "info", "attributes");

const movedBlock = ({ folder }: HookLocation): string => `${folder}, if it moves`;

export async function installDriver(location: HookLocation, { policy, source }: Checkout): Promise<void> {
  const others = placesIn(await definitionOf(location, OUTPUT_DRIVER));
  const places = await prepareLookup(location);
  const flags = location.flags.map((flag) => literal(shellWord(flag)));
  await define(location, ledgerDriver(location), driverCommand(places, "merge-ledger", ["%P", ...flags]));
  // All catalogs share the outputs' driver, so it goes on looking where it looked for the others.
  const shared = new Set([...places, ...others]);
  await define(location, OUTPUT_DRIVER, driverCommand([...shared], "merge-output", ['"$PPID"']));
  const [outputs, ledgers] = [
    await outputGlobs(location, source.files, policy),
    policy.ledgers.map(({ path }) => globOf(path)),
  ];
  const home = escaped(posix.join("/", location.folder, "/"));
  const lines = [...attributes(home, outputs, OUTPUT_DRIVER), ...attributes(home, ledgers, ledgerDriver(location))];
  const file = attributesFile(location);
  const text = withBlock(readScript(file) ?? "", location.folder, block(location.folder, lines));
  // These serve once the project has moved. They stand first, so that any other line about a file prevails. Only the
  // ledger's driver can tell the project's files from others of their names, so it takes the outputs too.
  const anywhere = attributes("/**/", [...outputs, ...ledgers], ledgerDriver(location));
  writeScript(file, withBlock(text, movedBlock(location), block(movedBlock(location), anywhere), 0), 0o644);
}

export async function uninstallDriver(location: HookLocation): Promise<void> {
  const file = attributesFile(location);
  const before = readScript(file) ?? "";
  const rest = withoutBlock(withoutBlock(before, location.folder), movedBlock(location));
  if (rest !== before && rest === "") rmSync(file);
  else if (rest !== before) writeScript(file, rest, 0o644);
  for (const name of hasBlocks(rest) ? [ledgerDriver(location)] : [ledgerDriver(location), OUTPUT_DRIVER]) {
    for (const key of ["driver", "recursive"]) await location.configure(`merge.${name}.${key}`, undefined);
  }
}

/** Why Git would not call the driver for the ledger; `undefined` if it would. */
export async function driverObstacle(location: HookLocation, policy: Policy): Promise<string | undefined> {
  const paths = policy.ledgers.map(({ path }) => posix.join(location.folder, path));
  const answers = records(await location.git("check-attr", "-z", "merge", "--", ...paths));
  const driver = (await isLeftBehind(location, answers[2] ?? "", policy)) ? answers[2] : ledgerDriver(location);
  const unmatched = paths.find((_, n) => answers[3 * n + 2] !== driver);
  if (unmatched) return `Git's attributes do not name it for ${unmatched}`;
  for (const name of [driver ?? "", OUTPUT_DRIVER]) {
    const command = await definitionOf(location, name);
    if (!command) return `merge.${name}.driver is not set`;
    const fault = command.includes("ledger_find") ? await lookupFault(command, location) : "it is another command";
    if (fault) return `merge.${name}.driver does not lead to our script: ${fault}`;
  }
  return undefined;
}

/** Whether a driver was installed for a folder that no longer has the ledger, and so follows the project to this one. */
async function isLeftBehind(location: HookLocation, name: string, { ledger }: Policy): Promise<boolean> {
  const [folder] = valuesOf(wordsOf(await definitionOf(location, name)), "--repo-root");
  return folder !== undefined && !(await existsIn(workTree(location.top), posix.join(folder, ledger)));
}

/** A driver's command as the shell gets it, or "" if it has none. */
async function definitionOf(location: HookLocation, name: string): Promise<string> {
  return (await location.config(`merge.${name}.driver`))?.replaceAll("%%", "%") ?? "";
}

function driverCommand(places: readonly string[], script: string, words: readonly string[]): string {
  const call = [`/bin/sh "$ledger_hooks/${script}" %O %A %B`, ...words].join(" ");
  // If the package is removed, merges go on as Git's own would.
  const fallback = "git merge-file -L ours -L base -L theirs %A %O %B";
  return [...lookupLines(places, script).map(literal), `if ledger_find; then ${call}; else ${fallback}; fi`].join("; ");
}

async function define(location: HookLocation, name: string, command: string): Promise<void> {
  await location.configure(`merge.${name}.driver`, command);
  // Where there are several merge bases, Git merges those first. Neither of them is the published side.
  await location.configure(`merge.${name}.recursive`, "binary");
}

/** Text in which Git is to replace nothing. */
function literal(text: string): string {
  return text.replaceAll("%", "%%");
}

/** Another generator's outputs lie among files that people write, whose merges we leave alone: each is named. */
async function outputGlobs(
  location: HookLocation,
  { roots, sharesFolders, isOutput }: OutputFiles,
  policy: Policy,
): Promise<string[]> {
  if (!sharesFolders) return roots.map((root) => posix.join(escaped(root), "**"));
  const pathspecs = roots.map((root) => `:(literal)${posix.join(location.folder, root)}`);
  const tree = workTree(location.root);
  const globs: string[] = [];
  for (const tracked of new Set(records(await location.git("ls-files", "-z", "--", ...pathspecs)))) {
    const path = posix.relative(location.folder, tracked);
    const bytes = await tree.read(path);
    if (bytes && isOutput(path, bytes) && !dependsOnItself(path, policy)) globs.push(escaped(path));
  }
  return globs;
}

const escaped = (path: string): string => path.replace(/[*?[\\]/g, "\\$&");

/** A ledger's path may be a glob itself, in which only `*` and `?` are special. */
const globOf = (path: string): string => path.replace(/[[\\]/g, "\\$&");

function attributes(folder: string, globs: readonly string[], driver: string): string[] {
  const patterns = globs.map((glob) => folder + glob);
  return patterns.map((pattern) => `${/[\s"]/.test(pattern) ? JSON.stringify(pattern) : pattern} merge=${driver}`);
}
