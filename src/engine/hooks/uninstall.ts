import { existsSync, lstatSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { gateReport, type Report, runGate } from "../../core/report.js";
import { plural } from "../../core/text.js";
import type { Project } from "../outputs/project.js";
import { hasBlocks, withoutBlock } from "./block.js";
import { uninstallDriver } from "./driver.js";
import { readScript, writeScript } from "./files.js";
import { type HooksOptions, isOwn, locateHooks, standIn } from "./location.js";
import { callsGate } from "./managers.js";
import { isWrapper, KEPT } from "./script.js";

/** Removes what `installHooks` added for this catalog, and puts the user's own hooks back. */
export function uninstallHooks(project: Project, options: HooksOptions = {}): Promise<Report> {
  return runGate("hooks", async () => {
    const location = await locateHooks(project, options);
    const { directory, husky, commonDir } = location;
    const folders = [directory, husky?.directory ?? [], join(commonDir, "hooks"), standIn(location)].flat();
    const removed = new Set<string>();
    const notes: string[] = [];
    let othersRemain = false;
    for (const folder of new Set(folders)) {
      for (const hook of location.hooks) {
        const path = join(folder, hook);
        const script = readScript(path);
        if (script === undefined || !isOwn(location, path)) continue;
        const rest = withoutBlock(script, location.folder);
        othersRemain ||= hasBlocks(rest);
        if (callsGate(rest, location, hook))
          notes.push(`${path} still calls the gate, through a line that we did not write`);
        if (rest === script) continue;
        removed.add(hook);
        if (isWrapper(rest) && !hasBlocks(rest)) unwrap(path);
        else if (rest === "") rmSync(path);
        else writeScript(realpathSync(path), rest, statSync(path).mode);
      }
    }
    await uninstallDriver(location);
    if (!othersRemain) {
      if (location.directory === standIn(location)) {
        await location.configure("core.hooksPath", await location.config("intrinsic-ledger.previousHooksPath"));
      }
      if (existsSync(standIn(location))) rmSync(standIn(location), { recursive: true });
      for (const key of ["hooks", "node", "forwardTo", "previousHooksPath"]) {
        await location.configure(`intrinsic-ledger.${key}`, undefined);
      }
    }
    return gateReport("hooks", removed.size > 0 ? `removed ${plural(removed.size, "hook")}` : "none to remove", {
      notes,
    });
  });
}

function unwrap(path: string): void {
  if (lstatSync(path + KEPT, { throwIfNoEntry: false })) renameSync(path + KEPT, path);
  else rmSync(path);
}
