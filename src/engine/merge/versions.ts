import { groupBy } from "../../core/group.js";
import { memoize, once } from "../../core/memo.js";
import { mapSides, type Sides } from "../../core/merge/sides.js";
import { type StoredLedger, withoutIds } from "../formats/index.js";
import { qualified } from "../formats/tables/files.js";
import type { Account } from "../ledger/account.js";
import { type Conduct, conductOf } from "../ledger/conduct.js";
import { idAndKey, isGroup, isHeld, nameKey, placeKey, type Row } from "../ledger/model.js";
import { asIn, inTables, renamedTables } from "../ledger/pairing.js";
import { RowIndex, tablesOf } from "../ledger/row-index.js";
import type { Constant, RowPlace } from "../readers/layout.js";
import type { MergeInput, MergeOptions, Side } from "./model.js";

/** What stands in a table in one version: a row, or a mark such as a counter, a sentinel or an alias. */
export interface Entry extends RowPlace {
  /** The same for one entry in every version. */
  key: string;
  kind: "row" | "counter" | "mark";
  row: Row;
  /** The text of its ID, which is empty unless that is written. */
  written: string;
  /** Its text, but for any ID and its layout. */
  content(): string;
}

export interface Version {
  text: string;
  /** Each by key. */
  rows: ReadonlyMap<string, Entry>;
  marks: ReadonlyMap<string, Entry>;
  constants: readonly Constant[];
}

/**
 * All that a merge reads, with the entries matched up and the tables named alike. Here "ours" is the side that has more
 * of the published rows, whichever Git calls so: its rows come first, and its layout prevails.
 */
export interface Versions extends Pick<MergeOptions, "isAllowed"> {
  sides: Sides<Version>;
  published: Version;
  inherited: Record<Side, Version>;
  /** The published branch first. There are none if it is not known. */
  lines: { name: string; now: RowIndex; past?: Account }[];
  conduct: Conduct;
  spec: StoredLedger["spec"];
  /** In a rebase or a cherry-pick, the commit that is being applied. */
  replayed: Side | undefined;
}

export function matchVersions(input: MergeInput, options: MergeOptions): Versions {
  const { published, inherited, given = [], glob, replay, isAllowed } = options;
  const atTip = new Set(published?.rows.map(idAndKey));
  const count = (side: Side): number =>
    input[side].rows.filter((row) => atTip.has(idAndKey(row))).length + Number(input[side].text === published?.text);
  const [first, second]: [Side, Side] = count("theirs") > count("ours") ? ["theirs", "ours"] : ["ours", "theirs"];
  const stored = { base: input.base, ours: input[first], theirs: input[second] };

  const ourTables = tablesOf(stored.ours.rows);
  // A table that their side added is none of ours under another name, however alike their rows are.
  const older = tablesOf(asIn(stored.theirs.rows, stored.base?.rows ?? []));
  const isAdded = ({ table }: Row): boolean => !older.has(table) && !isGroup(table);
  const paired = asIn(stored.ours.rows, stored.theirs.rows);
  const theirs = stored.theirs.rows.map((row, n) => (isAdded(row) ? row : (paired[n] as Row)));
  const model = [...stored.ours.rows, ...theirs.filter(({ table }) => !ourTables.has(table))];
  const keysOf = keyMaker(
    [stored.base, published, stored.ours, stored.theirs].map((own) => asIn(model, own?.rows ?? [])),
  );
  const read = (version: StoredLedger | undefined): Version => versionOf(version, model, keysOf);
  // With no published branch, what the two sides have in common is all that can count as published.
  const met = (side: Side): Version => read(inherited?.[side] ?? (published ? undefined : input.base));

  const tables = [published, ...Object.values(stored)].flatMap((own) => [...tablesOf(own?.rows ?? []).keys()]);
  const inGlob = glob && tables.flatMap((table) => [table, qualified(table, stored.ours.path, glob)]);
  const lines: Versions["lines"] = given.map(({ name, account }) => {
    const past = (inGlob ? account.within(inGlob) : account).facing(model);
    return { name, past, now: new RowIndex(past.rows) };
  });
  if (published)
    lines[0] = { name: "the published branch", ...lines[0], now: new RowIndex(asIn(model, published.rows)) };
  return {
    sides: mapSides(stored, read),
    published: read(published),
    inherited: { ours: met(first), theirs: met(second) },
    lines,
    conduct: conductOf(stored.ours),
    spec: stored.ours.spec,
    replayed: replay ? second : undefined,
    isAllowed,
  };
}

/** A version, with its tables named as in `model`. */
export function versionOf(
  stored: StoredLedger | undefined,
  model: readonly Row[],
  keysOf = numbered(nameKey),
): Version {
  if (!stored) return { text: "", rows: new Map(), marks: new Map(), constants: [] };
  const [{ text }, layout, blanked] = [stored, stored.layout(), once(() => withoutIds(stored))];
  const names = renamedTables(stored.rows, model);
  const entries = (own: readonly Row[], places: readonly RowPlace[], kindOf: (n: number) => Entry["kind"]) => {
    const rows = inTables(own, names);
    return new Map(
      keysOf(rows).map((key, n): [string, Entry] => {
        const { span, id } = places[n] as RowPlace;
        const written = id.kind === "written" ? text.slice(id.span.start, id.span.end) : "";
        const content = (): string => withoutLayout(blanked().slice(span.start, span.end));
        return [key, { key, kind: kindOf(n), row: rows[n] as Row, span, id, written, content }];
      }),
    );
  };
  const marks = [...layout.counters, ...layout.marks];
  const asRows = marks.map(({ table, name, value }): Row => {
    return { table, abiId: String(value), catalogId: name, aliases: [], fields: {}, status: "placeholder" };
  });
  return {
    text,
    rows: entries(stored.rows, layout.rows, () => "row"),
    marks: entries(asRows, marks, (n) => (n < layout.counters.length ? "counter" : "mark")),
    constants: layout.constants ?? [],
  };
}

/** Those of a version's rows, or of its marks, that stand in one table. */
export function inTable(entries: ReadonlyMap<string, Entry>, table: string): readonly Entry[] {
  return byTable(entries).get(table) ?? [];
}

const byTable = memoize((entries: ReadonlyMap<string, Entry>) => groupBy(entries.values(), ({ row }) => row.table));

export function withoutLayout(text: string): string {
  return text.match(/\w+|\S/g)?.join(" ") ?? "";
}

/** Its ID as a number, unless that is held by its text. */
export function numberOf(row: Row): bigint | undefined {
  return isHeld(row) ? undefined : BigInt(row.abiId.replace("i", ""));
}

/**
 * A row is known by its table and name. Where any version repeats that name, its ID tells the rows apart. A row that a
 * branch renamed is known by the name that it has in the base.
 */
function keyMaker(versions: readonly (readonly Row[])[]): (rows: readonly Row[]) => string[] {
  const [base = [], published = []] = versions;
  const namesakes = versions.flatMap((rows) => [...groupBy(rows, nameKey)]);
  const repeated = new Set(namesakes.flatMap(([name, rows]) => (rows.length > 1 ? name : [])));
  const [inBase, known] = [groupBy(base, placeKey), new Set([...base, ...published].map(nameKey))];
  return (rows) => {
    const names = new Set(rows.map(nameKey));
    const isGone = (old: Row): boolean => old.status !== "placeholder" && !names.has(nameKey(old));
    const mayBeRenamed = (row: Row): boolean => row.status !== "placeholder" && !known.has(nameKey(row));
    const former = rows.map((row) => (mayBeRenamed(row) && inBase.get(placeKey(row))?.find(isGone)) || row);
    return numbered((row) => (repeated.has(nameKey(row)) ? idAndKey(row) : nameKey(row)))(former);
  };
}

/** Keys that stay apart where `keyOf` gives one twice. */
function numbered(keyOf: (row: Row) => string): (rows: readonly Row[]) => string[] {
  return (rows) => {
    const copies = new Map<string, number>();
    return rows.map(keyOf).map((key) => `${copies.set(key, (copies.get(key) ?? 0) + 1).get(key)} ${key}`);
  };
}
