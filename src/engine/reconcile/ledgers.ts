import { awaitSides, mapSides, SIDES } from "../../core/merge/sides.js";
import { shellWord } from "../../core/shell.js";
import type { StoredLedger } from "../formats/index.js";
import { hasMarkers } from "../git/conflicts.js";
import { isAt, isGlob } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import type { LedgerMerge } from "../merge/index.js";
import type { MergeOptions } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import { type LedgerPolicy, ledgerOf } from "../policy/policy.js";
import { mergeAsLines } from "./file.js";
import { mergeSides, mergeWithItself, withText } from "./ledger-file.js";
import { mentioningSides, readText } from "./mentions.js";
import { isGenerated } from "./outputs.js";
import { type Past, readableIn, unpushable } from "./past.js";
import type { Plan } from "./plan.js";
import { referenceTest } from "./references.js";
import { type Renumbering, renumberingOf } from "./renumbering.js";
import type { StoppedMerge } from "./stopped-merge.js";
import { taggedMove } from "./tags.js";

/** Merges each file of a ledger, and adds the results or the conflicts to the plan. */
export async function planLedger(
  project: Project,
  merge: StoppedMerge,
  ledger: LedgerPolicy,
  past: Past,
  plan: Plan,
): Promise<Renumbering[]> {
  const { operation, unmerged, written, inherited } = merge;
  const paths = isGlob(ledger.path)
    ? [...new Set([...unmerged.keys(), ...written])].filter((path) => isAt(path, ledger.path))
    : [ledger.path];
  const replay = operation?.kind !== "merge" && operation?.kind !== "squash";
  const renumberings: Renumbering[] = [];
  for (const path of paths) {
    const file = { path, spec: ledger.spec };
    const renumbering = await planFile(
      project,
      merge,
      file,
      { ...(await past(ledger, path, inherited)), replay },
      plan,
    );
    if (renumbering) renumberings.push(renumbering);
  }
  // The command is named and not run: it may need the project's whole build, and only its owner knows what it writes.
  const command = ledger.spec?.regenerate?.map(shellWord).join(" ");
  const isRewritten = paths.some((path) => plan.index.has(path));
  if (command && renumberings.some(({ moves }) => moves.length > 0 || isRewritten))
    plan.reminders.push(`before you go on, rebuild and stage what is derived from ${ledger.path}: ${command}`);
  return renumberings;
}

async function planFile(
  project: Project,
  merge: StoppedMerge,
  file: LedgerFile,
  options: MergeOptions,
  plan: Plan,
): Promise<Renumbering | undefined> {
  const { operation, unmerged, sides } = merge;
  const { path } = file;
  const inIndex = await readText(merge.staged, path);
  const staged = inIndex === undefined || hasMarkers(inIndex) ? undefined : inIndex;
  if (inIndex === undefined && !unmerged.has(path)) return undefined;

  // The index holds both sides' work, so it has only inherited what both have.
  const common = await readableIn(merge.inherited.base, file);
  const fromIndex =
    staged === undefined
      ? undefined
      : await mergeWithItself(file, merge.staged, { ...options, inherited: { ours: common, theirs: common } });
  const fromSides = await mergeSides(file, sides, options);
  const texts = await awaitSides(mapSides(sides, (files) => readText(files, path)));
  const isSound = fromIndex?.merged?.text === staged;
  // One side whole would drop the other's rows, and Git's merge of lines is nobody's decision. Anything else that is staged is.
  const isUndecided =
    staged === undefined ||
    staged === texts.ours ||
    staged === texts.theirs ||
    staged === (await mergeAsLines(texts)).text;
  const usesSides = !fromIndex || Boolean(operation && fromSides.merged && (isUndecided || !fromIndex.merged));
  const { merged, conflict } = usesSides ? fromSides : (fromIndex as LedgerMerge);
  if (!merged) {
    // A generator decides what its outputs hold, and the rules then judge the rows that it wrote.
    if (await isGenerated(merge, path)) plan.toRegenerate.add(path);
    else plan.conflicts.push(conflict);
    return undefined;
  }

  // The drafts of a side that cannot be read stand in what was staged.
  const standIn = await readableIn(merge.staged, file);
  const { base, ours = standIn, theirs = standIn } = fromSides.versions;
  const renumbering = renumberingOf({ base, ours, theirs }, merged.rows);
  const obstacle =
    operation?.kind === "merge" && (await unpushable(merge.repository, merge.published, path, renumbering.bySide.ours));
  // IDs that were chosen by hand are a decision.
  const isGuarded = merged.text !== staged && ledgerOf(merge.policy, path)?.released;
  const tagged =
    isGuarded && (await taggedMove(project, { base: merge.published, policy: merge.policy }, file, renumbering.moves));
  if (tagged) {
    plan.conflicts.push(tagged);
    return undefined;
  }
  if (obstacle) plan.conflicts.push(obstacle);
  if (usesSides && staged !== undefined && !isUndecided) plan.toSave.set(path, staged);

  const mayRewrite = referenceTest(merge.policy)(path) && (usesSides || (!operation && !isSound));
  const rewritten = mayRewrite ? await withReferences(merge, file, options, renumbering, usesSides) : undefined;
  await plan.settle(path, (rewritten ?? merged).text, merged.text);
  return renumbering;
}

/** The merge again, of sides whose rows mention one another by their new IDs. */
async function withReferences(
  merge: StoppedMerge,
  file: LedgerFile,
  options: MergeOptions,
  { bySide }: Renumbering,
  usesSides: boolean,
): Promise<StoredLedger | undefined> {
  const texts = await mentioningSides(merge, file.path, bySide);
  if (SIDES.every((side) => texts[side].mentions.length === 0)) return undefined;
  const sides = mapSides(merge.sides, (files, side) => withText(files, file.path, texts[side].rewritten));
  return (await (usesSides ? mergeSides(file, sides, options) : mergeWithItself(file, sides.theirs, options)))?.merged;
}
