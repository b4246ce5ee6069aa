import type { AST } from "toml-eslint-parser";
import { syntaxError } from "../../../../../core/document.js";
import { loadTomlParser } from "../../../../../core/libraries.js";
import { limitTomlKeys, MAX_NESTING, tooDeep } from "../../../../../core/structure-limits.js";
import type { Span } from "../layout.js";
import { type DataNode, LocatedNode } from "./node.js";

/** TOML itself forbids a repeated key, so the parser reports one as a fault of syntax. */
export function tomlTree(text: string, path: string): DataNode[] {
  limitTomlKeys(text, path);
  const root = new LocatedNode("map", { start: 0, end: text.length });
  const builder = new TreeBuilder(text, path);
  for (const statement of parse(text, path).body[0].body) {
    if (statement.type === "TOMLTable") builder.addTable(root, statement);
    else builder.addPair(root, statement, 0);
  }
  return [root];
}

function parse(text: string, path: string): AST.TOMLProgram {
  const { parseTOML, ParseError } = loadTomlParser();
  try {
    return parseTOML(text);
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep(path, 1, MAX_NESTING);
    if (!(error instanceof ParseError)) throw error;
    const isAtEnd = error.index >= text.trimEnd().length;
    throw syntaxError(path, text, error.lineNumber, `invalid TOML: ${error.message}`, isAtEnd);
  }
}

class TreeBuilder {
  private readonly childrenByKey = new Map<LocatedNode, Map<string | number, LocatedNode>>();

  constructor(
    private readonly source: string,
    private readonly path: string,
  ) {}

  addTable(root: LocatedNode, table: AST.TOMLTable): void {
    const steps = table.resolvedKey;
    const span = spanOf(table);
    let node = root;
    for (const [index, step] of steps.entries()) {
      node = this.child(node, step, typeof steps[index + 1] === "number" ? "list" : "map", span);
    }
    node.keySpan = spanOf(table.key.keys.at(-1) as AST.TOMLBare);
    for (const pair of table.body) this.addPair(node, pair, 0);
  }

  addPair(map: LocatedNode, pair: AST.TOMLKeyValue, depth: number): void {
    const names = pair.key.keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));
    const last = names.pop() as string;
    const parent = names.reduce((node, name) => this.child(node, name, "map", spanOf(pair)), map);
    const member = this.value(pair.value, depth + 1);
    member.keyed(this.source, last, spanOf(pair.key.keys.at(-1) as AST.TOMLBare));
    member.whole = spanOf(pair);
    parent.nodes.push(member);
  }

  /** Finds or makes a table that a header or a dotted key names. It grows to hold `span`. */
  private child(parent: LocatedNode, step: string | number, kind: DataNode["kind"], span: Span): LocatedNode {
    const known = this.childrenByKey.get(parent) ?? new Map<string | number, LocatedNode>();
    this.childrenByKey.set(parent, known);
    let node = known.get(step);
    if (!node) {
      node = new LocatedNode(kind, span);
      if (typeof step === "string") node.key = step;
      known.set(step, node);
      parent.nodes.push(node);
    }
    node.whole = { start: node.whole.start, end: span.end };
    return node;
  }

  private value(node: AST.TOMLContentNode, depth: number): LocatedNode {
    if (depth > MAX_NESTING) throw tooDeep(this.path, node.loc.start.line, MAX_NESTING);
    const span = spanOf(node);
    if (node.type === "TOMLArray") {
      const items = node.elements.map((element) => this.value(element, depth + 1));
      return new LocatedNode("list", span, "", items);
    }
    if (node.type === "TOMLInlineTable") {
      const map = new LocatedNode("map", span);
      for (const pair of node.body) this.addPair(map, pair, depth);
      return map;
    }
    if ("bigint" in node) return LocatedNode.scalar(this.source, span, String(node.bigint));
    const text = node.kind === "string" ? node.value : this.source.slice(span.start, span.end);
    return LocatedNode.scalar(this.source, span, text);
  }
}

function spanOf({ range: [start, end] }: AST.TOMLNode): Span {
  return { start, end };
}
