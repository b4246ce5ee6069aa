// Lezer's grammar takes ten times as long over vk.xml, of which a gate may read hundreds of versions.
import { syntaxError } from "../../../core/document.js";
import { MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import { valueCounter } from "../data/limit.js";
import type { Span } from "../layout.js";
import { snippet } from "../reading.js";

/** An attribute, or a child that holds only text. The span lies inside any quotes and spaces. */
export interface Value extends Span {
  key: string;
  text: string;
}

export interface Element extends Span {
  tag: string;
  parent?: Element;
  values: Value[];
}

const NAME = String.raw`[^\s<>/="'!?&]+`;
const TAG = new RegExp(NAME, "y");
const ATTRIBUTE = new RegExp(String.raw`\s+(${NAME})\s*=\s*(?:"([^"<]*)"|'([^'<]*)')`, "y");
const TAG_END = /\s*\/?>/y;
/** A comment, CDATA, an instruction, or a declaration. A DOCTYPE ends at its `[`, and what it holds is read in turn. */
const OTHER =
  /<!--[\s\S]*?-->|<!\[CDATA\[[\s\S]*?\]\]>|<\?[\s\S]*?\?>|<![A-Z](?:[^"'<>[]|"[^"]*"|'[^']*'){0,9999}[>[]/y;
/** A longer entity is no name or ID, and could fill the memory. */
const ENTITY = /^<!ENTITY\s+(\S+)\s+(["'])([^<&]{0,100})\2\s*>$/;
const ESCAPE = /<!--[\s\S]*?-->|<\?[\s\S]*?\?>|<!\[CDATA\[([\s\S]*?)\]\]>|&(#x?)?([\w.:-]+);/g;

export function valueIn({ values }: Element, key: string): Value | undefined {
  return values.find((value) => value.key === key);
}

/** The elements in the order in which they start, without those that are only a value of their parent. */
export function elementsOf(text: string, path: string): Element[] {
  const elements: Element[] = [];
  const open: { element: Element; contentStart: number }[] = [];
  const entities = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }));
  const count = valueCounter(path);
  let at = 0;
  /** The last to start. If it is also the next to end, it holds only text. */
  let latest: Element | undefined;

  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const skip = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    const isThere = pattern.test(text);
    if (isThere) at = pattern.lastIndex;
    return isThere;
  };
  const refuse = (message: string, where = at, isCut = !text.includes(">", at)): never => {
    throw syntaxError(path, text, lineAt(text, where), `invalid XML: ${message}`, isCut);
  };
  const valueAt = (key: string, raw: string, end: number): Value => {
    const own = raw.trim();
    const start = end - raw.trimStart().length;
    return { key, text: /[&<\n\t]/.test(own) ? decoded(own, entities) : own, start, end: start + own.length };
  };

  const startElement = (start: number): void => {
    const tag = skip(TAG) ? text.slice(start + 1, at) : refuse("this `<` starts no tag");
    const element: Element = { tag, parent: open.at(-1)?.element, values: [], start, end: start };
    for (let found = take(ATTRIBUTE); found; found = take(ATTRIBUTE)) {
      count();
      element.values.push(valueAt(found[1] as string, found[2] ?? (found[3] as string), at - 1));
    }
    if (!skip(TAG_END)) refuse(`the tag <${snippet(tag)}> needs a \`>\`, or an attribute with its value in quotes`);
    if (open.length >= MAX_NESTING) throw tooDeep(path, lineAt(text, start), MAX_NESTING);
    count();
    elements.push(element);
    latest = element;
    element.end = at;
    if (text[at - 2] !== "/") open.push({ element, contentStart: at });
  };
  const endElement = (start: number): void => {
    const { element, contentStart } = open.pop() ?? refuse("this tag closes nothing");
    const { tag, parent, values } = element;
    at += 1 + tag.length;
    if (!text.startsWith(tag, start + 2) || !skip(TAG_END)) refuse(`expected </${snippet(tag)}>`);
    element.end = at;
    if (element !== latest) return;
    parent?.values.push(valueAt(tag, text.slice(contentStart, start), start));
    if (values.length === 0) elements.pop();
  };

  for (let start = text.indexOf("<"); start !== -1; start = text.indexOf("<", at)) {
    at = start + 1;
    if (text[at] === "/") endElement(start);
    else if (text[at] !== "!" && text[at] !== "?") startElement(start);
    else {
      at = start;
      const other = take(OTHER)?.[0] ?? refuse("this comment or declaration does not end", at, true);
      const [, name, , value = ""] = ENTITY.exec(other) ?? [];
      if (name && !entities.has(name)) entities.set(name, value);
    }
  }
  const unclosed = open.at(-1)?.element;
  if (unclosed) refuse(`<${snippet(unclosed.tag)}> is never closed`, unclosed.start, true);
  return elements;
}

/** An entity that the file does not define stays as it is written. */
function decoded(raw: string, entities: ReadonlyMap<string, string>): string {
  const replace = (all: string, cdata?: string, numeric?: string, name?: string): string => {
    if (name === undefined) return cdata ?? "";
    if (!numeric) return entities.get(name) ?? all;
    const code = Number(numeric === "#x" ? `0x${name}` : name);
    return Number.isInteger(code) && code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : all;
  };
  return raw.replace(ESCAPE, replace).replace(/\s+/g, " ").trim();
}
