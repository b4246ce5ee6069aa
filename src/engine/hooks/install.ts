import { existsSync, lstatSync, readdirSync, realpathSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { packagePath } from "../../core/package.js";
import { type Report, runGate } from "../../core/report.js";
import { saveCopy } from "../../core/state.js";
import { openProject } from "../../project/open.js";
import { asBytes } from "./block.js";
import { installDriver } from "./driver.js";
import { isExecutable, readScript, writeScript } from "./files.js";
import { type HookName, type HooksOptions, isOwn, openSite, type Site, standIn } from "./location.js";
import { callsGate, forwarder, isWrapper, KEPT, managerOf, withGate, wrapper } from "./script.js";
import { type HooksReport, statusOf } from "./status.js";

/** Installs the hooks and the merge driver; in a bare repository, `pre-receive`. It reports as `hooksStatus` does. */
export function installHooks(options: HooksOptions = {}): Promise<HooksReport | Report> {
  return runGate("hooks", async () => {
    let site = await openSite(options);
    const policy = site.bare ? undefined : (await openProject({ ...options, repoRoot: site.root })).policy;
    const notes: string[] = [];
    await site.configure("intrinsic-ledger.hooks", packagePath("hooks"));
    await site.configure("intrinsic-ledger.node", process.execPath);
    if (policy) await installDriver(site, policy);

    const { husky } = site;
    if (husky && isOwn(site, husky.directory)) {
      for (const hook of site.hooks) addToHusky(site, join(husky.directory, hook), hook);
    }
    const outside = isOwn(site, site.directory) ? await site.config("intrinsic-ledger.forwardTo") : site.directory;
    if (outside && (outside === site.directory || site.directory === standIn(site))) {
      await standInFor(site, outside);
      site = await openSite(options);
      notes.push(
        `${outside} lies outside the repository and is unchanged; this repository's hooks now call those there`,
      );
    }
    // Until husky is installed in this work tree it runs nothing, so hooks of our own serve. It will replace them.
    if (!site.husky?.active && isOwn(site, site.directory) && !isPackageFolder(site.directory)) {
      if (site.husky && site.directory === join(site.husky.directory, "_")) {
        writeScript(join(site.directory, ".gitignore"), "*", 0o644);
      }
      for (const hook of site.hooks) notes.push(...wrap(site, hook));
    }
    return statusOf(site, policy, notes);
  });
}

function addToHusky(site: Site, path: string, hook: HookName): void {
  const script = readScript(path) ?? "";
  if (callsGate(script, site, hook)) return;
  const real = existsSync(path) ? realpathSync(path) : path;
  if (!isOwn(site, real)) {
    const help = `add this line to it: sh node_modules/intrinsic-ledger/hooks/${hook} "$@"`;
    throw new CannotCheck({ message: `${path} is a link to a file outside the repository`, help });
  }
  writeScript(real, withGate(script, site, hook), existsSync(real) ? statSync(real).mode : 0o644);
}

/** Other repositories may share the outside folder. This one gets a folder of its own, whose hooks call those there. */
async function standInFor(site: Site, outside: string): Promise<void> {
  const names = statSync(outside, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(outside) : [];
  for (const name of new Set([...names.filter((name) => /^[a-z\d-]+$/.test(name)), ...site.hooks])) {
    const path = join(standIn(site), name);
    const wanted = (site.hooks as string[]).includes(name) || readScript(join(outside, name)) !== undefined;
    if (wanted && !existsSync(path)) writeScript(path, asBytes(forwarder(join(outside, name))), 0o755);
  }
  if (site.directory === standIn(site)) return;
  await site.configure("intrinsic-ledger.forwardTo", outside);
  await site.configure("intrinsic-ledger.previousHooksPath", await site.config("core.hooksPath", "--local"));
  await site.configure("core.hooksPath", standIn(site));
}

function isPackageFolder(directory: string): boolean {
  return existsSync(directory) && realpathSync(directory) === realpathSync(packagePath("hooks"));
}

function wrap(site: Site, hook: HookName): string[] {
  const path = join(site.directory, hook);
  const kept = path + KEPT;
  const notes: string[] = [];
  let script = readScript(path);
  if (!isWrapper(script)) {
    if (script && isExecutable(path) && callsGate(script, site, hook)) return [];
    if (lstatSync(path, { throwIfNoEntry: false })) {
      const older = readScript(kept);
      if (older !== undefined && older !== script) {
        notes.push(`an older ${hook} hook is saved as ${saveCopy(site.top, hook, Buffer.from(older, "latin1"))}`);
      }
      renameSync(path, kept);
      if (site.directory !== standIn(site)) notes.push(`your ${hook} hook is now ${kept}, and runs first`);
      const manager = managerOf(script ?? "")?.name;
      if (manager) notes.push(`${manager} may replace our hooks; to have it call the gate itself, see docs/hooks.md`);
    }
    script = wrapper(hook, readScript(kept));
  }
  writeScript(path, withGate(script, site, hook, true), 0o755);
  return notes;
}
