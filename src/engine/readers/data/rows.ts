import { memoize } from "../../../core/memo.js";
import type { TableSpec } from "../../ledger/table.js";
import type { NumberPlace, RowPlace, Span } from "../layout.js";
import { Derived } from "../memory.js";
import { parseId } from "../numbers.js";
import type { Item, TableReader } from "../reading.js";
import { type DataNode, describeNode, type Trees } from "./node.js";
import { otherNumbers } from "./overlooked.js";
import { nodesAt } from "./path.js";
import { type DataTable, tablesAt } from "./tables.js";

/** As the policy's `id` or `name`: the row's key in its map. */
export const OWN_KEY = "*";

/** Reads the rows at the policy's paths, in the trees that a parser gives. */
export function dataReader(trees: Trees): TableReader {
  return {
    read: (text, path, spec, _include, memory) => itemsIn(trees(text, path, spec.rows, memory), spec),
    overlooked: (text, path, { pinned }, items) => otherNumbers(trees(text, path), items, pinned),
  };
}

const itemOfRow = new Derived<Item>();

export function itemsIn(documents: readonly DataNode[], spec: TableSpec): Item[] {
  const items: Item[] = [];
  for (const table of (spec.rows ?? []).flatMap((path) => tablesAt(documents, path))) {
    const { name, node, flaw } = table;
    if (flaw) items.push({ table: name, name: node.key ?? describeNode(node), flaw, place: placeOf(node) });
    else {
      node.nodes.forEach((row, position) => {
        if (isGap(row, spec)) return;
        items.push(itemOfRow.of(row, [spec, name, spec.id ?? position], () => readRow(name, row, position, spec)));
      });
    }
    items.push(...numbersBeside(table));
  }
  return items;
}

/** Where an item's position is its ID, a null leaves that ID unused. */
function isGap(row: DataNode, { id }: TableSpec): boolean {
  return row.isNull && row.key === undefined && id === undefined;
}

function numbersBeside({ name: table, parent }: DataTable): Item[] {
  return (parent ? numbersIn(parent) : []).map((member) => {
    const place = placeOf(member, member.span);
    return { table, name: member.key ?? "", id: parseId(member.text), beside: true, place };
  });
}

/** One map may hold thousands of tables. */
const numbersIn = memoize((map: DataNode) => map.nodes.filter(({ text }) => parseId(text) !== undefined));

/** One of a row's values, or its key. */
type Value = Pick<DataNode, "kind" | "text"> & { span?: Span };

function readRow(table: string, row: DataNode, position: number, spec: TableSpec): Item {
  const names = namesGiven(row, spec);
  const ids = idsGiven(row, position, spec);
  const name = names[0]?.text || (row.key ?? describeNode(row));
  const flaw = notOneValue(names, spec.name, "name") ?? notOneValue(ids, spec.id, "ID");
  const id = flaw ? undefined : parseId(ids[0]?.text ?? "");
  return {
    table,
    name,
    id,
    flaw: id === undefined ? (flaw ?? `has the ID \`${ids[0]?.text}\`, which is not a whole number`) : undefined,
    written: ids[0]?.text,
    aliases: spec.aliases && aliasesOf(row, spec.aliases),
    field: (path) => nodesAt(row, path).map(describeNode),
    place: placeOf(row, ids[0]?.span),
    nameSpan: names[0]?.span,
  };
}

/** The values of the first of these fields that the row has. */
function valuesOf(row: DataNode, fields: readonly string[]): readonly Value[] {
  for (const field of fields) {
    if (field === OWN_KEY) return [keyOf(row)];
    const values = nodesAt(row, field);
    if (values.some(isGiven)) return values;
  }
  return [];
}

function isGiven({ isNull }: DataNode): boolean {
  return !isNull;
}

function keyOf({ key = "", keySpan }: DataNode): Value {
  return { kind: "scalar", text: key, span: keySpan };
}

/** A sound row gives one. A map's member that lacks the policy's field goes by its key, unless that is its ID. */
function namesGiven(row: DataNode, { name, id }: TableSpec): readonly Value[] {
  const isInList = row.key === undefined;
  const own = name && valuesOf(row, name);
  if (own && (own.length > 0 || isInList)) return own;
  const isOwnName = isInList || id?.includes(OWN_KEY);
  return isOwnName ? [row].filter(isGiven) : [keyOf(row)];
}

/** A sound row gives one. One file may hold a map from names to IDs beside tables whose rows have the policy's field. */
function idsGiven(row: DataNode, position: number, { id }: TableSpec): readonly Value[] {
  const isInList = row.key === undefined;
  const isPair = !isInList && row.kind === "scalar";
  const own = id && valuesOf(row, id);
  if (own && (own.length > 0 || !isPair)) return own;
  return [isInList ? { kind: "scalar", text: String(position) } : row];
}

function notOneValue(
  values: readonly Value[],
  fields: readonly string[] | undefined,
  what: string,
): string | undefined {
  const [value] = values;
  if (values.length > 1) return `gives its ${what} more than once`;
  if (value && value.kind !== "scalar") return `has a ${value.kind} for its ${what}`;
  if (value?.text) return undefined;
  return `has no ${fields?.map((field) => `\`${field}\``).join(" or ") ?? what}`;
}

function aliasesOf(row: DataNode, fields: readonly string[]): string[] | undefined {
  let aliases: string[] | undefined;
  for (const field of fields) {
    for (const node of nodesAt(row, field)) {
      const listed = node.kind === "list" ? node.nodes : [node];
      const names = listed.filter(isGiven).map(describeNode);
      aliases = [...(aliases ?? []), ...names.filter((name) => name !== "")];
    }
  }
  return aliases;
}

function placeOf({ whole }: DataNode, idSpan?: Span): RowPlace {
  const id: NumberPlace = idSpan ? { kind: "written", span: idSpan } : { kind: "position" };
  return { span: whole, id };
}
