import { groupBy } from "../../../../../core/group.js";
import { withLineEndsOf } from "../../../../../core/line-ends.js";
import { mapSides, type Sides, winner } from "../../../../../core/merge/sides.js";
import type { MergeInput, MergeOptions, StoredLedger } from "../../../merge.js";
import { idAndKey, type Ledger, nameKey, placeKey, type Row, rowsOf } from "../../../model.js";
import type { TableSpec } from "../../../table.js";
import { cutIntoPieces, isRow, type Piece, type RowPiece } from "./pieces.js";

export type Side = "ours" | "theirs";

export interface Version {
  ledger?: Ledger;
  pieces: readonly Piece[];
  /** By key. */
  rows: ReadonlyMap<string, RowPiece>;
}

/**
 * The versions that a merge reads, with their rows matched up. Here "ours" is the side that has more of the published
 * rows, whichever Git calls so: its rows come first, and its layout prevails.
 */
export class Versions {
  readonly sides: Sides<Version>;
  readonly published: Version;
  /** The text of the side whose line ends and BOM the result has. */
  readonly model: string;
  /** In a rebase or a cherry-pick, the commit that is being applied. */
  readonly replayed: Side;
  private readonly inherited: Record<Side, ReadonlyMap<string, readonly Row[]>>;
  private readonly names: Record<Side, ReadonlySet<string>>;

  constructor(
    input: MergeInput,
    readonly options: MergeOptions,
    readonly spec: TableSpec,
  ) {
    const [first, second] = sidesByPublishedRows(input, options.published);
    const stored = { base: input.base, ours: input[first], theirs: input[second] };
    this.replayed = second;

    this.model = stored[winner(mapSides(stored, styleOf)) ?? "ours"].text;
    const keysOf = keyMaker(stored, options.published);
    const cut = (version: StoredLedger | undefined): Version => {
      if (!version) return { pieces: [], rows: new Map() };
      const hasOtherEnds = version.text.includes("\r\n") !== this.model.includes("\r\n");
      const convert = (text: string): string => (hasOtherEnds ? withLineEndsOf(this.model, text) : text);
      const pieces = cutIntoPieces(version, keysOf(version), convert);
      return { ledger: version.ledger, pieces, rows: new Map(pieces.filter(isRow).map((piece) => [piece.key, piece])) };
    };
    this.sides = mapSides(stored, cut);
    this.published = cut(options.published);

    // With no published branch, what the two sides have in common is all that can count as published.
    const common = options.published ? undefined : input.base?.ledger;
    const byPlace = (side: Side) => groupBy(rowsOf(options.inherited?.[side] ?? common), placeKey);
    this.inherited = { ours: byPlace(first), theirs: byPlace(second) };
    this.names = { ours: namesIn(stored.ours), theirs: namesIn(stored.theirs) };
  }

  /** Whether the published branch once had this name under this ID. */
  wasPublished(row: Row): boolean {
    return this.options.given?.[0]?.hasHad(row) ?? false;
  }

  /** Whether a side has this ID from the published branch: for the same row, for one that it renamed, or for an alias. */
  inherits(side: Side, row: Row): boolean {
    return (this.inherited[side].get(placeKey(row)) ?? []).some(
      (old) =>
        nameKey(old) === nameKey(row) ||
        (old.status !== "placeholder" && (this.spec.shared_ids || !this.names[side].has(nameKey(old)))),
    );
  }
}

/** The side that has more of the published rows, and then the other. */
function sidesByPublishedRows(input: MergeInput, published: StoredLedger | undefined): [Side, Side] {
  const given = new Set(published?.ledger.rows.map(idAndKey));
  const count = (side: Side): number => input[side].ledger.rows.filter((row) => given.has(idAndKey(row))).length;
  return count("theirs") > count("ours") ? ["theirs", "ours"] : ["ours", "theirs"];
}

/** Equal for two files that agree on their BOM and their line ends. */
function styleOf(version: StoredLedger | undefined): string | undefined {
  return version && `${version.text.startsWith("\ufeff")} ${version.text.includes("\r\n")}`;
}

function namesIn(version: StoredLedger | undefined): Set<string> {
  return new Set(rowsOf(version?.ledger).map(nameKey));
}

/**
 * A row is known by its table and name. Where any version repeats that name, its ID tells the rows apart. A row that a
 * branch renamed is known by the name that it has in the base.
 */
function keyMaker(
  sides: Sides<StoredLedger | undefined>,
  published: StoredLedger | undefined,
): (version: StoredLedger) => string[] {
  const repeated = new Set<string>();
  for (const version of [...Object.values(sides), published]) {
    for (const [name, rows] of groupBy(rowsOf(version?.ledger), nameKey)) if (rows.length > 1) repeated.add(name);
  }
  const inBase = groupBy(rowsOf(sides.base?.ledger), placeKey);
  const known = new Set([...namesIn(sides.base), ...namesIn(published)]);

  return (version) => {
    const names = namesIn(version);
    const formerRow = (row: Row): Row | undefined =>
      known.has(nameKey(row))
        ? undefined
        : inBase.get(placeKey(row))?.find((old) => old.status !== "placeholder" && !names.has(nameKey(old)));
    const copies = new Map<string, number>();
    return rowsOf(version.ledger).map((own) => {
      const row = formerRow(own) ?? own;
      const name = repeated.has(nameKey(row)) ? `id ${idAndKey(row)}` : `name ${nameKey(row)}`;
      copies.set(name, (copies.get(name) ?? 0) + 1);
      return `row ${copies.get(name)} ${name}`;
    });
  };
}
