import { existsSync, lstatSync, readdirSync, realpathSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { type Report, runGate } from "../../core/report.js";
import { saveCopy } from "../../core/state.js";
import type { Project } from "../outputs/project.js";
import { asBytes } from "./block.js";
import { installDriver } from "./driver.js";
import { isExecutable, readScript, writeScript } from "./files.js";
import { type HookLocation, type HookName, type HooksOptions, isOwn, locateHooks, standIn } from "./location.js";
import { callsGate, managerOf } from "./managers.js";
import { forwarder, isWrapper, KEPT, withGate, wrapper } from "./script.js";
import { type HooksReport, statusOf } from "./status.js";

/** Installs the hooks and the merge driver; in a bare repository, `pre-receive`. It reports as `hooksStatus` does. */
export function installHooks(project: Project, options: HooksOptions = {}): Promise<HooksReport | Report> {
  return runGate("hooks", async () => {
    let location = await locateHooks(project, options);
    const checkout = location.bare ? undefined : await project.checkout();
    const notes: string[] = [];
    await location.configure("intrinsic-ledger.hooks", packagePath("hooks"));
    await location.configure("intrinsic-ledger.node", process.execPath);
    if (checkout) await installDriver(location, checkout);

    const { husky } = location;
    if (husky && isOwn(location, husky.directory)) {
      for (const hook of location.hooks) addToHusky(location, join(husky.directory, hook), hook);
    }
    const outside = isOwn(location, location.directory)
      ? await location.config("intrinsic-ledger.forwardTo")
      : location.directory;
    if (outside && (outside === location.directory || location.directory === standIn(location))) {
      await standInFor(location, outside);
      location = await locateHooks(project, options);
      notes.push(
        `${outside} lies outside the repository and is unchanged; this repository's hooks now call those there`,
      );
    }
    // Until husky is installed in this work tree it runs nothing, so hooks of our own serve. It will replace them.
    if (!location.husky?.active && isOwn(location, location.directory) && !isPackageFolder(location.directory)) {
      if (location.husky && location.directory === join(location.husky.directory, "_")) {
        writeScript(join(location.directory, ".gitignore"), "*", 0o644);
      }
      for (const hook of location.hooks) notes.push(...wrap(location, hook));
    }
    return statusOf(location, checkout?.policy, notes);
  });
}

function addToHusky(location: HookLocation, path: string, hook: HookName): void {
  const script = readScript(path) ?? "";
  if (callsGate(script, location, hook)) return;
  const real = existsSync(path) ? realpathSync(path) : path;
  if (!isOwn(location, real)) {
    const help = `add this line to it: sh node_modules/intrinsic-ledger/hooks/${hook} "$@"`;
    throw new CannotCheck({ message: `${path} is a link to a file outside the repository`, help });
  }
  writeScript(real, withGate(script, location, hook), existsSync(real) ? statSync(real).mode : 0o644);
}

/** Other repositories may share the outside folder. This one gets a folder of its own, whose hooks call those there. */
async function standInFor(location: HookLocation, outside: string): Promise<void> {
  const names = statSync(outside, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(outside) : [];
  for (const name of new Set([...names.filter((name) => /^[a-z\d-]+$/.test(name)), ...location.hooks])) {
    const path = join(standIn(location), name);
    const wanted = (location.hooks as string[]).includes(name) || readScript(join(outside, name)) !== undefined;
    if (wanted && !existsSync(path)) writeScript(path, asBytes(forwarder(join(outside, name))), 0o755);
  }
  if (location.directory === standIn(location)) return;
  await location.configure("intrinsic-ledger.forwardTo", outside);
  await location.configure("intrinsic-ledger.previousHooksPath", await location.config("core.hooksPath", "--local"));
  await location.configure("core.hooksPath", standIn(location));
}

function isPackageFolder(directory: string): boolean {
  return existsSync(directory) && realpathSync(directory) === realpathSync(packagePath("hooks"));
}

function wrap(location: HookLocation, hook: HookName): string[] {
  const path = join(location.directory, hook);
  const kept = path + KEPT;
  const notes: string[] = [];
  let script = readScript(path);
  if (!isWrapper(script)) {
    if (script && isExecutable(path) && callsGate(script, location, hook)) return [];
    if (lstatSync(path, { throwIfNoEntry: false })) {
      const older = readScript(kept);
      if (older !== undefined && older !== script) {
        notes.push(`an older ${hook} hook is saved as ${saveCopy(location.top, hook, Buffer.from(older, "latin1"))}`);
      }
      renameSync(path, kept);
      if (location.directory !== standIn(location)) notes.push(`your ${hook} hook is now ${kept}, and runs first`);
      const manager = managerOf(script ?? "")?.name;
      if (manager)
        notes.push(`${manager} may replace our hooks; to have it call the gate itself, see docs/guides/hooks.md`);
    }
    script = wrapper(hook, readScript(kept));
  }
  writeScript(path, withGate(script, location, hook, true), 0o755);
  return notes;
}
