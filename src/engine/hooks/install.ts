import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { type Report, runGate } from "../../core/report.js";
import type { Project } from "../outputs/project.js";
import { asBytes } from "./block.js";
import { ownCalls } from "./calls.js";
import { installDriver } from "./driver.js";
import { hooksIn, readScript, writeScript } from "./files.js";
import { type HookLocation, type HookName, type HooksOptions, isOwn, locateHooks, standIn } from "./location.js";
import { isSameFolder, prepareLookup } from "./lookup.js";
import { forwarder, withGate } from "./script.js";
import { removeGate, slotIn } from "./slot.js";
import { type HooksReport, statusOf } from "./status.js";
import { wrapHook } from "./wrap.js";

/** Installs the hooks and the merge driver; in a bare repository, `pre-receive`. It reports as `hooksStatus` does. */
export function installHooks(project: Project, options: HooksOptions = {}): Promise<HooksReport | Report> {
  return runGate("hooks", async () => {
    let location = await locateHooks(project, options);
    const checkout = location.bare ? undefined : await project.checkout();
    if (checkout) await installDriver(location, checkout);
    const places = await prepareLookup(location);
    const notes: string[] = [];

    const { husky } = location;
    if (husky && isOwn(location, husky.directory)) {
      for (const hook of location.hooks) addToHusky(location, husky.directory, hook, places);
    }
    const outside = await outsideFolder(location);
    if (outside) {
      await standInFor(location, outside);
      location = await locateHooks(project, options);
      notes.push(
        `${outside} lies outside the repository and is unchanged; this repository's hooks now call those there`,
      );
    }
    return statusOf(location, checkout?.policy, [...notes, ...writeHooks(location, places)]);
  });
}

function writeHooks(location: HookLocation, places: readonly string[]): string[] {
  const { husky, directory } = location;
  if (husky?.active || !isOwn(location, directory) || isSameFolder(directory, packagePath("hooks"))) return [];
  // Until husky is installed in this work tree it runs nothing, so hooks of our own serve. It will replace them.
  if (husky && directory === join(husky.directory, "_")) writeScript(join(directory, ".gitignore"), "*", 0o644);
  return location.hooks.flatMap((hook) => wrapHook(location, hook, places));
}

function addToHusky(location: HookLocation, folder: string, hook: HookName, places: readonly string[]): void {
  const slot = slotIn(folder, hook);
  const script = readScript(slot.path) ?? "";
  const real = existsSync(slot.path) ? realpathSync(slot.path) : slot.path;
  if (ownCalls(script, location, hook).length > 0) {
    if (isOwn(location, real)) removeGate(slot, location);
    return;
  }
  if (!isOwn(location, real)) {
    const help = `add this line to it: sh node_modules/intrinsic-ledger/hooks/${hook} "$@"`;
    throw new CannotCheck({ message: `${slot.path} is a link to a file outside the repository`, help });
  }
  writeScript(real, withGate(script, location, hook, places), existsSync(real) ? statSync(real).mode : 0o644);
}

/** The folder of hooks outside the repository that Git uses, or that our stand-in for it calls. */
async function outsideFolder(location: HookLocation): Promise<string | undefined> {
  if (location.directory === standIn(location)) return location.config("intrinsic-ledger.forwardTo");
  return isOwn(location, location.directory) ? undefined : location.directory;
}

/** Other repositories may share the outside folder. This one gets a folder of its own, whose hooks call those there. */
async function standInFor(location: HookLocation, outside: string): Promise<void> {
  for (const name of new Set([...hooksIn(outside), ...location.hooks])) {
    const path = join(standIn(location), name);
    if (!existsSync(path)) writeScript(path, asBytes(forwarder(join(outside, name))), 0o755);
  }
  if (location.directory === standIn(location)) return;
  await location.configure("intrinsic-ledger.forwardTo", outside);
  await location.configure("intrinsic-ledger.previousHooksPath", await location.config("core.hooksPath", "--local"));
  await location.configure("core.hooksPath", standIn(location));
}
