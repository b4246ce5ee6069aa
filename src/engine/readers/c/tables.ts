// Makes one list of items of what all the builds have.
import { memoize } from "../../../core/memo.js";
import { groupConstants } from "../groups.js";
import { countBelow, type Span } from "../layout.js";
import { Derived, type Memory, move } from "../memory.js";
import { byPlace, type Item } from "../reading.js";
import { type Branch, conditionsOf } from "./directives.js";
import type { Stretch } from "./outline.js";
import type { Declared, Found, FoundTable } from "./scope.js";

/** What one build has of one declaration, definition or list. */
export interface Sighting {
  declared: Pick<Declared, "tables" | "isUnsettled">;
  /** The same for all its builds. */
  source: object;
  branch: Branch;
  isDefault: boolean;
  /** Where its text starts, if that is one stretch of the file itself. */
  start?: number;
  /** Moves a span to the file. */
  locate(span: Span): Span & { isIncluded?: boolean };
}

/** The definitions of one name in all the builds. */
interface Table {
  first: FoundTable;
  versions: { rows: Found[]; sighting: Sighting }[];
}

/** An item whose value is only another's name. */
interface Link {
  item: Item;
  sameAs: string;
}

/** The conditions under which an offset of the file stands. */
type ConditionsAt = (offset: number) => readonly string[];

/** `wanted` are the names that the policy uses for tables. */
export function itemsOf(
  sightings: readonly Sighting[],
  stretches: readonly Stretch[],
  text: string,
  wanted: readonly string[],
  memory: Memory,
): Item[] {
  const tables = gather(sightings);
  const starts = stretches.map(({ start }) => start);
  const conditionsAt: ConditionsAt = (offset) =>
    conditionsIn((stretches[Math.max(0, countBelow(starts, offset + 1) - 1)] as Stretch).branch);
  const isConstant = ({ first }: Table): boolean => first.kind === "constants";

  const items: Item[] = [];
  const others = tables.filter((table) => !isConstant(table));
  tableNames(others, wanted).forEach((name, table) => {
    const own = remembered(table, name, memory, conditionsAt, () => {
      const links: Link[] = [];
      return linked(links, merged(table, name, links, conditionsAt));
    });
    for (let at = 0; at < own.length; at++) items.push(own[at] as Item);
  });

  const constants: Item[] = [];
  const links: Link[] = [];
  tableNames(tables.filter(isConstant), []).forEach((name, table) => {
    const scope = table.first.path.join("::");
    const make = (): Item[] =>
      merged(table, "", links, conditionsAt).map((item) => Object.assign(item, { name, scope }));
    // What its neighbours make of a constant is worked out anew.
    const isPlain = table.versions.every(({ rows }) => !rows[0]?.sameAs && !rows[0]?.unguarded);
    for (const item of isPlain ? remembered(table, name, memory, conditionsAt, make) : make()) {
      if (isPlain) item.unguarded = undefined;
      constants.push(item);
    }
  });
  groupConstants(linked(links, constants.sort(byPlace)), text);
  return items.concat(constants).sort(byPlace);
}

const conditionsIn = memoize(conditionsOf);
const itemsOfRows = new Derived<{ start: number; items: Item[]; spans: Span[] }>();

/** The items that the version before had for a table, moved to where it now stands; or else those of `make`. */
function remembered(
  { first, versions }: Table,
  name: string,
  memory: Memory,
  conditionsAt: ConditionsAt,
  make: () => Item[],
): Item[] {
  const start = versions[0]?.sighting.start;
  if (start === undefined || versions.some(({ sighting }) => sighting.start !== start)) return make();
  const needs: unknown[] = [memory, name, conditionsAt(start).join()];
  for (const { rows, sighting } of versions) needs.push(rows, sighting.isDefault);
  const known = itemsOfRows.of(first, needs, () => {
    const items = make();
    const spans = items.map(({ place }) => place.span);
    for (const { place } of items) if (place.id.kind === "written") spans.push(place.id.span);
    return { start, items, spans };
  });
  move(known.spans, start - known.start);
  known.start = start;
  return known.items;
}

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

/** A row is as the default build has it, or else the first that has it. `links` gets the names that rows repeat. */
function merged(
  { first: { kind }, versions }: Table,
  table: string,
  links: Link[],
  conditionsAt: ConditionsAt,
): Item[] {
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
      if (item !== known && row.sameAs) links.push({ item, sameAs: row.sameAs });
      if (versions.length === 1) continue;
      byName.set(row.name, item);
      seen.add(item);
    }
  }
  return items;
}

function itemOf(row: Found, table: string, kind: Item["kind"], { locate }: Sighting, conditionsAt: ConditionsAt): Item {
  const { name, id, heldAs, flaw, unguarded, fields, field, written } = row;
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
    fields,
    field,
    written,
    conditions: conditionsAt(start),
    place: { span: { start, end }, id: number },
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

function idText({ id, heldAs }: Pick<Item, "id" | "heldAs">): string {
  return id === undefined ? `(${heldAs})` : String(id);
}

/** An item is another's alias only if they agree in every build. */
function linked(links: readonly Link[], items: Item[]): Item[] {
  const byName = new Map<string, Item>();
  if (links.length > 0) for (const item of items) byName.set(item.name, item);
  for (const { item, sameAs } of links) {
    const named = byName.get(sameAs);
    const agrees = named && idText(named) === idText(item) && String(named.otherIds) === String(item.otherIds);
    if (agrees && byPlace(named, item) <= 0 && named !== item) item.aliasOf = named.aliasOf ?? named;
  }
  return items;
}
