import { listSome, plural } from "../../core/text.js";
import type { Row } from "../ledger/model.js";
import type { LedgerFile } from "../ledger/table.js";
import type { Growth, TableStep } from "./growth.js";
import { commitsOf, habitsOf } from "./habits.js";
import type { Signs } from "./signs.js";

/** A file that a reader found tables in. */
export interface Suspect {
  file: LedgerFile;
  size: number;
  signs: Signs;
  isGenerated: boolean;
  /** A preset or the policy lists it. */
  isListed: boolean;
  rows: readonly Row[];
  /** How many of them have their IDs written out. */
  written: number;
  growth?: Growth;
}

export interface Weighed {
  score: number;
  recommended: boolean;
  reasons: string[];
}

/** What a file's path and text are worth, in the same points as `weigh` gives. */
export function signPoints({ isSchema, isPublic, isPrivate, hasTellingName, promise }: Signs): number {
  return (
    3 * Number(isSchema) +
    2 * Number(isPublic) -
    2 * Number(isPrivate) +
    1.5 * Number(hasTellingName) +
    2.5 * Number(promise !== undefined)
  );
}

/** What a file's history comes to. A table that moves by design is no part of it. */
interface TrackRecord {
  /** The rows of the tables that seldom move, and whether those are a fair part of the file. */
  rows: number;
  isSteady: boolean;
  /** How many commits added to one of those tables without moving a row, and how many moved any. */
  grew: number;
  moved: number;
  movingByDesign: string[];
}

function recordOf({ rows: all, growth }: Suspect): TrackRecord {
  const { rows: kept, steps, leftOut } = habitsOf(all, growth?.steps ?? []);
  const growing = steps.filter(({ adds, moved }) => adds && moved.length === 0);
  const moving = steps.filter(({ moved }) => moved.length > 0);
  const countIn = (some: readonly TableStep[], table: string): number =>
    some.filter((step) => step.table === table).length;
  const isRestless = (table: string): boolean => countIn(moving, table) > Math.max(1, countIn(growing, table) / 2);
  const restless = new Set(moving.map(({ table }) => table).filter(isRestless));
  const rows = kept.filter(({ table }) => !restless.has(table)).length;
  return {
    rows,
    isSteady: rows > 1 && rows * 3 >= kept.length,
    grew: commitsOf(growing.filter(({ table }) => !restless.has(table))),
    moved: commitsOf(moving),
    movingByDesign: leftOut.map(({ name }) => name),
  };
}

/** How likely it is that a file's IDs are meant to stay. A history of growing without moving counts for most. */
export function weigh(suspect: Suspect): Weighed {
  const { signs, written, isListed } = suspect;
  const record = recordOf(suspect);
  const { rows, isSteady, grew, moved, movingByDesign } = record;
  const isWritten = written * 2 >= suspect.rows.length || written >= 100;
  const history =
    1.5 * Math.log2(1 + grew) - Math.log2(1 + moved) / (signs.isPublic ? 2 : 1) - 3 * Number(!isSteady && !isWritten);
  const reasons = [
    isListed && "the policy or a preset lists it",
    grew > 0 && `rows were added without moving any in ${plural(grew, "commit")}`,
    signs.promise && `a comment says "${signs.promise}"`,
    signs.isSchema && "it is a schema",
    isWritten && "its IDs are written out",
    signs.isPublic && "it lies in a public folder",
    signs.hasTellingName && "its name suggests IDs",
    !isSteady && moved > 0 && "but its IDs often move",
    movingByDesign.length > 0 &&
      `${listSome(movingByDesign, 3)} ${movingByDesign.length > 1 ? "move" : "moves"} by design`,
  ];
  return {
    score:
      signPoints(signs) +
      2 * Number(isWritten) +
      Math.log2(1 + Math.max(rows, written)) / 2 +
      history +
      10 * Number(isListed),
    recommended: isListed || (isSteady && isDependedOn(signs, record, isWritten)),
    reasons: reasons.filter((reason) => typeof reason === "string"),
  };
}

/** Guarding a file that nobody outside depends on only gets in its owners' way, so one sign alone is too little. */
function isDependedOn(
  { isSchema, isPublic, isPrivate, hasTellingName, promise }: Signs,
  { rows, grew, moved }: TrackRecord,
  isWritten: boolean,
): boolean {
  const [hasGrown, isPromised] = [grew >= 3, promise !== undefined];
  const signs = [hasTellingName, isPromised, isWritten, hasGrown].filter(Boolean).length;
  if (isSchema) return true;
  // Many a project keeps all its headers in `include/`, and changes their structs at will.
  if (isPublic && signs === Number(hasGrown)) return hasGrown && moved === 0;
  if (isPublic)
    return (
      isPromised ||
      (moved <= 2 + grew / 2 && (signs > 1 || hasTellingName || rows >= (isWritten && moved === 0 ? 3 : 12)))
    );
  if (moved > 1 + grew / 4) return false;
  if (isPrivate) return isPromised && signs > 1;
  return signs > 1 && (hasGrown || isPromised || rows >= 30);
}
