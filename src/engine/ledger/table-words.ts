import { UNNAMED_TABLE } from "./formats/tables/reading.js";

/** `Op 61`, or `ID 61` where the file gives its table no name. */
export function describeTableId(table: string, id: string): string {
  return `${table === UNNAMED_TABLE ? "ID" : table} ${id}`;
}

/** ` of Op` or ` in Op`, to follow other words. A table with no name is not mentioned. */
export function mentionTable(preposition: "of" | "in", table: string | undefined): string {
  return table === undefined || table === UNNAMED_TABLE ? "" : ` ${preposition} ${table}`;
}
