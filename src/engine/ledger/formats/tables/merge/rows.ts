import { mergeSequences } from "../../../../../core/merge/sequence.js";
import { mapSides, type Sides, winner } from "../../../../../core/merge/sides.js";
import { Account } from "../../../account.js";
import { idAndKey, isPromised, nameKey, namesOf, type Row } from "../../../model.js";
import { rowConflict } from "./conflict.js";
import type { ItemText, RowPiece } from "./pieces.js";
import type { Side, Versions } from "./versions.js";

/** A row of the result. A draft still has the ID that its side gave it. */
export interface KeptRow extends RowPiece {
  isDraft: boolean;
  /** The sides that have a say in where it stands. */
  sides: readonly Side[];
}

type Merged = Omit<KeptRow, "isDraft">;
type Found = Sides<RowPiece | undefined>;

/** The rows of the published branch, and those that only a release has given out. */
function givenRows([main = Account.EMPTY, ...releases]: readonly Account[]): readonly Row[] {
  return releases.reduce((all, release) => all.with(release), main).rows;
}

/** Which rows the result has, and with what text. */
export function mergeRows(versions: Versions): KeptRow[] {
  const { sides, published, options } = versions;
  const given = new Set(givenRows(options.given ?? []).map(idAndKey));
  const keys = new Set([...sides.ours.rows.keys(), ...sides.theirs.rows.keys()]);
  const kept = [...keys].flatMap((key): KeptRow[] => {
    const found = mapSides(sides, ({ rows }) => rows.get(key));
    const own = published.rows.get(key);
    const merged = mergeRow(found, own, versions);
    if (!merged) return [];
    const { row } = merged;
    const isInherited = merged.sides.some((side) => versions.inherits(side, row));
    if (own && own.row.abiId !== row.abiId && !isInherited)
      return [{ ...merged, ...asPublished(merged, own), isDraft: false }];
    const isGiven = own !== undefined || given.has(idAndKey(row));
    return [{ ...merged, isDraft: !isGiven && !isInherited }];
  });
  return withoutNamesakes(kept);
}

function mergeRow(found: Found, published: RowPiece | undefined, versions: Versions): Merged | undefined {
  const { base, ours, theirs } = found;
  // The parent of a replayed commit may have a draft that has since given way to the published row of its name.
  const isSuperseded = ({ row }: RowPiece): boolean =>
    Boolean(versions.options.replay) && row.abiId !== published?.row.abiId && !versions.wasPublished(row);
  const holder = (["ours", "theirs"] as const).find(
    (side) => published && found[side]?.row.abiId === published.row.abiId,
  );
  if (holder && (!base || isSuperseded(base))) return { ...(found[holder] as RowPiece), sides: [holder] };

  if (!base) return added(found);
  if (ours && theirs) return changed({ base, ours, theirs }, published, versions);
  requireRemovable(base, (ours ?? theirs) as RowPiece, published, versions);
  return undefined;
}

function added({ ours, theirs }: Found): Merged {
  if (!ours) return { ...(theirs as RowPiece), sides: ["theirs"] };
  if (theirs && contentOf(ours) !== contentOf(theirs))
    throw rowConflict(ours.row, "was added on both sides, with different content");
  return { ...ours, sides: ["ours"] };
}

function requireRemovable(base: RowPiece, left: RowPiece, published: RowPiece | undefined, versions: Versions): void {
  const { spec, options, sides } = versions;
  if (contentOf(base) !== contentOf(left))
    throw rowConflict(base.row, "was changed on one side, and removed on the other");
  if (!published || !isPromised(published.row) || spec.removal || options.released === false) return;
  // What a replayed commit has, and the branch that takes it lacks, was never that branch's to remove.
  if (options.replay && sides[versions.replayed].rows.has(base.key)) return;
  const help = "restore it on that side; if this project removes rows, set `removal = true` in the policy";
  throw rowConflict(published.row, "is published, and one side removed it", help);
}

function changed(found: Sides<RowPiece>, published: RowPiece | undefined, { options }: Versions): Merged {
  const { base, ours } = found;
  const numbering = found[winner(mapSides(found, ({ row }) => row.abiId)) ?? "ours"];
  const mustStay = published && isPromised(published.row) && options.released !== false;
  for (const { row } of mustStay ? [found.ours, found.theirs] : []) {
    if (row.abiId === base.row.abiId || row.abiId === published?.row.abiId) continue;
    const help = "give it its ID back on that side; where IDs follow from the order, add new rows at the end";
    throw rowConflict(base.row, `is published, and one side renumbered it to ${row.abiId}`, help);
  }
  const textsOf = (name: keyof ItemText): Sides<string> => mapSides(found, ({ parts }) => parts[name]);
  const part = (name: keyof ItemText): string => mergeText(textsOf(name), base.row);
  // Layout is never a conflict.
  const either = (name: keyof ItemText): string => found[winner(textsOf(name)) ?? "ours"].parts[name];
  const parts = {
    comments: part("comments"),
    indent: either("indent"),
    beforeId: part("beforeId"),
    id: found.ours.row.abiId === found.theirs.row.abiId ? either("id") : numbering.parts.id,
    afterId: part("afterId"),
    comma: either("comma"),
    lineEnd: part("lineEnd"),
  };
  const naming = found[winner(mapSides(found, ({ row }) => row.catalogId)) ?? "ours"];
  return { ...ours, row: { ...naming.row, abiId: numbering.row.abiId }, parts, sides: ["ours", "theirs"] };
}

function mergeText(texts: Sides<string>, row: Row): string {
  const side = winner(texts);
  if (side) return texts[side];
  const refuse = (): never => {
    throw rowConflict(row, "was changed on both sides, in different ways");
  };
  const lines = mapSides(texts, (text) => text.split("\n"));
  return mergeSequences(lines, (line) => line, refuse).join("\n");
}

/** A row's own text, but for its ID and its layout. */
function contentOf({ parts }: RowPiece): string {
  return (parts.beforeId + parts.afterId).replace(/\s+/g, "");
}

/** The published row, in the place of a draft that has its name. */
function asPublished({ parts }: RowPiece, published: RowPiece): Pick<RowPiece, "row" | "parts"> {
  const { beforeId, id, afterId } = published.parts;
  return { row: published.row, parts: { ...parts, beforeId, id, afterId } };
}

/** A draft gives way to a published row or an earlier draft that has its name, also as an alias. */
function withoutNamesakes(kept: readonly KeptRow[]): KeptRow[] {
  const names = ({ row }: KeptRow): string[] => namesOf(row).map((name) => `${row.table}/${name}`);
  const taken = new Set(kept.filter(({ isDraft }) => !isDraft).flatMap(names));
  return kept.filter((candidate) => {
    if (!candidate.isDraft || candidate.row.status === "placeholder") return true;
    if (taken.has(nameKey(candidate.row))) return false;
    taken.add(nameKey(candidate.row));
    return true;
  });
}
