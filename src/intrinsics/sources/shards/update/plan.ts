import { isDeepStrictEqual } from "node:util";
import { readToml } from "../../../../core/document.js";
import type { Finding, Problem } from "../../../../core/finding.js";
import { sameText, withLineEndsOf } from "../../../../core/line-ends.js";
import { conflictLines, showConflicts } from "../../../../core/merge/conflict-marks.js";
import type { Snapshot } from "../../../../core/snapshot.js";
import { plural, rawText } from "../../../../core/text.js";
import { judge } from "../../../../engine/policy/judge.js";
import { waiverFor } from "../../../../engine/policy/waivers.js";
import type { Definition, Family } from "../../../catalog/model.js";
import type { Overlay } from "../../../catalog/overlay.js";
import { shippedShard } from "../../../catalog/shipped.js";
import { type Break, type Promises, REMOVAL } from "./breaks.js";
import { bringEvidence } from "./evidence.js";
import { mergeFamily } from "./merge-family.js";
import { nameClashes, withoutClashes } from "./name-clashes.js";
import { bodyOf, guessOrigin, originPath, originText, preambleOf } from "./origin.js";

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
  /** The shard has conflict markers, so no row and no output can follow from it yet. */
  isMarked?: boolean;
  findings: Finding[];
  notes: string[];
}

/** Plans the merge of the installed package's version of a family into the team's. */
export async function planFamilyUpdate(
  tree: Snapshot,
  overlay: Overlay,
  { name, path, entries: before }: Family<Definition>,
  promises: Promises,
): Promise<FamilyPlan> {
  const { policy } = promises;
  const { directory } = policy.catalog;
  const saved = rawText((await tree.read(path)) ?? new Uint8Array());
  const [ours, theirs] = [bodyOf(saved), bodyOf(shippedShard(name))];
  const recorded = await readOrigin(tree, originPath(directory, name));
  const base = recorded ?? guessOrigin(name, ours, theirs);
  if (base === undefined) {
    const update = { family: name, status: "own" as const, added: [], changed: [], removed: [], skipped: [] };
    return { update, changes: new Map(), findings: [], notes: [ownFamilyNote(name, path)] };
  }

  const merged = mergeFamily({ base, ours, theirs, path, entries: before }, overlay.imported, promises);
  const olds = new Map(before.map((entry) => [entry.key, entry]));
  const arriving = merged.entries.filter(({ key, id }) => !olds.has(key) && !before.some((old) => old.id === id));
  const clashes = nameClashes(
    arriving,
    overlay.definitions.filter(({ family }) => family !== name),
    promises.rows,
  );
  const after = merged.entries.filter((entry) => !clashes.some(({ id }) => id === entry.id));
  const text = preambleOf(saved) + showConflicts(withoutClashes(merged.text, clashes));
  const conflicts = conflictLines(text);
  const evidence = await bringEvidence(tree, directory, name, after);

  const changes = new Map<string, string>();
  if (evidence.text && conflicts.length === 0) changes.set(evidence.path, evidence.text);
  if (!sameText(text, saved)) changes.set(path, withLineEndsOf(saved, text));
  const status = conflicts.length > 0 || merged.misfit ? "conflict" : changes.size > 0 ? "updated" : "current";
  if (merged.origin !== recorded) changes.set(originPath(directory, name), originText(merged.origin));

  const problems = [
    ...conflicts.map((line) => conflictAt(path, line)),
    ...(merged.misfit ? [misfitIn(path, merged.misfit)] : []),
  ];
  const skips = judge(merged.skipped.length > 0 ? [skipIn(path, merged.skipped)] : [], policy);
  const waiver =
    merged.skipped
      .filter(({ rule }) => rule !== REMOVAL)
      .map(waiverFor)
      .join("\n") || undefined;
  const findings = [...judge(problems, policy), ...skips.map((finding) => ({ ...finding, waiver }))];
  const notes = clashes.map(({ note }) => note);
  if (evidence.unproven.length > 0 && conflicts.length === 0) {
    notes.push(
      `no shipped evidence fits ${plural(evidence.unproven.length, "entry")} of ${name}, such as ${evidence.unproven[0]}; run: intrinsic-ledger sync`,
    );
  }
  const skipped = [...new Set(merged.skipped.flatMap(({ catalog_id }) => catalog_id ?? []))];
  return {
    update: { family: name, status, ...differences(before, after), skipped },
    changes,
    isMarked: conflicts.length > 0,
    findings,
    notes,
  };
}

export function ownFamilyNote(family: string, path: string): string {
  return (
    `${path} is your own, and the package ships another family of that name. To have both, rename your shard and its ` +
    `evidence, which moves no ID, and run: intrinsic-ledger init --family ${family}`
  );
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

function conflictAt(path: string, line: number): Problem {
  const help = "keep the lines that you want between the markers, then run: intrinsic-ledger update";
  return { rule: "update/conflict", path, line, message: "you and the package changed this in different ways", help };
}

function misfitIn(path: string, why: string): Problem {
  const help = "compare your shard with the package's catalog/overlay, mend yours, then run: intrinsic-ledger update";
  return { rule: "update/conflict", path, message: `a shipped edit was left out: ${why}`, help };
}

function skipIn(path: string, breaks: readonly Break[]): Problem {
  return {
    rule: "update/skipped",
    path,
    message: "a correction was skipped, because it would break what you have published",
    excerpt: breaks.map(({ message }) => message),
    help: "to take it, first land its waiver on the published branch, then run: intrinsic-ledger update",
  };
}
