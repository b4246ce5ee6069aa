import { existsSync } from "node:fs";
import { join } from "node:path";
import { combineReports, gateReport, type Report, runGate, unverified } from "../../core/report.js";
import type { Project } from "../outputs/project.js";
import { writesInPlace } from "../policy/generators.js";
import type { Policy } from "../policy/policy.js";
import { hasBlocks } from "./block.js";
import { driverObstacle } from "./driver.js";
import { hooksIn, isExecutable, isOnPath, readScript } from "./files.js";
import { type HookLocation, type HookName, type HooksOptions, locateHooks, standIn } from "./location.js";
import { managerRanPushGate, REINSTALL, routesFrom, shownPath, turnedOff } from "./routes.js";
import { slotIn } from "./slot.js";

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

/** A status, and what the user is told beside it. */
interface Verdict extends HookStatus {
  help?: string;
  notes?: string[];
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
  const verdicts = await Promise.all(location.hooks.map((hook) => judgeHook(location, hook)));
  if (policy) {
    const obstacle = await driverObstacle(location, policy);
    const isAnyInPlace = policy.generators.some(({ generate = [] }) => writesInPlace(generate));
    const served = `for the ledger and the outputs${isAnyInPlace ? ", except those that are written in place" : ""}`;
    verdicts.push({ name: "merge-driver", fires: !obstacle, detail: obstacle ?? served });
  }
  const reports = verdicts.map(({ name, fires, detail, help = REINSTALL }) => {
    if (fires) return gateReport(name, `fires, ${detail}`);
    return gateReport(name, "will not fire", {
      findings: [unverified({ message: `${name} will not fire: ${detail}`, help })],
    });
  });
  const cautions = [...verdicts.flatMap((verdict) => verdict.notes ?? []), ...(await repositoryCautions(location))];
  return {
    ...combineReports(reports),
    notes: [...new Set([...notes, ...cautions])],
    hooks: verdicts.map(({ name, fires, detail }) => ({ name, fires, detail })),
  };
}

async function judgeHook(location: HookLocation, name: HookName): Promise<Verdict> {
  const dead = ({ detail, help }: Pick<Verdict, "detail" | "help">): Verdict => ({ name, fires: false, detail, help });
  const { husky } = location;
  const called = join(location.directory, name);
  if (husky && !existsSync(called)) return dead({ detail: "husky is not installed in this work tree" });
  if (existsSync(called) && !isExecutable(called)) {
    return dead({ detail: `${shownPath(location, called)} is not executable` });
  }
  if (husky?.active && process.env.HUSKY === "0") return dead(turnedOff("HUSKY"));

  const slot = slotIn(husky?.active ? husky.directory : location.directory, name);
  const shown = shownPath(location, slot.path);
  const script = readScript(slot.path);
  if (script === undefined) return dead({ detail: `there is no ${shown}` });
  if (script.includes("\r\n")) {
    return dead({ detail: `${shown} has CRLF line ends, which a shell cannot run`, help: "save it with LF line ends" });
  }

  const routes = await routesFrom(slot, location);
  const open = routes.filter(({ obstacle }) => !obstacle);
  const obstacles = routes.flatMap(({ obstacle }) => obstacle ?? []);
  const obstacle = obstacles.find(({ blocks }) => blocks) ?? (open.length === 0 && obstacles[0]);
  if (obstacle) return dead(obstacle);
  if (!open[0]) {
    const elsewhere = "was installed for another folder, and guards this one only if the project moved from there";
    return dead({ detail: `${shown} ${hasBlocks(script) ? elsewhere : "does not call intrinsic-ledger"}` });
  }
  const runsTwice = open.length > (name === "pre-push" && managerRanPushGate(location) ? 2 : 1);
  const notes = runsTwice ? [`${name} runs the gate twice; ${REINSTALL}`] : [];
  return { name, fires: true, detail: `through ${open[0].through}`, notes };
}

async function repositoryCautions(location: HookLocation): Promise<string[]> {
  const notes: string[] = [];
  const node = await location.config("intrinsic-ledger.node");
  if (!node || !isExecutable(node)) {
    const who = isOnPath("node") ? "a client with no node on its PATH" : "with no node on PATH, every commit";
    notes.push(`${node ? `${node} is gone` : "no node is recorded"}, so ${who} is blocked; ${REINSTALL}`);
  }
  const outside = location.directory === standIn(location) && (await location.config("intrinsic-ledger.forwardTo"));
  if (!outside) return notes;
  const unforwarded = hooksIn(outside).filter((name) => !existsSync(join(location.directory, name)));
  return [
    ...notes,
    ...unforwarded.map((name) => `${join(outside, name)} is new, and does not run here yet; ${REINSTALL}`),
  ];
}
