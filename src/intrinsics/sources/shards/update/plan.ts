import { isDeepStrictEqual } from "node:util";
import { readToml } from "../../../../core/document.js";
import type { Finding } from "../../../../core/finding.js";
import { sameText, withLineEndsOf } from "../../../../core/line-ends.js";
import { conflictLines, showConflicts } from "../../../../core/merge/conflict-marks.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { plural, rawText } from "../../../../core/text.js";
import type { Definition, Family } from "../../../catalog/model.js";
import type { Overlay } from "../../../catalog/overlay.js";
import { shippedShard } from "../../../catalog/shipped.js";
import type { Commitments } from "./breaks.js";
import { bringEvidence } from "./evidence.js";
import { mergeFindings } from "./findings.js";
import { mergeFamily } from "./merge-family.js";
import { nameClashes, withoutClashes } from "./name-clashes.js";
import { bodyOf, guessOrigin, originPath, originText, ownFamilyNote, preambleOf } from "./origin.js";

/** What an update does to one family. The lists hold catalog IDs. */
export interface FamilyUpdate {
  family: string;
  /** `own`: the shard has a shipped family's name, and was not made from it. */
  status: "current" | "updated" | "conflict" | "own";
  added: string[];
  changed: string[];
  removed: string[];
  /** The entries that a correction would have broken. */
  skipped: string[];
}

export interface FamilyPlan {
  update: FamilyUpdate;
  /** The origin comes last, so that a run which is cut short can be made again. */
  changes: Map<string, string>;
  /** Then no row and no output can follow from the shard yet. */
  hasConflictMarkers?: boolean;
  findings: Finding[];
  notes: string[];
}

/** Plans the merge of the installed package's version of a family into the team's. */
export async function planFamilyUpdate(
  tree: Snapshot,
  overlay: Overlay,
  { name, path, entries: before }: Family<Definition>,
  commitments: Commitments,
): Promise<FamilyPlan> {
  const { policy } = commitments;
  const { directory } = policy.catalog;
  const saved = rawText((await tree.read(path)) ?? new Uint8Array());
  const [ours, theirs] = [bodyOf(saved), bodyOf(shippedShard(name))];
  const recorded = await readOrigin(tree, originPath(directory, name));
  const base = recorded ?? guessOrigin(name, ours, theirs);
  if (base === undefined) {
    const update = { family: name, status: "own" as const, added: [], changed: [], removed: [], skipped: [] };
    return { update, changes: new Map(), findings: [], notes: [ownFamilyNote(name, path)] };
  }

  const merged = mergeFamily({ base, ours, theirs, path, entries: before }, overlay.imported, commitments);
  const [oldKeys, oldIds] = [new Set(before.map(({ key }) => key)), new Set(before.map(({ id }) => id))];
  const arriving = merged.entries.filter(({ key, id }) => !oldKeys.has(key) && !oldIds.has(id));
  const inOtherFamilies = overlay.definitions.filter(({ family }) => family !== name);
  const clashes = nameClashes(arriving, inOtherFamilies, commitments.rows);
  const after = merged.entries.filter((entry) => !clashes.some(({ id }) => id === entry.id));
  const text = preambleOf(saved) + showConflicts(withoutClashes(merged.text, clashes));
  const conflicts = conflictLines(text);
  const evidence = await bringEvidence(tree, directory, name, after);

  const changes = new Map<string, string>();
  if (evidence.text && conflicts.length === 0) changes.set(evidence.path, evidence.text);
  if (!sameText(text, saved)) changes.set(path, withLineEndsOf(saved, text));
  const status = conflicts.length > 0 || merged.misfit ? "conflict" : changes.size > 0 ? "updated" : "current";
  if (merged.origin !== recorded) changes.set(originPath(directory, name), originText(merged.origin));

  const notes = clashes.map(({ note }) => note);
  if (evidence.unproven.length > 0 && conflicts.length === 0) {
    const which = `${plural(evidence.unproven.length, "entry")} of ${name}, such as ${evidence.unproven[0]}`;
    notes.push(`no shipped evidence fits ${which}; run: intrinsic-ledger sync`);
  }
  const skipped = [...new Set(merged.skipped.flatMap(({ catalog_id }) => catalog_id ?? []))];
  return {
    update: { family: name, status, ...differences(before, after), skipped },
    changes,
    hasConflictMarkers: conflicts.length > 0,
    findings: mergeFindings(path, merged, conflicts, policy),
    notes,
  };
}

async function readOrigin(tree: Snapshot, path: string): Promise<string | undefined> {
  const bytes = await tree.read(path);
  return bytes && bodyOf(readToml(bytes, path).text);
}

function differences(
  before: readonly Definition[],
  after: readonly Definition[],
): Pick<FamilyUpdate, "added" | "changed" | "removed"> {
  const byId = (entries: readonly Definition[]) => new Map(entries.map(({ source: _, ...entry }) => [entry.id, entry]));
  const [olds, news] = [byId(before), byId(after)];
  return {
    added: [...news.keys()].filter((id) => !olds.has(id)),
    changed: [...news.keys()].filter((id) => olds.has(id) && !isDeepStrictEqual(olds.get(id), news.get(id))),
    removed: [...olds.keys()].filter((id) => !news.has(id)),
  };
}
