// The ID of a COM interface is written in too many ways to say whose it is, so each is a row that goes by its own value.
import type { Item } from "../reading.js";

/** `"8BA5FB08-5195-40e2-AC58-0D989C3A0102"`, or `0x8ba5fb08, 0x5195, 0x40e2, { 0xac, 0x58, ... }`. */
const GUID =
  /(?<="\{?)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]{5,8}L?(?:,[\s\\]*0x[\da-f]{1,4}){2}(?:,[\s\\{]*0x[\da-f]{1,2}\b){8}/gi;
const DIGITS = [8, 4, 4];

/** Takes the file's other items, which spare most files the search. */
export function guidsIn(text: string, others: readonly Item[]): Item[] {
  if (!text.includes("GUID") && !others.some(({ kind }) => kind === "methods")) return [];
  const items = [...text.matchAll(GUID)].map(({ 0: written, index: start }): Item => {
    const parts = written.match(/(?<=0x)[\da-f]+/gi)?.map((part, at) => part.padStart(DIGITS[at] ?? 2, "0"));
    const name = (parts?.join("").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") ?? written).toLowerCase();
    const place = { span: { start, end: start + written.length }, id: { kind: "implied" } } as const;
    return { table: "GUIDs", kind: "methods", name, heldAs: name, place };
  });
  return [...new Map(items.map((item) => [item.name, item])).values()];
}
