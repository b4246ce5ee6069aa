import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import { bothChanged, Disagreement, mapSides, mergeKeyed, type Sides, winner } from "./sides.js";

/** A member of an object or an element of a list, in the text that holds it. */
interface Item {
  text: string;
  /** Where it starts, with the space before it. */
  start: number;
  value: Node;
}

/** What tells a record from the others in its list; nothing if it is no record. */
type NameOf = (record: unknown) => string | undefined;

/**
 * Merges JSON objects member by member, and their lists of records record by record. Each record is taken whole from
 * one side, as that side laid it out. Throws `Disagreement`. Each text must be valid, or empty where a side lacks it.
 */
export function mergeJsonRecords(texts: Sides<string>, nameOf: NameOf): string {
  const roots = mapSides(texts, (text) => {
    const value = parseTree(text.replace(/^\uFEFF/, " "));
    return value && { text, start: 0, value };
  });
  const members = mapSides(roots, (root) =>
    root?.value.type === "object" ? childrenOf(root, (node) => node.children?.[0]?.value) : new Map<string, Item>(),
  );
  if (roots.ours?.value.type !== "object" || roots.theirs?.value.type !== "object") throw bothChanged("this file");
  const merged = mergeKeyed(members, (items, key) => mergeMember(items, key, nameOf));
  return refilled(roots.ours, merged) + texts.ours.slice(endOf(roots.ours.value));
}

function mergeMember(items: Sides<Item | undefined>, key: string, nameOf: NameOf): string | undefined {
  const { ours, theirs } = items;
  const areLists = ours?.value.type === "array" && theirs?.value.type === "array";
  if (!areLists || winner(mapSides(items, textOf))) return takeWhole(items, `\`${key}\``);
  const records = mapSides(items, (list) =>
    list ? childrenOf(list, (node) => nameOf(getNodeValue(node))) : new Map<string, Item>(),
  );
  const merged = mergeKeyed(records, (versions, name) => takeWhole(versions, `${name} in \`${key}\``));
  return refilled(ours.value.children?.length ? ours : theirs, merged);
}

/** A side that only laid the item out anew gives way to one that changed it. */
function takeWhole(items: Sides<Item | undefined>, name: string): string | undefined {
  const values = mapSides(items, (item) => item && getNodeValue(item.value));
  const side = winner(mapSides(items, textOf)) ?? winner(values, isDeepStrictEqual);
  if (!side) throw bothChanged(name);
  return textOf(items[side]);
}

function childrenOf({ text, value }: Item, keyOf: (child: Node) => string | undefined): Map<string, Item> {
  const children = new Map<string, Item>();
  let start = value.offset + 1;
  for (const child of value.children ?? []) {
    const key = keyOf(child);
    if (key === undefined || children.has(key)) throw new Disagreement("a list has records with no name of their own");
    children.set(key, { text, start, value: child.type === "property" ? (child.children?.[1] ?? child) : child });
    start = text.indexOf(",", endOf(child)) + 1;
  }
  return children;
}

/** An object or a list with other children, and the same space before its closing bracket. */
function refilled({ text, start, value }: Item, children: readonly string[]): string {
  const last = value.children?.at(-1);
  const closing = text.slice(last ? endOf(last) : value.offset + 1, endOf(value));
  return text.slice(start, value.offset + 1) + children.join(",") + closing;
}

function textOf(item: Item | undefined): string | undefined {
  return item?.text.slice(item.start, endOf(item.value));
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
