import { renameSync } from "node:fs";
import { saveCopy } from "../../core/state.js";
import { ownCalls } from "./calls.js";
import { isExecutable, readScript, writeScript } from "./files.js";
import { type HookLocation, type HookName, standIn } from "./location.js";
import { managerOf } from "./managers/index.js";
import { isWrapper, withGate, wrapper } from "./script.js";
import { dropKeptManager, isTaken, removeGate, type Slot, slotIn, unwrap } from "./slot.js";

/** Sees to it that one of Git's hooks reaches the gate, once, and still runs what it ran before. Returns notes. */
export function wrapHook(location: HookLocation, hook: HookName, places: readonly string[]): string[] {
  const front = slotIn(location.directory, hook);
  const manager = isExecutable(front.path) ? managerOf(readScript(front.path)) : undefined;
  const displaced = manager && slotIn(location.directory, hook, manager.displaced);
  const slot = displaced && manager.runsDisplaced ? displaced : front;
  if (displaced && slot === front && isWrapper(readScript(displaced.path))) unwrap(displaced);

  // These managers tell a `pre-push` hook too little, while the hook that they displaced gets Git's whole list of refs.
  const callers = slot === front || hook === "pre-push" ? [slot] : [front, slot];
  dropKeptManager(slot);
  if (callers.some((caller) => callsGate(caller, location))) {
    removeGate(slot, location);
    return [];
  }
  const script = readScript(slot.path);
  const notes = !isWrapper(script) && isTaken(slot.path) ? keep(slot, location) : [];
  const ours = isWrapper(script) ? script : wrapper(hook, readScript(slot.kept));
  writeScript(slot.path, withGate(ours, location, hook, places), 0o755);
  return notes;
}

function callsGate({ path, kept, hook }: Slot, location: HookLocation): boolean {
  const theirs = isWrapper(readScript(path)) ? kept : path;
  return isExecutable(theirs) && ownCalls(readScript(theirs) ?? "", location, hook).length > 0;
}

/** Moves the user's hook aside. */
function keep({ path, kept, hook }: Slot, location: HookLocation): string[] {
  const [script, older] = [readScript(path), readScript(kept)];
  const notes: string[] = [];
  if (older !== undefined && older !== script) {
    notes.push(`an older ${hook} hook is saved as ${saveCopy(location.top, hook, Buffer.from(older, "latin1"))}`);
  }
  renameSync(path, kept);
  if (location.directory !== standIn(location)) notes.push(`your ${hook} hook is now ${kept}, and runs first`);
  const manager = managerOf(script)?.name;
  if (manager)
    notes.push(`${manager} may replace our hooks; to have it call the gate itself, see docs/guides/hooks.md`);
  return notes;
}
