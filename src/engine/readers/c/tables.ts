// Makes one list of items of what all the builds have.
import { groupBy } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import { groupConstants } from "../groups.js";
import { countBelow, type Span } from "../layout.js";
import { byPlace, type Item, idText } from "../reading.js";
import { type Branch, conditionsOf } from "./directives.js";
import type { Stretch } from "./outline.js";
import type { Declared, Found, FoundTable } from "./scope.js";

/** What one build has of one declaration, definition or list. */
export interface Sighting {
  declared: Declared;
  /** The same for all its builds. */
  source: object;
  branch: Branch;
  isDefault: boolean;
  /** Where its text starts. */
  start: number;
  /** Moves a span to the file. */
  locate(span: Span): Span & { isIncluded?: boolean };
}

/** The definitions of one name in all the builds. */
interface Table {
  first: FoundTable;
  versions: { rows: Found[]; sighting: Sighting }[];
}

export interface CItem extends Item {
  /** The name of the item of which it may be only another name. */
  sameAs?: string;
  /** Of a constant: its namespace or class, and why it is no row whatever its group. */
  scope?: string;
  reason?: string;
}

/** The conditions under which an offset of the file stands. */
type ConditionsAt = (offset: number) => readonly string[];

/** In the file's order, with the constants in no group yet. `wanted` are the names that the policy uses for tables. */
export function itemsOf(
  sightings: readonly Sighting[],
  stretches: readonly Stretch[],
  wanted: readonly string[],
): CItem[] {
  const tables = gather(sightings);
  const starts = stretches.map(({ start }) => start);
  const conditionsAt: ConditionsAt = (offset) =>
    conditionsIn((stretches[Math.max(0, countBelow(starts, offset + 1) - 1)] as Stretch).branch);
  const isConstant = ({ first }: Table): boolean => first.kind === "constants";
  const others = tables.filter((table) => !isConstant(table));

  const items: CItem[] = [];
  tableNames(others, wanted).forEach((name, table) => {
    for (const item of linked(merged(table, name, conditionsAt))) items.push(item);
  });
  tableNames(tables.filter(isConstant), []).forEach((name, table) => {
    for (const item of merged(table, "", conditionsAt))
      items.push(Object.assign(item, { name, scope: table.first.path.join("::"), reason: item.unguarded }));
  });
  return items.sort(byPlace);
}

/** Takes all of a file's constants, some of which may have been in another version's groups. */
export function groupAll(constants: CItem[], text: string): void {
  for (const item of constants) item.unguarded = item.reason;
  groupConstants(linked(constants), text);
}

const conditionsIn = memoize(conditionsOf);

/** A second definition is another table only if it stands in the very branch of the first. */
function gather(sightings: readonly Sighting[]): Table[] {
  const byName = new Map<string, Table[]>();
  const tables: Table[] = [];
  for (const sighting of sightings) {
    for (const found of sighting.declared.tables) {
      const key = keyOf(found, sighting, tables);
      const known = byName.get(key) ?? [];
      const clashes = ({ sighting: other }: Table["versions"][number]): boolean =>
        other === sighting || (other.source !== sighting.source && other.branch === sighting.branch);
      let table = known.slice(-8).find(({ versions }) => !versions.slice(-8).some(clashes));
      if (!table) {
        table = { first: found, versions: [] };
        tables.push(table);
        byName.set(key, known).get(key)?.push(table);
      }
      table.versions.push({ rows: found.rows, sighting });
    }
  }
  return tables;
}

/** An anonymous enum is named for its first row, which another build may lack. */
function keyOf(found: FoundTable, sighting: Sighting, tables: readonly Table[]): string {
  const earlier = tables.at(-1);
  const isSame =
    found.names[0]?.[0] === "{" &&
    earlier?.first.names[0]?.[0] === "{" &&
    earlier.versions[0]?.sighting !== sighting &&
    earlier.versions[0]?.sighting.source === sighting.source &&
    earlier.first.rows.at(-1)?.name === found.rows.at(-1)?.name;
  const { kind, names, path } = isSame ? earlier.first : found;
  const name = path.length > 0 ? `${path.join("::")}::${names[0]}` : (names[0] as string);
  return kind === "constants" ? `${name}=` : name;
}

/**
 * The shortest name for each table. Of several with one name, the outermost keeps it and the others take their scopes
 * before it, so that a new `Experimental::OpCode` does not rename `OpCode`. The policy may use any longer form.
 */
function tableNames(tables: readonly Table[], wanted: readonly string[]): Map<Table, string> {
  const names = new Map<Table, string>();
  const taken = new Map<string, number>();
  for (const table of tables.toSorted((a, b) => a.first.path.length - b.first.path.length)) {
    const { names: own, path } = table.first;
    const forms =
      path.length === 0
        ? own
        : own.flatMap((name) =>
            [name, ...path].map((_, length) => [...path.slice(path.length - length), name].join("::")),
          );
    const free = forms.filter((form) => !taken.has(form));
    const name = free.find((form) => wanted.includes(form)) ?? free[0] ?? (forms[0] as string);
    const count = (taken.get(name) ?? 0) + 1;
    taken.set(name, count);
    names.set(table, count > 1 ? `${name}#${count}` : name);
  }
  return names;
}

/** A row is as the default build has it, or else the first that has it. */
function merged({ first: { kind }, versions }: Table, table: string, conditionsAt: ConditionsAt): CItem[] {
  const items: Item[] = [];
  const byName = new Map<string, Item>();
  const ordered = versions.toSorted((a, b) => Number(b.sighting.isDefault) - Number(a.sighting.isDefault));
  for (const { rows, sighting } of ordered) {
    // A name that one build has twice is a duplicate, and the judge must see it.
    const seen = new Set<Item>();
    for (const row of rows) {
      const known = versions.length > 1 ? byName.get(row.name) : undefined;
      const item =
        known && !seen.has(known) ? vary(known, row, sighting) : itemOf(row, table, kind, sighting, conditionsAt);
      if (item !== known) items.push(item);
      if (versions.length === 1) continue;
      byName.set(row.name, item);
      seen.add(item);
    }
  }
  return items;
}

function itemOf(
  row: Found,
  table: string,
  kind: Item["kind"],
  { locate }: Sighting,
  conditionsAt: ConditionsAt,
): CItem {
  const { name, id, heldAs, flaw, unguarded, size, mayBeRoom, fields, field, written, sameAs } = row;
  const { start, end, isIncluded } = locate(row.place.span);
  let number = isIncluded ? ({ kind: "implied" } as const) : row.place.id;
  if (number.kind === "written") number = { kind: "written", span: locate(number.span) };
  return {
    table,
    kind,
    name,
    id,
    heldAs,
    flaw,
    unguarded,
    size,
    mayBeRoom,
    fields,
    field,
    written,
    conditions: row.conditions?.concat(conditionsAt(start)) ?? conditionsAt(start),
    place: { span: { start, end }, id: number },
    sameAs,
    aliasOf: undefined,
    row: undefined,
    mayHaveRole: undefined,
    role: undefined,
  };
}

/** Notes how another build has a row. */
function vary(item: Item, row: Found, { locate }: Sighting): Item {
  // What is written in two branches is confined to neither.
  if (locate(row.place.span).start !== item.place.span.start) item.conditions = [];
  const id = idText(row);
  if (id !== idText(item) && !item.otherIds?.includes(id)) item.otherIds = [...(item.otherIds ?? []), id];
  for (const [name, value] of row.fields === item.fields ? [] : Object.entries(row.fields ?? {})) {
    if (item.fields?.[name] === value) continue;
    const key = `${name} in other builds`;
    const values = new Set([...(item.fields?.[key]?.split(" | ") ?? []), value]);
    item.fields = { ...item.fields, [key]: [...values].sort().join(" | ") };
  }
  return item;
}

/** An item is another's alias only if they agree in every build. */
function linked(items: CItem[]): CItem[] {
  const aliases = items.filter(({ sameAs }) => sameAs);
  const wanted = new Set(aliases.map(({ sameAs }) => sameAs));
  const byName = groupBy(wanted.size > 0 ? items.filter(({ name }) => wanted.has(name)) : [], ({ name }) => name);
  for (const item of aliases) {
    const named = byName.get(item.sameAs as string)?.at(-1);
    const agrees = named && idText(named) === idText(item) && String(named.otherIds) === String(item.otherIds);
    if (agrees && byPlace(named, item) <= 0 && named !== item) item.aliasOf = named.aliasOf ?? named;
  }
  return items;
}
