// What the title of a column, an attribute or a child element says of its values.
import { byText } from "../../core/memo.js";
import { wordsOf } from "./roles.js";

/** The likeliest first. Each is tried on a title's words, so `Op Code (hex)` and `op_code` are both `op code`. */
const IDS = [
  /^(id|op ?code)$/,
  /^(value|val|code|number|num|nr|no|tag|ordinal|op|decimal|encoding|bitpos|bit)$/,
  / (id|opcode|code|number|num|nr|no|value)$/,
  /^(index|hex|type|offset|address|addr|address offset|port)$/,
];
/** A field of this name holds an ID, whatever its values look like. */
export const ID_FIELD = /^(id|op_?code|value|code|number|tag|ordinal)$/i;
const NAMES = [
  /^name$/,
  /^(opname|mnemonic|symbol|identifier|keyword|key|constant|enumerator)$/,
  /name$/,
  /^(id|op|op ?code|operation|instruction|function|command|code)$/,
];
/** These name a row only where nothing else does, as in IANA's `Value,Description,Reference`. */
const DESCRIPTIONS = /^(label|description|meaning|title)$/;
const MEASURES =
  /\b(\w*size|len|length|count|bits|\w*width|align\w*|version|revision|since|default|reset|min|max|year|priority|weight)\b/;

const plain = byText((title) => wordsOf(title.replace(/\([^()]*\)/g, "")).join(" "));

function ranked(titles: readonly string[], ranks: readonly RegExp[]): string[][] {
  return ranks.map((rank) => titles.filter((title) => rank.test(plain(title)))).filter((found) => found.length > 0);
}

/** The titles that speak of an ID, in groups that are equally likely, the likeliest first. */
export function idTitles(titles: readonly string[]): string[][] {
  return ranked(titles, IDS);
}

export function nameTitles(titles: readonly string[]): string[][] {
  return ranked(titles, [...NAMES, DESCRIPTIONS]);
}

/** Whether its numbers measure something, and so are no IDs. */
export function isMeasure(title: string): boolean {
  return MEASURES.test(plain(title));
}

/** IANA's words for numbers that nothing has yet. `Reserved3` is a placeholder, and `Reserved Space` a name. */
export function isSpare(name: string): boolean {
  return /^\(?(unassigned|unallocated|unused|reserved|(private|experimental) use)\)?($|[:;,]| (for|to|by) | [(-])/i.test(
    name,
  );
}
