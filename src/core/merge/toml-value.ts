import { bothChanged, mapSides, mergeKeyed, type Sides, winner } from "./sides.js";
import { joinList, type List, type ListItem, splitList } from "./toml-list.js";

/** A choice from a named axis, such as `"@type: f32 f64"`. */
const CHOICE = /^("@[\w-]+:) *([^"\\]*)"$/;

type Texts = Sides<string | undefined>;

/** Merges the texts of one TOML value: arrays and choices as lists without repeats, and inline tables key by key. */
export function mergeTomlValue(texts: Texts, name: string): string | undefined {
  const side = winner(texts);
  if (side) return texts[side];
  const { base, ours, theirs } = texts;
  if (ours !== undefined && theirs !== undefined) {
    const all = [ours, theirs, base ?? ours];
    if (all.every((text) => text.startsWith("["))) return mergeLists(texts, "[", name);
    if (all.every((text) => text.startsWith("{"))) return mergeLists(texts, "{", name);
    const axis = CHOICE.exec(ours)?.[1];
    if (axis && all.every((text) => CHOICE.exec(text)?.[1] === axis)) return mergeChoices(texts, axis);
  }
  throw bothChanged(`\`${name}\``);
}

function mergeChoices(texts: Texts, axis: string): string {
  const words = mapSides(texts, (text = "") => {
    const chosen = CHOICE.exec(text)?.[2]?.match(/\S+/g) ?? [];
    return new Map(chosen.map((word) => [word, word]));
  });
  const merged = mergeKeyed(words, (word) => word[winner(word) ?? "ours"]);
  return `${axis} ${merged.join(" ")}"`;
}

function mergeLists(texts: Texts, opener: "[" | "{", name: string): string {
  const lists = mapSides(texts, (text) => splitList(text ?? "[]"));
  const keyed = mapSides(lists, (list) => itemsByKey(list, name));
  const items = mergeKeyed(keyed, (versions) => mergeItem(versions, name));
  const tails = mapSides(lists, ({ tail }) => tail);
  return joinList({ ...lists[winner(tails) ?? "ours"], items }, opener);
}

/** An array's item is known by its value. */
function itemsByKey({ items }: List, name: string): Map<string, ListItem> {
  const byKey = new Map(items.map((item) => [item.name.replace(/[\s"']/g, "") || item.value, item]));
  // A list with repeats, such as a list of types, has its meaning in its positions.
  if (byKey.size !== items.length) throw bothChanged(`\`${name}\``);
  return byKey;
}

function mergeItem(versions: Sides<ListItem | undefined>, name: string): ListItem | undefined {
  const values = mapSides(versions, (item) => item?.value);
  const value = mergeTomlValue(values, name);
  const comments = mapSides(versions, (item) => (item ? item.lead.trim() + item.comment : ""));
  const item = versions[winner(comments) ?? "ours"] ?? versions.ours ?? versions.theirs;
  return item && value !== undefined ? { ...item, value } : undefined;
}
