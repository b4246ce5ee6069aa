import { InvalidInput } from "../../core/errors.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { hasMarkers } from "../git/conflicts.js";
import type { StoredLedger } from "../ledger/formats/abi-toml/merge-text.js";
import { type Move, mergeLedgers, movesOf } from "../ledger/merge.js";
import type { Row } from "../ledger/model.js";
import type { LedgerPolicy } from "../policy/policy.js";
import type { Plan } from "./plan.js";
import { publishedLedger, readText, type Situation, storedLedger } from "./stopped-merge.js";

export interface Renumbering {
  /** For each side, the IDs that mean something else after the merge. */
  bySide: Sides<Move[]>;
  /** Those that no earlier step of a rebase has reported. */
  moves: Move[];
}

const NONE: Renumbering = { bySide: { base: [], ours: [], theirs: [] }, moves: [] };

export async function planLedger(
  situation: Situation,
  { path, released }: LedgerPolicy,
  plan: Plan,
): Promise<Renumbering> {
  const { sides, operation, unmerged } = situation;
  const published = await publishedLedger(situation.repository, situation.published, path);
  const bytes = await awaitSides(mapSides(sides, (files) => files.read(path)));
  const { base, ours, theirs } = mapSides(bytes, (content, side) => {
    try {
      return storedLedger(content, path);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      return {
        ...error.fault,
        message: `${side === "base" ? "in the merge base" : `on ${side.replace(/s$/, "")} side`}, ${error.message}`,
      };
    }
  });
  const valid = mapSides({ base, ours, theirs }, (version) => (version && "ledger" in version ? version : undefined));
  const options = { published, released, replay: operation?.kind !== "merge" && operation?.kind !== "squash" };

  const staged = await stagedLedger(situation, path);
  const alone = staged && mergeLedgers({ base: staged, ours: staged, theirs: staged }, options);
  const sound = alone?.text === staged?.text ? alone : undefined;
  const hasSides = operation !== undefined || unmerged.has(path) || !staged;
  const merged =
    hasSides && valid.ours && valid.theirs
      ? mergeLedgers({ ...valid, ours: valid.ours, theirs: valid.theirs }, options)
      : alone;
  // A sound ledger in the index is someone's resolution, or ours from an earlier run. One side taken whole is neither.
  const isOneSide = [valid.ours, valid.theirs].some((version) => version?.text === staged?.text);
  const result = sound && !(isOneSide && merged?.rows) ? sound : merged;

  if (!result) {
    const fault = [ours, theirs].find((version) => version && "help" in version);
    if (fault && "help" in fault) plan.conflicts.push(fault);
    else if (unmerged.has(path)) {
      plan.conflicts.push({
        path,
        message: "one side deleted the ledger",
        help: "restore it on that side; a ledger is kept for ever",
      });
    }
    return NONE;
  }
  if (result.conflicts) {
    plan.conflicts.push(...result.conflicts);
    return NONE;
  }
  if (operation && staged && !isOneSide && result !== sound) plan.toSave.set(path, staged.text);
  await plan.settle(path, result.text);
  return renumbering(
    mapSides(valid, (version) => version?.ledger.rows ?? []),
    result.rows,
  );
}

async function stagedLedger({ staged }: Situation, path: string): Promise<StoredLedger | undefined> {
  if (hasMarkers((await readText(staged, path)) ?? "")) return undefined;
  return storedLedger(await staged.read(path), path);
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

  const name = (move: Move): string => `${move.from} ${move.to}`;
  const [inBase, inOurs, inTheirs] = [bySide.base, bySide.ours, bySide.theirs].map((moves) => new Set(moves.map(name)));
  const isNew = (move: Move): boolean =>
    !inBase?.has(name(move)) || inOurs?.has(name(move)) === inTheirs?.has(name(move));
  const moves = new Map([...bySide.ours, ...bySide.theirs].filter(isNew).map((move) => [name(move), move]));
  return { bySide, moves: [...moves.values()] };
}
