// How a hook or a merge driver finds this package's scripts. It looks each time that it runs, because an upgrade, a
// change of package manager or a move of the repository each puts them somewhere else.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { below, foldersUpFrom } from "../../core/files.js";
import type { Fault } from "../../core/finding.js";
import { packagePath } from "../../core/package.js";
import { shellWord } from "../../core/shell.js";
import { forShell } from "./files.js";
import type { HookLocation } from "./location.js";
import { unquoted, WORD } from "./words.js";

const LINKED = "node_modules/intrinsic-ledger/hooks";
/** Under Plug'n'Play, Yarn names the package's folder after its version, and removes it at an upgrade. */
const ANY_VERSION = "intrinsic-ledger-*";
const UNPLUGGED = `.yarn/unplugged/${ANY_VERSION}/${LINKED}`;

const IN_ZIP = /\.zip[\\/]node_modules[\\/]/;

/** Folders that this process can read, and a hook will not. */
const OUT_OF_REACH: readonly (Fault & { pattern: RegExp })[] = [
  {
    pattern: IN_ZIP,
    message: "Yarn keeps intrinsic-ledger in a zip file, where Git cannot run its hooks",
    help: "in package.json, remove `unplugged: false` from its dependenciesMeta; then run yarn install, and this again",
  },
  {
    pattern: /[\\/]dlx-\d+[\\/]/,
    message: "yarn dlx removes intrinsic-ledger when this command ends, so its hooks would block every commit",
    help: "add the package to the project with yarn add --dev, then run: yarn intrinsic-ledger hooks install",
  },
];

interface Lookup {
  /** The folders to try, from the top of a work tree. They may be committed, so they name no path of this machine. */
  places: readonly string[];
  /** The running package's scripts, for a work tree that has none of its own. */
  recorded: string | undefined;
}

/**
 * Records this package and this Node for the hooks, and returns where else they are to look. Throws if they could find
 * nothing.
 */
export async function prepareLookup(location: HookLocation): Promise<readonly string[]> {
  const { places, recorded } = planLookup(location);
  await location.configure("intrinsic-ledger.hooks", recorded);
  await location.configure("intrinsic-ledger.node", forShell(process.execPath));
  return places;
}

function planLookup(location: HookLocation): Lookup {
  const usual = usualPlaces(location);
  const found = firstScripts(location.top, usual);
  const fault = OUT_OF_REACH.find(({ pattern }) => pattern.test(packagePath("hooks")));
  if (fault && found) return { places: usual, recorded: undefined };
  if (fault) throw new CannotCheck({ message: fault.message, help: fault.help });

  const scripts = stablePath(location);
  const inside = !location.bare && below(location.top, scripts);
  const own = inside && !(found && isSameFolder(found, scripts)) ? [inside, anyVersionOf(inside)] : [];
  return { places: [...new Set([...own, ...usual])], recorded: forShell(scripts) };
}

/** Where a package manager puts the package, for the catalog's folder and each one above it. */
function usualPlaces({ bare, folder }: HookLocation): string[] {
  if (bare) return [];
  return foldersUpFrom(folder).flatMap((at) => [posix.join(at, LINKED), posix.join(at, UNPLUGGED)]);
}

function anyVersionOf(place: string): string {
  return place.replace(/(?<=\/)intrinsic-ledger-[^/]+(?=\/node_modules\/intrinsic-ledger\/hooks$)/, ANY_VERSION);
}

/** A package manager's link is stable, while the folder that it leads to is named after a version. */
function stablePath(location: HookLocation): string {
  const scripts = realpathSync(packagePath("hooks"));
  const folders = [location.root, process.cwd()].flatMap(foldersUpFrom).concat(foldersUpFrom(scripts).reverse());
  return folders.map((at) => join(at, LINKED)).find((link) => isSameFolder(link, scripts)) ?? scripts;
}

export function isSameFolder(one: string, other: string): boolean {
  return existsSync(one) && existsSync(other) && realpathSync(one) === realpathSync(other);
}

/**
 * Shell code that defines `ledger_find`, which sets `ledger_hooks` to the folder that holds a script, or fails. It tries
 * this work tree, then the package that `hooks install` ran from, and then the main work tree.
 */
export function lookupLines(places: readonly string[], script: string): string[] {
  const isThere = `[ -f "$ledger_hooks/${script}" ]`;
  const recorded = `ledger_hooks=$(git config --get intrinsic-ledger.hooks) && ${isThere}`;
  if (places.length === 0) return [`ledger_find() { ${recorded}; }`];
  const words = places.map((place) => `"$1"/${place.split(ANY_VERSION).map(shellWord).join(ANY_VERSION)}`);
  return [
    `ledger_in() { for ledger_hooks in ${words.join(" ")}; do ${isThere} && return; done; }`,
    `ledger_find() { ledger_in . || { ${recorded}; } || ledger_in "$(git rev-parse --git-common-dir)/.."; }`,
  ];
}

/** The places that installed `lookupLines` name. */
export function placesIn(code: string): string[] {
  return [...code.matchAll(new RegExp(`"\\$1"/(${WORD})`, "g"))].map(([, word = ""]) => unquoted(word));
}

/** What is wrong with the package that installed `lookupLines` will find, if anything is. */
export async function lookupFault(code: string, location: HookLocation): Promise<string | undefined> {
  const places = placesIn(code);
  const recorded = await location.config("intrinsic-ledger.hooks");
  const scripts =
    firstScripts(location.top, recorded ? [...places, recorded] : places) ??
    firstScripts(dirname(location.commonDir), places);
  if (!scripts) return "the package that it calls is gone";
  const isBuilt = existsSync(join(realpathSync(scripts), "../dist/bin/intrinsic-ledger.js"));
  return isBuilt ? undefined : "the package that it calls is not built";
}

function firstScripts(top: string, places: readonly string[]): string | undefined {
  return places
    .flatMap((place) => versionsOf(resolve(top, place)))
    .find((folder) => existsSync(join(folder, "pre-commit")) && !IN_ZIP.test(folder));
}

function versionsOf(path: string): string[] {
  const [parent = "", rest] = path.split(ANY_VERSION);
  if (rest === undefined) return [path];
  const names = existsSync(parent) ? readdirSync(parent).sort() : [];
  return names.filter((name) => name.startsWith("intrinsic-ledger-")).map((name) => parent + name + rest);
}
