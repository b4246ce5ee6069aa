// Lezer's grammar takes ten times as long over vk.xml, of which a gate may read hundreds of versions.
import { syntaxError } from "../../../core/document.js";
import { sha256 } from "../../../core/hash.js";
import { byCopiedText, detached } from "../../../core/memo.js";
import { MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import { valueCounter } from "../data/limit.js";
import type { Span } from "../layout.js";
import type { Memory } from "../memory.js";
import { parseId } from "../numbers.js";
import { snippet } from "../reading.js";

/** An attribute, or a child that holds only text. The span lies inside any quotes and spaces. */
export interface Value extends Span {
  key: string;
  text: string;
  isNumber: boolean;
}

export interface Element extends Span {
  tag: string;
  parent?: Element;
  /** The root's is 0. */
  depth: number;
  values: Value[];
}

/** The elements of this depth, such as a registry's types and extensions, are pieces for the memory. */
export const PIECE_DEPTH = 2;

/** What a piece adds to the file's elements, and to its parent's values. */
interface Added {
  root: Element;
  elements: Element[];
  value?: Value;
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
  for (let at = 0; at < values.length; at++) if (values[at]?.key === key) return values[at];
  return undefined;
}

/** The elements in the order in which they start, without those that are only a value of their parent. */
export function elementsOf(text: string, path: string, memory: Memory): Element[] {
  memory.startVersion(text);
  return new XmlWalk(text, path, memory).all();
}

class XmlWalk {
  private readonly elements: Element[] = [];
  /** `index` is its place among the elements. */
  private readonly open: { element: Element; index: number; contentStart: number; entities: string }[] = [];
  private readonly entities = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }));
  /** The declarations of the file's own entities so far. */
  private declared = "";
  private readonly count: ReturnType<typeof valueCounter>;
  private at = 0;
  /** The last to start. If it is also the next to end, it holds only text. */
  private latest: Element | undefined;

  constructor(
    private readonly text: string,
    private readonly path: string,
    private readonly memory: Memory,
  ) {
    this.count = valueCounter(path);
  }

  all(): Element[] {
    const { text } = this;
    for (let start = text.indexOf("<"); start !== -1; start = text.indexOf("<", this.at)) {
      this.at = start + 1;
      if (text[this.at] === "/") this.endTag(start);
      else if (text[this.at] === "!" || text[this.at] === "?") this.passOther(start);
      else if (!this.takeKnown(start)) this.startTag(start);
    }
    const unclosed = this.open.at(-1)?.element;
    if (unclosed) this.refuse(`<${snippet(unclosed.tag)}> is never closed`, unclosed.start, true);
    return this.elements;
  }

  private takeKnown(start: number): boolean {
    const known = this.open.length === PIECE_DEPTH && this.memory.take<Added>(start, this.declared);
    if (!known) return false;
    const { root, elements, value } = known.value;
    root.parent = this.open.at(-1)?.element;
    if (value) root.parent?.values.push(value);
    for (let n = 0; n < elements.length; n++) this.elements.push(elements[n] as Element);
    this.count(known.spans.length);
    this.at = known.end;
    this.latest = root;
    return true;
  }

  private startTag(start: number): void {
    const { text, open } = this;
    if (!this.skip(TAG)) this.refuse("this `<` starts no tag");
    const tag = shared(text.slice(start + 1, this.at));
    const element: Element = { tag, parent: open.at(-1)?.element, depth: open.length, values: [], start, end: start };
    for (let found = this.take(ATTRIBUTE); found; found = this.take(ATTRIBUTE))
      element.values.push(this.valueAt(shared(found[1] as string), found[2] ?? (found[3] as string), this.at - 1));
    if (!this.skip(TAG_END))
      this.refuse(`the tag <${snippet(tag)}> needs a \`>\`, or an attribute with its value in quotes`);
    if (open.length >= MAX_NESTING) throw tooDeep(this.path, lineAt(text, start), MAX_NESTING);
    this.count(1 + element.values.length);
    this.latest = element;
    open.push({ element, index: this.elements.push(element) - 1, contentStart: this.at, entities: this.declared });
    if (text[this.at - 2] === "/") this.close();
  }

  private endTag(start: number): void {
    const { element, contentStart } = this.open.at(-1) ?? this.refuse("this tag closes nothing");
    const { tag } = element;
    this.at += 1 + tag.length;
    if (!this.text.startsWith(tag, start + 2) || !this.skip(TAG_END)) this.refuse(`expected </${snippet(tag)}>`);
    this.close(element === this.latest ? this.valueAt(tag, this.text.slice(contentStart, start), start) : undefined);
  }

  /** `value` is given for an element that holds only text. */
  private close(value?: Value): void {
    const { element: root, index, entities } = this.open.pop() as XmlWalk["open"][number];
    root.end = this.at;
    if (value) root.parent?.values.push(value);
    if (value && root.values.length === 0) this.elements.pop();
    if (root.depth !== PIECE_DEPTH || entities !== this.declared) return;
    const elements = this.elements.slice(index);
    const spans: Span[] = value ? [value] : [];
    for (const element of elements) {
      spans.push(element);
      for (const own of element.values) spans.push(own);
    }
    this.memory.keep({ start: root.start, end: root.end, context: entities, value: { root, elements, value }, spans });
  }

  private passOther(start: number): void {
    this.at = start;
    const other = this.take(OTHER)?.[0] ?? this.refuse("this comment or declaration does not end", start, true);
    const [, name, , value = ""] = ENTITY.exec(other) ?? [];
    if (!name || this.entities.has(name)) return;
    this.entities.set(name, value);
    this.declared = sha256(this.declared + other);
  }

  private valueAt(key: string, raw: string, end: number): Value {
    const own = raw.trim();
    const start = end - raw.trimStart().length;
    const text = detached(/[&<\n\t]/.test(own) ? decoded(own, this.entities) : own);
    return { key, text, isNumber: isNumber(text), start, end: start + own.length };
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    const isThere = pattern.test(this.text);
    if (isThere) this.at = pattern.lastIndex;
    return isThere;
  }

  private refuse(message: string, where = this.at, isCut = !this.text.includes(">", this.at)): never {
    throw syntaxError(this.path, this.text, lineAt(this.text, where), `invalid XML: ${message}`, isCut);
  }
}

/** One string for each tag and each key, since a file has few of them and compares them often. */
const shared = byCopiedText((name) => name);

function isNumber(text: string): boolean {
  return text.charAt(0) <= "9" && /^[-+(]?\d/.test(text) && (parseId(text) !== undefined || text.includes("<<"));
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
