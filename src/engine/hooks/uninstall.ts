import { rmSync } from "node:fs";
import { join } from "node:path";
import { gateReport, type Report, runGate } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { Project } from "../outputs/project.js";
import { hasBlocks } from "./block.js";
import { ownCalls } from "./calls.js";
import { uninstallDriver } from "./driver.js";
import { readScript } from "./files.js";
import { type HookLocation, type HooksOptions, isOwn, locateHooks, standIn } from "./location.js";
import { MANAGERS } from "./managers/index.js";
import { removeGate, type Slot, slotIn } from "./slot.js";

/** Removes what `installHooks` added for this catalog, and puts the user's own hooks back. */
export function uninstallHooks(project: Project, options: HooksOptions = {}): Promise<Report> {
  return runGate("hooks", async () => {
    const location = await locateHooks(project, options);
    const slots = everySlot(location);
    const removed = new Set(slots.filter((slot) => removeGate(slot, location)).map(({ hook }) => hook));
    const left = slots.map((slot) => ({ ...slot, script: readScript(slot.path) ?? "" }));
    await uninstallDriver(location);
    if (!left.some(({ script }) => hasBlocks(script))) await forgetSettings(location);

    const notes = left
      .filter(({ script, hook }) => ownCalls(script, location, hook).length > 0)
      .map(({ path }) => `${path} still calls the gate, through a line that we did not write`);
    const summary = removed.size > 0 ? `removed ${plural(removed.size, "hook")}` : "none to remove";
    return gateReport("hooks", summary, { notes });
  });
}

/** Wherever we may have written, and wherever a hook manager may have moved that to. */
function everySlot(location: HookLocation): Slot[] {
  const { directory, husky, commonDir, hooks } = location;
  const folders = new Set([directory, husky?.directory ?? [], join(commonDir, "hooks"), standIn(location)].flat());
  const suffixes = [...new Set(["", ...MANAGERS.map(({ displaced }) => displaced)])];
  return [...folders]
    .flatMap((folder) => hooks.flatMap((hook) => suffixes.map((suffix) => slotIn(folder, hook, suffix))))
    .filter(({ path }) => isOwn(location, path));
}

/** Removes what all of a repository's catalogs share. */
async function forgetSettings(location: HookLocation): Promise<void> {
  if (location.directory === standIn(location)) {
    await location.configure("core.hooksPath", await location.config("intrinsic-ledger.previousHooksPath"));
  }
  rmSync(standIn(location), { recursive: true, force: true });
  for (const key of ["hooks", "node", "forwardTo", "previousHooksPath"]) {
    await location.configure(`intrinsic-ledger.${key}`, undefined);
  }
}
