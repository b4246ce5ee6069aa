import { below } from "../../core/files.js";
import { asText, findBlock } from "./block.js";
import { type OwnCall, ownCalls } from "./calls.js";
import { isExecutable, readScript } from "./files.js";
import type { HookLocation } from "./location.js";
import { lookupFault } from "./lookup.js";
import { managerOf } from "./managers/index.js";
import { gateCommand, isWrapper, leavesEarly } from "./script.js";
import { type Slot, slotIn } from "./slot.js";

export const REINSTALL = "run: intrinsic-ledger hooks install";

export interface Obstacle {
  detail: string;
  help: string;
  /** It fails the hook, whatever other route there is. */
  blocks?: boolean;
}

/** One way by which a hook comes to the gate. */
export interface Route {
  /** A hook manager's name, or a script's path. */
  through: string;
  obstacle?: Obstacle;
}

export function shownPath(location: HookLocation, path: string): string {
  return below(location.top, path) ?? path;
}

/** Follows a hook through the scripts that it runs: ours, the user's and a hook manager's. */
export async function routesFrom(slot: Slot, location: HookLocation): Promise<Route[]> {
  const script = readScript(slot.path) ?? "";
  const manager = managerOf(script);
  const through = manager?.name ?? shownPath(location, slot.path);
  const routes: Route[] = ownCalls(script, location, slot.hook).map((call) => ({
    through,
    obstacle: callObstacle(call),
  }));
  if (findBlock(script, location.folder)) {
    routes.push({ through, obstacle: await blockObstacle(script, shownPath(location, slot.path), location) });
  }
  const next = nextSlot(slot, script, location);
  if (next && isExecutable(next.path)) routes.push(...(await routesFrom(next, location)));
  if (!manager) return routes;

  const help = `install ${manager.name}, then run: ${manager.name} install`;
  const absent = !manager.isInstalled(script, location.top) && { detail: `${manager.name} is not installed`, help };
  return routes.map(({ obstacle }) => ({ through, obstacle: absent || obstacle }));
}

/** The hook that a script hands on to: the one that we kept, or the one that a manager displaced. */
function nextSlot(slot: Slot, script: string, location: HookLocation): Slot | undefined {
  if (slot.path === slot.kept) return undefined;
  if (isWrapper(script)) return { ...slot, path: slot.kept };
  const manager = slot.isDisplaced ? undefined : managerOf(script);
  return manager?.runsDisplaced ? slotIn(location.directory, slot.hook, manager.displaced) : undefined;
}

function callObstacle({ missing, turnedOffBy }: OwnCall): Obstacle | undefined {
  if (turnedOffBy) return turnedOff(turnedOffBy);
  if (!missing) return undefined;
  return {
    detail: `it calls ${missing}, which is not there, so it blocks everything`,
    help: "install the project's packages, or correct that path; with no node_modules, see docs/guides/hooks.md",
    blocks: true,
  };
}

export function turnedOff(variable: string): Obstacle {
  return { detail: `${variable}=${process.env[variable]} turns it off`, help: `unset ${variable}` };
}

async function blockObstacle(script: string, shown: string, location: HookLocation): Promise<Obstacle | undefined> {
  if (leavesEarly(script, location)) return { detail: `${shown} ends before it comes to our lines`, help: REINSTALL };
  const fault = await lookupFault(linesIn(script, location), location);
  return fault ? { detail: `${fault}, so it blocks everything`, help: REINSTALL, blocks: true } : undefined;
}

/** Whether a manager has run our own `pre-push` lines, with these same flags, before it comes to its settings. */
export function managerRanPushGate(location: HookLocation): boolean {
  const front = slotIn(location.directory, "pre-push");
  const script = readScript(front.path) ?? "";
  const displaced = managerOf(script) && nextSlot(front, script, location);
  const ours = displaced && isExecutable(displaced.path) ? (readScript(displaced.path) ?? "") : "";
  return linesIn(ours, location).includes(gateCommand(location, "pre-push")) && !leavesEarly(ours, location);
}

/** The catalog's own lines in a script. */
function linesIn(script: string, { folder }: HookLocation): string {
  return asText(findBlock(script, folder)?.[1] ?? "");
}
