import { renameSync } from "node:fs";
import { saveCopy } from "../../core/state.js";
import { splitBlocks } from "./block.js";
import { ownCalls } from "./calls.js";
import { isExecutable, readScript, writeScript } from "./files.js";
import { type HookLocation, type HookName, standIn } from "./location.js";
import { managerOf } from "./managers/index.js";
import { isWrapper, upgraded, withGate, wrapper } from "./script.js";
import { dropKeptManager, isTaken, removeGate, type Slot, slotIn, unwrap } from "./slot.js";

/** Sees to it that one of Git's hooks reaches the gate, once, and still runs what it ran before. Returns notes. */
export function wrapHook(location: HookLocation, hook: HookName, places: readonly string[]): string[] {
  const front = slotIn(location.directory, hook);
  const carried = stepBehindManager(front);
  const manager = isExecutable(front.path) ? managerOf(readScript(front.path)) : undefined;
  const displaced = manager && slotIn(location.directory, hook, manager.displaced);
  const slot = displaced && manager.runsDisplaced ? displaced : front;
  if (displaced && slot === front && isWrapper(readScript(displaced.path))) unwrap(displaced);

  // These managers tell a `pre-push` hook too little, while the hook that they displaced gets Git's whole list of refs.
  const callers = slot === front || hook === "pre-push" ? [slot] : [front, slot];
  dropKeptManager(slot);
  if (!callers.some((caller) => callsGate(caller, location))) {
    return wrap(slot, location, (script) => withGate(carrying(script, carried), location, hook, places));
  }
  const notes = carried ? wrap(slot, location, (script) => carrying(script, carried)) : [];
  return removeGate(slot, location) ? [] : notes;
}

/**
 * Release 0.1 put its wrapper in front of any manager, whose next `install` then overwrote the hook that it had
 * displaced. This puts the manager back in front, and returns the wrapper's lines.
 */
function stepBehindManager(front: Slot): string {
  const script = readScript(front.path);
  if (!isWrapper(script) || !managerOf(readScript(front.kept))?.runsDisplaced) return "";
  unwrap(front);
  return splitBlocks(script).ours;
}

function carrying(script: string, blocks: string): string {
  return blocks ? splitBlocks(script).rest + blocks : script;
}

function callsGate({ path, kept, hook }: Slot, location: HookLocation): boolean {
  const theirs = isWrapper(readScript(path)) ? kept : path;
  return isExecutable(theirs) && ownCalls(readScript(theirs) ?? "", location, hook).length > 0;
}

/** Puts our wrapper in the slot, if it is not there yet, and edits it. */
function wrap(slot: Slot, location: HookLocation, edit: (script: string) => string): string[] {
  const script = readScript(slot.path);
  const notes = !isWrapper(script) && isTaken(slot.path) ? keep(slot, location) : [];
  const ours = isWrapper(script) ? upgraded(script, slot.hook) : wrapper(slot.hook, readScript(slot.kept));
  writeScript(slot.path, edit(ours), 0o755);
  return notes;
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
