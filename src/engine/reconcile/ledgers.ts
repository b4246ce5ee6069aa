import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { hasMarkers } from "../git/conflicts.js";
import { storedLedger, syntaxOf } from "../ledger/formats/index.js";
import type { LedgerMerge, MergeOptions, StoredLedger } from "../ledger/merge.js";
import type { Project } from "../outputs/project.js";
import type { LedgerPolicy } from "../policy/policy.js";
import type { Plan } from "./plan.js";
import { NO_RENUMBERING, type Renumbering, renumberingOf } from "./renumbering.js";
import { publishedLedger, readText, type StoppedMerge } from "./stopped-merge.js";
import { RESHAPED_HELP, readableIn, tablePast } from "./tables.js";

/** Merges one ledger, from its sides or from what is staged, and adds the result or the conflicts to the plan. */
export async function planLedger(
  project: Project,
  merge: StoppedMerge,
  ledger: LedgerPolicy,
  plan: Plan,
): Promise<Renumbering> {
  const { operation, unmerged } = merge;
  const { path, released } = ledger;
  const published = await publishedLedger(merge.repository, merge.published, ledger);
  const past = await tablePast(project, merge.published, ledger, async () => merge.inherited);
  const replay = operation?.kind !== "merge" && operation?.kind !== "squash";
  const mergeVersions = (
    { base, ours, theirs }: Sides<StoredLedger | undefined>,
    inherited: MergeOptions["inherited"],
  ): LedgerMerge | undefined =>
    ours &&
    theirs &&
    syntaxOf(ledger).merge({ base, ours, theirs }, { ...past, published, released, replay, inherited });

  const { sides, faults } = await readSides(merge, ledger);
  const staged = await stagedLedger(merge, ledger);
  // Merging the staged ledger with itself renumbers any draft that still has a published ID. The index holds both
  // sides' work, so it has only inherited what both have.
  const common = past.inherited && (await readableIn(merge.inherited.base, ledger));
  const fromIndex = mergeVersions({ base: staged, ours: staged, theirs: staged }, { ours: common, theirs: common });
  const hasSides = operation !== undefined || unmerged.has(path) || !staged;
  const fromSides = (hasSides ? mergeVersions(sides, past.inherited) : undefined) ?? fromIndex;
  const { result, discarded } = chooseResult({ staged, sides, fromIndex, fromSides }, ledger);

  if (result?.rows) {
    if (operation && discarded) plan.toSave.set(path, discarded.text);
    await plan.settle(path, result.text);
    // The drafts of a side that cannot be read stand in what was staged.
    const standIn = syntaxOf(ledger).isFreeForm ? staged : undefined;
    return renumberingOf({ ...sides, ours: sides.ours ?? standIn, theirs: sides.theirs ?? standIn }, result.rows);
  }
  if (result) plan.conflicts.push(...result.conflicts);
  else if (faults[0]) plan.conflicts.push(faults[0]);
  else if (unmerged.has(path)) {
    const help = "restore it on that side; a ledger is kept for ever";
    plan.conflicts.push({ path, message: "one side deleted the ledger", help });
  }
  return NO_RENUMBERING;
}

interface Candidates {
  staged: StoredLedger | undefined;
  sides: Sides<StoredLedger | undefined>;
  fromIndex: LedgerMerge | undefined;
  fromSides: LedgerMerge | undefined;
}

/** Which merge counts. `discarded` is someone's staged resolution, if that gives way. */
function chooseResult(
  { staged, sides, fromIndex, fromSides }: Candidates,
  ledger: LedgerPolicy,
): { result: LedgerMerge | undefined; discarded?: StoredLedger } {
  if (!staged) return { result: fromSides };
  const isSound = fromIndex?.text === staged.text;
  const isOneSideWhole = staged.text === sides.ours?.text || staged.text === sides.theirs?.text;
  // That would drop the other side's rows, so it stands only where the sides cannot be merged.
  if (isOneSideWhole) return { result: isSound && !fromSides?.rows ? fromIndex : fromSides };
  // It is someone's resolution, or ours from an earlier run.
  if (isSound) return { result: fromIndex };
  // A table lies among other text, in which someone may have settled a conflict that the sides alone would bring back.
  if (syntaxOf(ledger).isFreeForm && fromIndex?.rows) return { result: fromIndex };
  return { result: fromSides, discarded: staged };
}

/** A side that cannot be read is absent, and gives a fault. A base that cannot be read is only absent. */
async function readSides(
  merge: StoppedMerge,
  ledger: LedgerPolicy,
): Promise<{ sides: Sides<StoredLedger | undefined>; faults: Fault[] }> {
  const faults: Fault[] = [];
  const bytes = await awaitSides(mapSides(merge.sides, (files) => files.read(ledger.path)));
  const sides = mapSides(bytes, (content, side) => {
    try {
      return storedLedger(ledger, content);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      const whose = side === "ours" ? "our" : "their";
      const help = syntaxOf(ledger).isFreeForm ? `${error.fault.help}; ${RESHAPED_HELP}` : error.fault.help;
      if (side !== "base") faults.push({ ...error.fault, message: `on ${whose} side, ${error.message}`, help });
      return undefined;
    }
  });
  return { sides, faults };
}

async function stagedLedger({ staged }: StoppedMerge, ledger: LedgerPolicy): Promise<StoredLedger | undefined> {
  if (hasMarkers((await readText(staged, ledger.path)) ?? "")) return undefined;
  return storedLedger(ledger, await staged.read(ledger.path));
}
