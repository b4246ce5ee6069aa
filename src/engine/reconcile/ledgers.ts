import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { hasMarkers } from "../git/conflicts.js";
import { formatOf, storedLedger } from "../ledger/formats/index.js";
import { type LedgerMerge, type MergeOptions, type Move, movesOf, type StoredLedger } from "../ledger/merge.js";
import type { Row } from "../ledger/model.js";
import type { Project } from "../outputs/project.js";
import type { LedgerPolicy } from "../policy/policy.js";
import type { Plan } from "./plan.js";
import { publishedLedger, readText, type StoppedMerge } from "./stopped-merge.js";
import { readableIn, tablePast } from "./tables.js";

export interface Renumbering {
  /** For each side, the IDs that mean something else after the merge. */
  bySide: Sides<Move[]>;
  /** Those that no earlier step of a rebase has reported. */
  moves: Move[];
}

const NONE: Renumbering = { bySide: { base: [], ours: [], theirs: [] }, moves: [] };

/** What the index holds of a ledger. A sound one is someone's resolution, or ours from an earlier run. */
type StagedState = "nothing" | "one side whole" | "a resolution" | "an unsound resolution";

export async function planLedger(
  project: Project,
  merge: StoppedMerge,
  ledger: LedgerPolicy,
  plan: Plan,
): Promise<Renumbering> {
  const { operation, unmerged } = merge;
  const { path, released } = ledger;
  const published = await publishedLedger(merge.repository, merge.published, ledger);
  const past = await tablePast(project, merge.published, ledger, merge.inherited);
  const replay = operation?.kind !== "merge" && operation?.kind !== "squash";
  const mergeVersions = (
    { base, ours, theirs }: Sides<StoredLedger | undefined>,
    inherited: MergeOptions["inherited"],
  ): LedgerMerge | undefined =>
    ours &&
    theirs &&
    formatOf(ledger).merge({ base, ours, theirs }, { ...past, published, released, replay, inherited });

  const { sides, faults } = await readSides(merge, ledger);
  const staged = await stagedLedger(merge, ledger);
  // The index holds both sides' work, so it has only inherited what both have.
  const common = past.inherited && (await readableIn(merge.inherited.base, ledger));
  const fromIndex = mergeVersions({ base: staged, ours: staged, theirs: staged }, { ours: common, theirs: common });
  const hasSides = operation !== undefined || unmerged.has(path) || !staged;
  const fromSides = (hasSides ? mergeVersions(sides, past.inherited) : undefined) ?? fromIndex;
  const isSound = fromIndex?.text === staged?.text;
  const state = stagedState(staged, sides, isSound);
  // A table lies among other text, in which someone may have settled a conflict that the sides alone would bring back.
  const mendsIndex = state === "an unsound resolution" && ledger.spec !== undefined && fromIndex?.rows !== undefined;
  const keepsIndex = state === "a resolution" || (state === "one side whole" && isSound && !fromSides?.rows);
  const result = keepsIndex || mendsIndex ? fromIndex : fromSides;

  if (!result?.rows) {
    const deleted = {
      path,
      message: "one side deleted the ledger",
      help: "restore it on that side; a ledger is kept for ever",
    };
    const unread = [...faults, ...(unmerged.has(path) ? [deleted] : [])];
    plan.conflicts.push(...(result?.conflicts ?? unread.slice(0, 1)));
    return NONE;
  }
  if (operation && staged && state === "an unsound resolution" && !mendsIndex) plan.toSave.set(path, staged.text);
  await plan.settle(path, result.text);
  return renumbering(
    mapSides(sides, (version) => version?.ledger.rows ?? []),
    result.rows,
  );
}

function stagedState(
  staged: StoredLedger | undefined,
  { ours, theirs }: Sides<StoredLedger | undefined>,
  isSound: boolean,
): StagedState {
  if (!staged) return "nothing";
  if (staged.text === ours?.text || staged.text === theirs?.text) return "one side whole";
  return isSound ? "a resolution" : "an unsound resolution";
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
      if (side !== "base")
        faults.push({ ...error.fault, message: `on ${side.replace(/s$/, "")} side, ${error.message}` });
      return undefined;
    }
  });
  return { sides, faults };
}

async function stagedLedger({ staged }: StoppedMerge, ledger: LedgerPolicy): Promise<StoredLedger | undefined> {
  if (hasMarkers((await readText(staged, ledger.path)) ?? "")) return undefined;
  return storedLedger(ledger, await staged.read(ledger.path));
}

export function renumbering(sides: Sides<readonly Row[]>, merged: readonly Row[]): Renumbering {
  const bySide = mapSides(sides, (rows) => movesOf(rows, merged));
  // A draft that this step drops is renumbered in the base too, or its removal would not match our copy of it.
  const kept = new Set(merged.map((row) => row.operationKey));
  bySide.base.push(
    ...movesOf(
      sides.base,
      sides.ours.filter((row) => !kept.has(row.operationKey)),
    ),
  );

  const name = (move: Move): string => `${move.table} ${move.from} ${move.to}`;
  const [inBase, inOurs, inTheirs] = [bySide.base, bySide.ours, bySide.theirs].map((moves) => new Set(moves.map(name)));
  const isNew = (move: Move): boolean =>
    !inBase?.has(name(move)) || inOurs?.has(name(move)) === inTheirs?.has(name(move));
  const moves = new Map([...bySide.ours, ...bySide.theirs].filter(isNew).map((move) => [name(move), move]));
  return { bySide, moves: [...moves.values()] };
}
