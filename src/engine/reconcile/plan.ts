import type { Fault } from "../../core/finding.js";
import { sameText, withLineEndsOf } from "../../core/line-ends.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { losslessBytes } from "../../core/text.js";
import { carryEdits, hasMarkers, mergeLines, sideOf } from "../git/conflicts.js";
import { BOTH } from "../merge/rows.js";
import { readText } from "./mentions.js";
import type { StoppedMerge } from "./stopped-merge.js";

/** What `reconcile` will do. Nothing is written until the whole of it is known. */
export class Plan {
  readonly index = new Map<string, string | Uint8Array>();
  readonly workTree = new Map<string, string | Uint8Array>();
  /** Someone's work that is about to be overwritten. */
  readonly toSave = new Map<string, string>();
  /** Generated files that could not be merged as the ledgers that they are too. */
  readonly toRegenerate = new Set<string>();
  readonly conflicts: Fault[] = [];
  readonly mentions: Fault[] = [];
  readonly reminders: string[] = [];

  constructor(private readonly merge: StoppedMerge) {}

  /** Stages a text, and brings the file on disk along with no loss of what was written there. */
  async settle(path: string, text: string, ...ownTexts: string[]): Promise<void> {
    const { tree, staged, unmerged } = this.merge;
    const [onDisk, inIndex] = [await readText(tree, path), await readText(staged, path)];
    if (text === inIndex) return;
    let wanted = text;
    if (unmerged.has(path) || (inIndex !== undefined && hasMarkers(inIndex))) {
      if (onDisk !== undefined && (await this.isEdited(path, onDisk, text, ...ownTexts))) this.toSave.set(path, onDisk);
    } else if (onDisk !== undefined && !sameText(onDisk, inIndex)) {
      const carried = await carryEdits(inIndex ?? "", onDisk, text);
      if (carried === undefined) {
        const help = "stage them or set them aside, then run: intrinsic-ledger reconcile";
        this.conflicts.push({ path, message: "this file has unstaged changes where IDs must be rewritten", help });
        return;
      }
      wanted = carried;
    }
    this.index.set(path, text);
    const isAbsentOnPurpose = onDisk === undefined && inIndex !== undefined;
    if (!isAbsentOnPurpose && !sameText(onDisk, wanted)) this.workTree.set(path, withLineEndsOf(onDisk, wanted));
  }

  /** Whether the file on disk of an unmerged path holds more than Git, a driver or an earlier run of ours put there. */
  async isEdited(path: string, onDisk: string, ...ownTexts: string[]): Promise<boolean> {
    const sides = await awaitSides(mapSides(this.merge.sides, (files) => readText(files, path)));
    return isEdited(onDisk, sides, ownTexts);
  }
}

export function asBytes(files: Plan["index"]): Map<string, Uint8Array> {
  return new Map(
    [...files].map(([path, content]) => [path, typeof content === "string" ? losslessBytes(content) : content]),
  );
}

/**
 * Whether a text is neither a side, nor one of our own, nor Git's merge of the sides. Markers differ in their labels and
 * their style, so two texts with markers are the same if they settle alike for each side.
 */
export async function isEdited(
  onDisk: string,
  sides: Sides<string | undefined>,
  ownTexts: readonly string[] = [],
): Promise<boolean> {
  const isSame = (text: string | undefined): boolean =>
    BOTH.every((side) => sameText(sideOf(onDisk, side), text && sideOf(text, side)));
  if ([...Object.values(sides), ...ownTexts].some(isSame)) return false;
  return !hasMarkers(onDisk) || !isSame((await mergeLines(mapSides(sides, (text) => text ?? ""))).text);
}
