import type { Span } from "../layout.js";
import type { Memory } from "../memory.js";

/** `rows` are the policy's paths, and `memory` has those rows as they were in the version before. */
export type Trees = (text: string, path: string, rows?: readonly string[], memory?: Memory) => DataNode[];

/** One command may guess a file's shape, read its rows and list the rest. A slow parser then runs once. */
export function keepingLast(parse: Trees): Trees {
  let last: WeakRef<{ text: string; trees: DataNode[] }> | undefined;
  return (text, path) => {
    const known = last?.deref();
    if (known?.text === text) return known.trees;
    const trees = parse(text, path);
    last = new WeakRef({ text, trees });
    return trees;
  };
}

/** A value in a JSON, YAML or TOML file. */
export class DataNode {
  /** Its key, in a map. */
  key?: string;
  /** Inside any quotes. */
  keySpan?: Span;
  /** The value with its key, dash or header. */
  whole: Span;
  /** A scalar that says "no value", as opposed to one whose text is `null`. */
  isNull = false;

  constructor(
    readonly kind: "map" | "list" | "scalar",
    /** The value, inside any quotes. */
    readonly span: Span,
    /** A scalar as text, with a whole number in decimal. */
    readonly text = "",
    /** The members of a map, with every one of a repeated key, or the items of a list. */
    readonly nodes: DataNode[] = [],
  ) {
    this.whole = span;
  }

  /** `span` includes the quotes, if it has them. */
  static scalar(source: string, span: Span, text: string): DataNode {
    const node = new DataNode("scalar", unquoted(source, span), text);
    node.whole = span;
    return node;
  }

  nullIf(isNull: boolean): this {
    this.isNull = isNull;
    return this;
  }

  /** Makes it a map's member. */
  keyed(source: string, key: string, keySpan: Span): this {
    this.key = key;
    this.keySpan = unquoted(source, keySpan);
    this.whole = { start: keySpan.start, end: Math.max(keySpan.end, this.whole.end) };
    return this;
  }

  /** The members that have this key. */
  get(key: string): readonly DataNode[] {
    return this.nodes.filter((node) => node.key === key);
  }

  /** Its own spans and those within it, each once. */
  spans(all: Span[] = []): Span[] {
    all.push(this.span);
    if (this.whole !== this.span) all.push(this.whole);
    if (this.keySpan) all.push(this.keySpan);
    for (const node of this.nodes) node.spans(all);
    return all;
  }
}

function unquoted(source: string, { start, end }: Span): Span {
  return (source[start] === '"' || source[start] === "'") && end > start + 1
    ? { start: start + 1, end: end - 1 }
    : { start, end };
}

/** One spelling for a value, whatever its layout and the order of its keys. */
export function describeNode(node: DataNode): string {
  if (node.kind === "scalar") return node.text;
  if (node.kind === "list") return `[${node.nodes.map(describeNode).join(", ")}]`;
  const members = node.nodes.map((member) => `${member.key}: ${describeNode(member)}`);
  return `{${members.sort().join(", ")}}`;
}
