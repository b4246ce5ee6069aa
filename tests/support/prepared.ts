import { mkdtempSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Sandbox } from "./sandbox.js";

/**
 * For a folder that is costly to set up. It is built once for the same arguments, and every caller gets a copy of
 * its own. So no file in it may hold its own path, or that of another sandbox. Await the copy if `build` is async.
 */
export function prepared<Args extends unknown[], Built extends Sandbox | Promise<Sandbox>>(
  build: (...args: Args) => Built,
) {
  const originals = new Map<string, Sandbox>();
  return (...args: Args) => {
    const key = JSON.stringify(args);
    const copyOf = (built: Sandbox) => {
      if (!originals.has(key)) originals.set(key, keptForTheRun(built));
      return (originals.get(key) as Sandbox).copy();
    };
    const built = originals.get(key) ?? build(...args);
    return (built instanceof Promise ? built.then(copyOf) : copyOf(built)) as Built;
  };
}

/** Moves a sandbox out of the folder that goes with the current test. */
function keptForTheRun({ root }: Sandbox) {
  const kept = join(mkdtempSync(join(tmpdir(), "prepared-")), "repository");
  renameSync(root, kept);
  return new Sandbox(kept);
}
