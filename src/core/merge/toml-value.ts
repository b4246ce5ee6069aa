import { scanValue } from "../toml-layout.js";
import { bothChanged, mapSides, mergeKeyed, type Sides, winner } from "./sides.js";

/** An element of an array or of an inline table, without its comma. */
interface Item {
  /** The space and the comments before it. */
  lead: string;
  /** `key = ` in a table; empty in an array. */
  name: string;
  value: string;
  /** A comment on the rest of its line. */
  comment: string;
}

/** A choice from a named axis, such as `"@type: f32 f64"`. */
const CHOICE = /^("@[\w-]+:) *([^"\\]*)"$/;

/** Merges the texts of one TOML value: arrays as lists without repeats, and inline tables key by key. */
export function mergeTomlValue(texts: Sides<string | undefined>, name: string): string | undefined {
  const side = winner(texts);
  if (side) return texts[side];
  const { base, ours, theirs } = texts;
  if (ours === undefined || theirs === undefined) throw bothChanged(`\`${name}\``);
  const opener = CHOICE.exec(ours)?.[1] ?? ours[0] ?? "";
  if (![theirs, base ?? ours].every((text) => text.startsWith(opener))) throw bothChanged(`\`${name}\``);
  if (opener === "[" || opener === "{") return mergeItems(texts, opener, name);
  if (![ours, theirs, base ?? ours].every((text) => CHOICE.test(text))) throw bothChanged(`\`${name}\``);
  const words = mapSides(
    texts,
    (text) =>
      new Map(
        CHOICE.exec(text ?? "")?.[2]
          ?.match(/\S+/g)
          ?.map((word) => [word, word]),
      ),
  );
  return `${opener} ${mergeKeyed(words, (word) => word[winner(word) ?? "ours"]).join(" ")}"`;
}

function mergeItems(texts: Sides<string | undefined>, opener: string, name: string): string {
  const lists = mapSides(texts, (text) => split(text ?? "[]", name));
  const items = mergeKeyed(
    mapSides(lists, (list) => list.items),
    (sides): Item | undefined => {
      const value = mergeTomlValue(
        mapSides(sides, (item) => item?.value),
        name,
      );
      const notes = mapSides(sides, (item) => `${item?.lead.trim() ?? ""}${item?.comment ?? ""}`);
      const item = sides[winner(notes) ?? "ours"] ?? sides.ours ?? sides.theirs;
      return item && value !== undefined ? { ...item, value } : undefined;
    },
  );
  const { tail, trailingComma } = lists[winner(mapSides(lists, (list) => list.tail)) ?? "ours"];
  const body = items.map(({ lead, name, value, comment }, n) => {
    const last = n === items.length - 1;
    const next = last ? tail : (items[n + 1]?.lead ?? "");
    const space = n === 0 && opener === "[" && lead === " " ? "" : lead || (n > 0 ? " " : "");
    return `${space}${name}${value}${last && !trailingComma ? "" : ","}${comment}${comment && !/^\r?\n/.test(next) ? "\n" : ""}`;
  });
  return `${opener}${body.join("")}${tail}${opener === "[" ? "]" : "}"}`;
}

function split(text: string, name: string): { items: Map<string, Item>; tail: string; trailingComma: boolean } {
  const list: Item[] = [];
  let open: Item | undefined;
  let gap = "";
  const takeComment = (): void => {
    const last = list.at(-1);
    const comment = /^[ \t]*#[^\r\n]*/.exec(gap)?.[0];
    if (!last || !comment || last.comment) return;
    last.comment = comment;
    gap = gap.slice(comment.length);
  };
  scanValue(text, 0, (token, depth) => {
    if (depth === 0) return;
    if (depth === 1 && /^[\s#]/.test(token)) gap += token;
    else if (depth === 1 && token === ",") open = undefined;
    else {
      if (!open) {
        takeComment();
        open = { lead: gap, name: "", value: "", comment: "" };
        list.push(open);
      } else if (open.name && !open.value) open.name += gap;
      else open.value += gap;
      gap = "";
      if (depth === 1 && token === "=") Object.assign(open, { name: `${open.value}=`, value: "" });
      else open.value += token;
    }
  });
  takeComment();
  const items = new Map(list.map((item) => [item.name.replace(/[\s"']/g, "") || item.value, item]));
  // A list with repeats, such as a list of types, has its meaning in its positions.
  if (items.size !== list.length) throw bothChanged(`\`${name}\``);
  return { items, tail: gap, trailingComma: list.length > 0 && !open };
}
