// A slot is a file that runs as a hook: the one that Git looks for, or the one that a hook manager moved aside.
import { lstatSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasBlocks, withoutBlock } from "./block.js";
import { readScript, writeScript } from "./files.js";
import type { HookLocation, HookName } from "./location.js";
import { managerOf } from "./managers/index.js";
import { isWrapper, KEPT } from "./script.js";

export interface Slot {
  hook: HookName;
  path: string;
  /** Where the user's own hook lies while our wrapper has its place. */
  kept: string;
  isDisplaced: boolean;
}

export function slotIn(folder: string, hook: HookName, suffix = ""): Slot {
  return { hook, path: join(folder, hook + suffix), kept: join(folder, hook + KEPT), isDisplaced: suffix !== "" };
}

/** Whether anything lies there, even a link that leads nowhere. */
export function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Takes this catalog's lines out, and with the last of them our wrapper. Returns whether there were any. */
export function removeGate(slot: Slot, { folder }: HookLocation): boolean {
  const script = readScript(slot.path) ?? "";
  const rest = withoutBlock(script, folder);
  if (rest === script) return false;
  if (isWrapper(rest) && !hasBlocks(rest)) unwrap(slot);
  else if (rest === "") rmSync(slot.path);
  else writeScript(realpathSync(slot.path), rest, statSync(slot.path).mode);
  return true;
}

/** Gives the slot back to the hook that had it before our wrapper. */
export function unwrap(slot: Slot): void {
  dropKeptManager(slot);
  if (isTaken(slot.kept)) renameSync(slot.kept, slot.path);
  else rmSync(slot.path);
}

/**
 * A manager that displaced our wrapper has written its script anew. The copy that we kept would have it call itself.
 */
export function dropKeptManager({ kept, isDisplaced }: Slot): void {
  if (isDisplaced && managerOf(readScript(kept))) rmSync(kept);
}
