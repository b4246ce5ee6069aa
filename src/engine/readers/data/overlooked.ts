// Only the policy's paths are read as rows, so any other number in a data file must at least be named.
import { parseId } from "../numbers.js";
import type { Item } from "../reading.js";
import { ID_FIELD, isMeasure } from "../titles.js";
import type { DataNode } from "./node.js";

/** One item for each field that holds numbers, such as `errors[].code`, unless they are `pinned` or the IDs of items. */
export function otherNumbers(
  documents: readonly DataNode[],
  items: readonly Item[],
  pinned: readonly string[] = [],
): Item[] {
  const read = new Set(items.map(({ place }) => place.id.kind === "written" && place.id.span.start));
  const rows = new Set(items.map(({ place }) => place.span.start));
  const found = new Map<string, Item>();
  const note = (name: string, { whole: span }: DataNode): void => {
    const unguarded = "numbers that are not read as IDs, unless the policy's `rows` and `id` say so";
    if (!found.has(name)) found.set(name, { table: "", name, unguarded, place: { span, id: { kind: "implied" } } });
  };
  // A row has its ID, and its `arity` is no second one.
  const isSettled = ({ key = "", kind }: DataNode): boolean =>
    pinned.includes(key) || (kind === "scalar" && !ID_FIELD.test(key));
  const visit = (node: DataNode, holder: string): void => {
    const { key = "", keySpan, span, text } = node;
    const isNumbered = parseId(key) !== undefined;
    if (isNumbered && !read.has(keySpan?.start ?? -1)) note(`${holder}*`, node);
    if (key && mayBeId(key, text) && !read.has(span.start)) note(holder + key, node);
    const own = key && !isNumbered ? `${key}${node.kind === "list" ? "[]" : ""}.` : holder;
    const isRow = rows.has(node.whole.start);
    for (const inner of node.nodes) if (!isRow || !isSettled(inner)) visit(inner, own);
  };
  for (const document of documents) visit(document, "");
  return [...found.values()];
}

/** A whole number that measures nothing, or an expression such as `value: 1 << 4`. */
function mayBeId(key: string, text: string): boolean {
  return /\d/.test(text) && !isMeasure(key) && (parseId(text) !== undefined || ID_FIELD.test(key));
}
