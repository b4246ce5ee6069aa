import { groupBy } from "../../../../core/group.js";
import type { DataNode } from "../../../readers/data/node.js";
import { keyStep } from "../../../readers/data/path.js";
import { OWN_KEY } from "../../../readers/data/rows.js";
import { mostly, mostlyDistinct } from "../../../readers/guess.js";
import { fieldsOf, idFields, isId, isName, nameField, type Tables } from "./fields.js";

/** A place in a data file that looks like rows. */
export interface Shape {
  rows: string;
  id?: string;
  name?: string;
  /** `written`: its IDs stand in the file. `unsure`: another field might hold them. `position`: it has none. */
  kind: "written" | "unsure" | "position";
  /** All the fields that its rows have. */
  fields: string[];
}

export function shapesIn(documents: readonly DataNode[]): Shape[] {
  const maps = documents.filter(({ kind }) => kind === "map");
  const namedBy = maps.length > 1 ? tableNameField(maps) : undefined;
  return namedBy === undefined ? explore(documents, "") : exploreMembers(maps, `[${namedBy}]`);
}

/** `nodes` are all that one path leads to. */
function explore(nodes: readonly DataNode[], path: string): Shape[] {
  const [lists, maps] = [nodes.filter(({ kind }) => kind === "list"), nodes.filter(({ kind }) => kind === "map")];
  return [...(lists.length > 0 ? exploreLists(lists, path) : []), ...(maps.length > 0 ? exploreMaps(maps, path) : [])];
}

function exploreLists(lists: readonly DataNode[], path: string): Shape[] {
  const tables = lists.map((list) => list.nodes);
  const rows = `${path}[]`;
  const items = tables.flat();
  if (mostly(items, isName)) {
    const isDistinct = mostlyDistinct(tables.map((table) => table.map(({ text }) => text)));
    return isDistinct ? [{ rows, kind: "position", fields: [] }] : [];
  }
  if (!mostly(items, ({ kind }) => kind === "map")) return [];
  const name = nameField(tables);
  const written = name === undefined ? [] : withIdField(tables, rows, name);
  const namedBy = written.length > 0 ? name : (tableNameField(items) ?? name);
  const inner = namedBy === undefined ? [] : exploreMembers(items, `${path}[${namedBy}]`);
  if (written.length > 0) return [...written, ...inner.filter(hasIdField)];
  return name === undefined ? inner : [...inner, { rows, name, kind: "position", fields: fieldsOf(tables) }];
}

function exploreMaps(maps: readonly DataNode[], path: string): Shape[] {
  const tables = maps.map((map) => map.nodes);
  const members = tables.flat();
  const rows = join(path, "*");
  if (mostly(members, ({ key = "" }) => isId({ kind: "scalar", text: key }))) {
    const name = nameField(tables);
    if (name ?? mostly(members, isName))
      return [{ rows, id: OWN_KEY, name, kind: "written", fields: fieldsOf(tables) }];
  }
  if (arePairs(tables)) return [{ rows, kind: "written", fields: [] }];
  if (members.length === 0 || members.some(({ kind }) => kind === "scalar")) return exploreMembers(maps, path);

  // The members are rows, or tables of one shape, or unlike one another.
  const areMaps = members.every(({ kind }) => kind === "map");
  const written = areMaps && (members.length > 1 || path !== "") ? withIdField(tables, rows) : [];
  if (written.length > 0) {
    // Members that map names to IDs are tables, though a name that they share looks like a field.
    const areTables = !idFields(tables).isUsual && arePairs(members.map((map) => map.nodes));
    if (!areTables) return written;
  }
  const apart = exploreMembers(maps, path);
  const together = members.length > 1 ? explore(members, rows) : [];
  const countWritten = (shapes: Shape[]): number => shapes.filter(({ kind }) => kind === "written").length;
  // One path with `*` is taken only if it stands for a table under every key.
  const keys = new Set(members.map(({ key }) => key));
  return countWritten(together) === 1 && countWritten(apart) === keys.size ? together : apart;
}

function exploreMembers(maps: readonly DataNode[], path: string): Shape[] {
  const members = maps.flatMap((map) => map.nodes).filter(({ key, kind }) => key !== undefined && kind !== "scalar");
  return [...groupBy(members, ({ key }) => key as string)].flatMap(([key, nodes]) =>
    explore(nodes, join(path, keyStep(key))),
  );
}

const VERSION_PART = /^(major|minor|patch|revision|schema)$|version$/i;

/** A map from names to IDs, and not a version number or a row. */
function arePairs(tables: Tables): boolean {
  const members = tables.flat();
  return (
    mostly(members, isId) &&
    !mostly(members, ({ key = "" }) => VERSION_PART.test(key)) &&
    mostlyDistinct(tables.map((table) => table.map(({ text }) => text)))
  );
}

function withIdField(tables: Tables, rows: string, name?: string): Shape[] {
  const { fields, isUsual } = idFields(tables);
  const kind = fields.length === 1 && (isUsual || tables.flat().length > 1) ? "written" : "unsure";
  return fields.map((id) => ({ rows, id: keyStep(id), name: name && keyStep(name), kind, fields: fieldsOf(tables) }));
}

function hasIdField({ kind, id }: Shape): boolean {
  return kind === "written" && id !== undefined;
}

/** Only the maps that hold something need a name: a file's header may have none. */
function tableNameField(maps: readonly DataNode[]): string | undefined {
  return nameField([maps.filter((map) => map.nodes.some(({ kind }) => kind !== "scalar"))]);
}

function join(path: string, step: string): string {
  return path === "" ? step : `${path}.${step}`;
}
