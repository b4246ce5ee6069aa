import type { Span } from "../layout.js";

/** A value in a JSON, YAML or TOML file. */
export interface DataNode {
  readonly kind: "map" | "list" | "scalar";
  /** Its key, in a map. */
  readonly key?: string;
  /** A scalar as text, with a whole number in decimal. */
  readonly text: string;
  /** A scalar that says "no value", as opposed to one whose text is `null`. */
  readonly isNull: boolean;
  /** The members of a map, with every one of a repeated key, or the items of a list. */
  children(): readonly DataNode[];
  /** The members that have this key. */
  get(key: string): readonly DataNode[];
  /** The value, inside any quotes. */
  readonly span?: Span;
  /** The value with its key, dash or header. */
  readonly whole?: Span;
  /** Its key, inside any quotes. */
  readonly keySpan?: Span;
}

export type Trees<Result = DataNode[]> = (text: string, path: string) => Result;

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

const NONE: readonly DataNode[] = [];

/** A node from a parser that keeps positions. */
export class LocatedNode implements DataNode {
  key?: string;
  keySpan?: Span;
  whole: Span;
  isNull = false;

  constructor(
    readonly kind: DataNode["kind"],
    readonly span: Span,
    readonly text = "",
    readonly nodes: LocatedNode[] = [],
  ) {
    this.whole = span;
  }

  /** `span` includes the quotes, if it has them. */
  static scalar(source: string, span: Span, text: string): LocatedNode {
    const node = new LocatedNode("scalar", unquoted(source, span), text);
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

  children(): readonly DataNode[] {
    return this.nodes;
  }

  get(key: string): readonly DataNode[] {
    return this.nodes.filter((node) => node.key === key);
  }
}

function unquoted(source: string, { start, end }: Span): Span {
  return /["']/.test(source.charAt(start)) && end > start + 1 ? { start: start + 1, end: end - 1 } : { start, end };
}

/** A view of what `JSON.parse` gave, which wraps only what is visited. */
export class PlainNode implements DataNode {
  // A declared field would be set twice, and a history makes millions of these.
  declare readonly kind: DataNode["kind"];
  declare readonly key?: string;
  declare private readonly value: unknown;

  constructor(value: unknown, key?: string) {
    const isScalar = typeof value !== "object" || value === null;
    this.kind = isScalar ? "scalar" : Array.isArray(value) ? "list" : "map";
    this.key = key;
    this.value = value;
  }

  get text(): string {
    return this.kind === "scalar" ? String(this.value) : "";
  }

  get isNull(): boolean {
    return this.value === null;
  }

  children(): readonly DataNode[] {
    if (Array.isArray(this.value)) return this.value.map((item) => new PlainNode(item));
    if (this.kind === "scalar") return NONE;
    return Object.entries(this.value as object).map(([key, member]) => new PlainNode(member, key));
  }

  get(key: string): readonly DataNode[] {
    const map = this.value as Record<string, unknown>;
    return this.kind === "map" && Object.hasOwn(map, key) ? [new PlainNode(map[key], key)] : NONE;
  }
}

/** One spelling for a value, whatever its layout and the order of its keys. */
export function describeNode(node: DataNode): string {
  if (node.kind === "scalar") return node.text;
  if (node.kind === "list") return `[${node.children().map(describeNode).join(", ")}]`;
  const members = node.children().map((member) => `${member.key}: ${describeNode(member)}`);
  return `{${members.sort().join(", ")}}`;
}
