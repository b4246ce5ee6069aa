import { existsSync, readdirSync, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { below } from "../../core/files.js";
import { combineReports, gateReport, type Report, runGate, unverified } from "../../core/report.js";
import type { Project } from "../outputs/project.js";
import type { Policy } from "../policy/policy.js";
import { findBlock, hasBlocks } from "./block.js";
import { driverObstacle } from "./driver.js";
import { isExecutable, readScript } from "./files.js";
import { type HookLocation, type HookName, type HooksOptions, locateHooks, standIn } from "./location.js";
import { callsGate, managerOf } from "./managers.js";
import { leavesEarly } from "./script.js";

export interface HookStatus {
  /** A hook's name, or `merge-driver`. */
  name: string;
  fires: boolean;
  /** How it is reached, or else what is in the way. */
  detail: string;
}

export interface HooksReport extends Report {
  hooks: HookStatus[];
}

/** Says whether Git will reach each hook and the merge driver. It runs none of them, as they run the user's own too. */
export function hooksStatus(project: Project, options: HooksOptions = {}): Promise<HooksReport | Report> {
  return runGate("hooks", async () => {
    const location = await locateHooks(project, options);
    return statusOf(location, location.bare ? undefined : (await project.checkout()).policy);
  });
}

export async function statusOf(
  location: HookLocation,
  policy: Policy | undefined,
  notes: string[] = [],
): Promise<HooksReport> {
  const recorded = await location.config("intrinsic-ledger.hooks");
  const hooks = location.hooks.map((hook) => hookStatus(location, hook, recorded));
  if (policy) {
    const obstacle = await driverObstacle(location, policy);
    hooks.push({ name: "merge-driver", fires: !obstacle, detail: obstacle ?? "for the ledger and the outputs" });
  }
  const reports = hooks.map(({ name, fires, detail }) => {
    if (fires) return gateReport(name, `fires, ${detail}`);
    const help = detail.includes("HUSKY") ? "unset HUSKY" : "run: intrinsic-ledger hooks install";
    return gateReport(name, "will not fire", {
      findings: [unverified({ message: `${name} will not fire: ${detail}`, help })],
    });
  });
  return { ...combineReports(reports), notes: [...new Set([...notes, ...(await cautions(location))])], hooks };
}

function hookStatus(location: HookLocation, name: HookName, recorded: string | undefined): HookStatus {
  const shown = (path: string): string => below(location.top, path) ?? path;
  const dead = (detail: string): HookStatus => ({ name, fires: false, detail });
  let path = join(location.directory, name);
  if (!existsSync(path)) {
    return dead(location.husky ? "husky is not installed in this work tree" : `there is no ${shown(path)}`);
  }
  if (!isExecutable(path)) return dead(`${shown(path)} is not executable`);
  if (location.husky?.active) {
    if (process.env.HUSKY === "0") return dead("HUSKY=0 turns husky's hooks off");
    path = join(location.husky.directory, name);
  }
  const script = readScript(path);
  if (script === undefined) return dead(`there is no ${shown(path)}`);
  if (script.includes("\r\n")) return dead(`${shown(path)} has CRLF line ends, which a shell cannot run`);
  const ours = findBlock(script, location.folder)?.[1];
  if (ours) {
    if (leavesEarly(script, location)) return dead(`${shown(path)} ends before it comes to our lines`);
    const shared = /^ledger_hooks='?(\.\/.*?)'?$/m.exec(Buffer.from(ours, "latin1").toString())?.[1];
    const scripts = [shared, recorded].find((folder) => folder && existsSync(resolve(location.top, folder, name)));
    if (!scripts) return dead("the package that it calls is gone, so it blocks everything");
    if (!existsSync(resolve(location.top, scripts, "../dist/bin/intrinsic-ledger.js"))) {
      return dead("the package that it calls is not built, so it blocks everything");
    }
  } else if (!callsGate(script, location, name)) {
    if (hasBlocks(script))
      return dead(
        `${shown(path)} was installed for another folder, and guards this one only if the project moved from there`,
      );
    return dead(`${shown(path)} does not call intrinsic-ledger`);
  }
  const manager = ours ? undefined : managerOf(script)?.name;
  return { name, fires: true, detail: `through ${manager ?? shown(path)}` };
}

async function cautions(location: HookLocation): Promise<string[]> {
  const notes: string[] = [];
  const node = await location.config("intrinsic-ledger.node");
  if (!node || !isExecutable(node)) {
    const onPath = process.env.PATH?.split(delimiter).some((at) =>
      ["node", "node.exe"].some((name) => existsSync(join(at, name))),
    );
    const who = onPath ? "a client with no node on its PATH" : "with no node on PATH, every commit";
    notes.push(
      `${node ? `${node} is gone` : "no node is recorded"}, so ${who} is blocked; run: intrinsic-ledger hooks install`,
    );
  }
  const outside = location.directory === standIn(location) && (await location.config("intrinsic-ledger.forwardTo"));
  if (outside && statSync(outside, { throwIfNoEntry: false })?.isDirectory()) {
    for (const name of readdirSync(outside)) {
      if (/^[a-z\d-]+$/.test(name) && readScript(join(outside, name)) && !existsSync(join(location.directory, name))) {
        notes.push(`${join(outside, name)} is new, and does not run here yet; run: intrinsic-ledger hooks install`);
      }
    }
  }
  return notes;
}
