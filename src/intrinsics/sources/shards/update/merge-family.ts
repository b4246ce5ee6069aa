import { groupBy } from "../../../../core/group.js";
import { hiddenConflict } from "../../../../core/merge/conflict-marks.js";
import { Disagreement, type Sides } from "../../../../core/merge/sides.js";
import { mergeToml } from "../../../../core/merge/toml.js";
import { type TomlEdit, type TomlEdits, tomlEdits } from "../../../../core/merge/toml-edits.js";
import type { LlvmFacts } from "../../../catalog/llvm/imported.js";
import type { Definition } from "../../../catalog/model.js";
import { settleShard } from "../../../catalog/shard/merge.js";
import { readShard } from "../../../catalog/shard/read.js";
import { type Break, breaksOf, type Commitments } from "./breaks.js";

/** `base` is the family's origin, `ours` the team's shard and `theirs` the shipped one. */
export interface FamilyVersions extends Sides<string> {
  path: string;
  /** Those of the team's shard. */
  entries: readonly Definition[];
}

export interface FamilyMerge {
  /** Valid TOML. Its conflicts, if it has any, are hidden in comments. */
  text: string;
  /** The shipped version without the edits that were left out, so that the next update offers those again. */
  origin: string;
  entries: readonly Definition[];
  /** What the edits that were left out would have broken. */
  skipped: Break[];
  /** Why some edits could not be taken, though no statement is in conflict. */
  misfit?: string;
}

/** The team's shard with some of the shipped edits made. */
interface Attempt extends Omit<FamilyMerge, "skipped"> {
  taken: readonly TomlEdit[];
  breaks: Break[];
  /** The ways in which it breaks a promise; infinite if it is no valid shard. */
  harm: number;
}

const DERIVED = ["count"];
const MARKS = hiddenConflict({ ours: "yours", theirs: "shipped" });

/** Takes every shipped edit but those that would break a published ID, or make the shard invalid. */
export function mergeFamily(versions: FamilyVersions, facts: LlvmFacts, commitments: Commitments): FamilyMerge {
  const edits = tomlEdits(versions.base, versions.theirs);
  const attempt = (taken: readonly TomlEdit[]): Attempt => tryEdits(versions, edits, taken, facts, commitments);
  const whole = attempt(edits.all);

  // An edit is left out alone if that helps; else with the rest of its table, on which it may depend.
  const groups = [
    ...edits.all.map((edit) => [edit]),
    ...groupBy(edits.all, ({ section }) => section).values(),
    edits.all,
  ];
  let best = whole;
  let { breaks: skipped } = whole;
  for (const group of groups) {
    if (best.harm === 0) break;
    const next = attempt(best.taken.filter((edit) => !group.includes(edit)));
    if (next.harm >= best.harm) continue;
    if (best.misfit) skipped = next.breaks;
    best = next;
  }

  // While a conflict stands the team may still discard the merged file, so only the disputed edits count as seen.
  const disputed = best.taken.filter((edit) => isDisputed(versions, edits.apply([edit])));
  const origin = disputed.length > 0 ? edits.apply(disputed) : best.origin;
  return { text: best.text, entries: best.entries, origin, skipped, misfit: whole.misfit };
}

function tryEdits(
  { base, ours, theirs, path, entries: before }: FamilyVersions,
  edits: TomlEdits,
  taken: readonly TomlEdit[],
  facts: LlvmFacts,
  commitments: Commitments,
): Attempt {
  const origin = taken.length === edits.all.length ? theirs : partlyEdited(edits, taken);
  try {
    const sides = { base, ours, theirs: origin };
    const text = taken.length === 0 ? ours : settleShard(mergeToml(sides, DERIVED, MARKS), sides, path, facts);
    const entries = readShard(Buffer.from(text), path, facts).family?.entries ?? [];
    const breaks = breaksOf(commitments, before, entries);
    return { taken, text, origin, entries, breaks, harm: breaks.reduce((sum, { ways }) => sum + ways, 0) };
  } catch (error) {
    if (!(error instanceof Disagreement)) throw error;
    return { taken, text: ours, origin: base, entries: before, breaks: [], harm: Infinity, misfit: error.message };
  }
}

/**
 * The origin with only some edits made. A new form was written for the shipped defaults, so it is given those that were
 * left out as keys of its own, and its evidence still holds. No later edit takes such a key away.
 */
function partlyEdited(edits: TomlEdits, taken: readonly TomlEdit[]): string {
  const defaults = edits.all.filter((edit) => edit.table === "defaults" && edit.key && !taken.includes(edit));
  const undoesGiven = ({ before, after }: TomlEdit): boolean =>
    after === "" && defaults.some((edit) => edit.after === before);
  const newForms = taken.filter(({ table, before, after }) => table === "form" && !before && FORM_HEADER.test(after));
  let text = edits.apply(taken.filter((edit) => !undoesGiven(edit)));
  for (const { after: form } of newForms) text = text.replace(form, () => withDefaults(form, defaults));
  return text;
}

function withDefaults(form: string, defaults: readonly TomlEdit[]): string {
  const ownKeys = form.split("\n").map((line) => line.split(/[\s=.]/)[0]);
  const lacking = defaults.filter(({ key }) => !ownKeys.includes(key));
  return form.replace(FORM_HEADER, (header) => header + lacking.map(({ after }) => after).join(""));
}

const FORM_HEADER = /^\[\[form\]\].*\n/m;

function isDisputed({ base, ours }: FamilyVersions, theirs: string): boolean {
  let disputed = false;
  try {
    mergeToml({ base, ours, theirs }, DERIVED, (own) => {
      disputed = true;
      return own;
    });
  } catch (error) {
    if (!(error instanceof Disagreement)) throw error;
  }
  return disputed;
}
