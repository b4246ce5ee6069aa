// The text of a TOML array or inline table, taken apart and put together with its comments and layout.
import { type Statement, scanValue } from "../toml-layout.js";

/** An element of an array or of an inline table, without its comma. */
export interface ListItem {
  /** The space and the comments before it. */
  lead: string;
  /** `key = ` in a table; empty in an array. */
  name: string;
  value: string;
  /** A comment on the rest of its line. */
  comment: string;
}

export interface List {
  items: ListItem[];
  /** The space and the comments before the closing bracket. */
  tail: string;
  trailingComma: boolean;
}

export function splitList(text: string): List {
  const items: ListItem[] = [];
  /** The item that is being read, until its comma. */
  let open: ListItem | undefined;
  /** The space and the comments since the last part of an item. */
  let gap = "";

  const giveCommentToLastItem = (): void => {
    const last = items.at(-1);
    const comment = /^[ \t]*#[^\r\n]*/.exec(gap)?.[0];
    if (!last || !comment || last.comment) return;
    last.comment = comment;
    gap = gap.slice(comment.length);
  };
  const addToItem = (token: string, isEqualsSign: boolean): void => {
    if (!open) {
      giveCommentToLastItem();
      open = { lead: gap, name: "", value: "", comment: "" };
      items.push(open);
    } else if (open.name && !open.value) open.name += gap;
    else open.value += gap;
    gap = "";
    open.value += token;
    // What looked like a value was the key.
    if (isEqualsSign) Object.assign(open, { name: open.value, value: "" });
  };

  scanValue(text, 0, (token, depth) => {
    if (depth === 0) return;
    if (depth > 1) addToItem(token, false);
    else if (/^[\s#]/.test(token)) gap += token;
    else if (token === ",") open = undefined;
    else addToItem(token, token === "=");
  });
  giveCommentToLastItem();
  return { items, tail: gap, trailingComma: items.length > 0 && !open };
}

/** The items may come from several lists, so this supplies the spaces and line ends that their new places need. */
export function joinList({ items, tail, trailingComma }: List, opener: "[" | "{"): string {
  const texts = items.map(({ lead, name, value, comment }, n) => {
    const next = items[n + 1];
    const comma = next || trailingComma ? "," : "";
    const lacksLineEnd = comment !== "" && !/^\r?\n/.test(next?.lead ?? tail);
    const firstLead = opener === "[" && lead === " " ? "" : lead;
    return (n === 0 ? firstLead : lead || " ") + name + value + comma + comment + (lacksLineEnd ? "\n" : "");
  });
  return opener + texts.join("") + tail + (opener === "[" ? "]" : "}");
}

/** A file's text with more values, each on a line of its own, at the end of the array that a statement gives. */
export function appendToList(text: string, { valueStart, end }: Statement, values: readonly string[]): string {
  const { items, trailingComma } = splitList(text.slice(valueStart, end));
  const comma = items.length > 0 && !trailingComma ? "," : "";
  const newline = /\r?\n/.exec(text)?.[0] ?? "\n";
  const lines = values.map((value) => `${newline}  ${value},`).join("");
  const closer = end - 1;
  return text.slice(0, closer) + comma + lines + newline + text.slice(closer);
}
