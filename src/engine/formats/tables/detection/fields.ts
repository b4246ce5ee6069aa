import type { DataNode } from "../../../readers/data/node.js";
import { mostly, mostlyDistinct } from "../../../readers/guess.js";
import { parseId } from "../../../readers/numbers.js";

/** The rows of each of several tables that have one shape. */
export type Tables = readonly (readonly DataNode[])[];

/** The likeliest first. */
const USUAL_IDS = [
  /^id$/i,
  /^op_?code$/i,
  /^(value|code|number|num|nr|tag|ordinal|index|op)$/i,
  /(_id|Id|ID|code|_number|_value)$/,
];
const USUAL_NAMES = [
  /^name$/i,
  /^(op_?name|mnemonic|symbol|identifier|key|id|kind)$/i,
  /^(?!display|pretty|friendly).*name$/i,
];

/** `1_000` is one, and `1_3` is a name. */
export function isId({ kind, text }: Pick<DataNode, "kind" | "text">): boolean {
  return kind === "scalar" && parseId(text) !== undefined && !/^\d+_\d\d?$/.test(text);
}

export function isName(node: DataNode): boolean {
  return node.kind === "scalar" && !/^(|true|false|null)$/.test(node.text) && !isId(node);
}

/** The fields that could hold the ID. Where one has a usual name, only those that are as likely. */
export function idFields(tables: Tables): { fields: string[]; isUsual: boolean } {
  const fields = distinctFields(tables, isId);
  const usual = likeliest(fields, USUAL_IDS);
  return { fields: usual ?? fields, isUsual: usual !== undefined };
}

/** Failing a usual name, the first field whose values are single words, or else a label such as `displayName`. */
export function nameField(tables: Tables): string | undefined {
  const all = distinctFields(tables, isName);
  const words = (): string[] => distinctFields(tables, (node) => isName(node) && !node.text.includes(" "));
  return likeliest(all, USUAL_NAMES)?.[0] ?? words()[0] ?? all.find((field) => /name$/i.test(field));
}

export function fieldsOf(tables: Tables): string[] {
  return [...new Set(tables.flat().flatMap((row) => row.nodes.flatMap(({ key }) => key ?? [])))];
}

/** No row has more fields than this, so what has more is not a table of rows. */
const MAX_FIELDS = 200;

function distinctFields(tables: Tables, fits: (node: DataNode) => boolean): string[] {
  const rows = tables.flat();
  return fieldsOf(tables)
    .slice(0, MAX_FIELDS)
    .filter((field) => mostly(rows, (row) => row.get(field).some(fits)))
    .filter((field) => mostlyDistinct(tables.map((table) => table.map((row) => row.get(field)[0]?.text))));
}

function likeliest(fields: readonly string[], usual: readonly RegExp[]): string[] | undefined {
  return usual.map((pattern) => fields.filter((field) => pattern.test(field))).find((found) => found.length > 0);
}
