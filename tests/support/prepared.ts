import { mkdtempSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Sandbox } from "./sandbox.js";

/**
 * For a repository that is costly to set up. It is built once for the same arguments, and every caller gets a copy of
 * its own. So no file in it may hold its own path, or that of another sandbox.
 */
export function prepared<Args extends unknown[]>(build: (...args: Args) => Sandbox | Promise<Sandbox>) {
  const originals = new Map<string, Sandbox>();
  return async (...args: Args) => {
    const key = JSON.stringify(args);
    const original = originals.get(key) ?? keptForTheRun(await build(...args));
    originals.set(key, original);
    return original.copy();
  };
}

/** Moves a sandbox out of the folder that goes with the current test. */
function keptForTheRun({ root }: Sandbox) {
  const kept = join(mkdtempSync(join(tmpdir(), "prepared-")), "repository");
  renameSync(root, kept);
  return new Sandbox(kept);
}
