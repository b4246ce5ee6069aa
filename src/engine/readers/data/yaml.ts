import type { Alias, CST, Pair, ParsedNode, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { MAX_JSON_VALUES, syntaxError } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { loadYaml } from "../../../core/libraries.js";
import { MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import type { Span } from "../layout.js";
import { valueCounter } from "./limit.js";
import { DataNode, describeNode, keepingLast } from "./node.js";

/** YAML also counts `Null` and `NULL`, but in a table of IDs those are likelier to be names. */
const NULLS = new Set(["", "~", "null"]);

/** One tree for each document. Every scalar stays text, so that no ID is rounded and no name becomes a boolean. */
export const yamlTrees = keepingLast((text, path) => {
  const options = { schema: "failsafe", uniqueKeys: false, keepSourceTokens: true, prettyErrors: false };
  limitValues(text, path);
  const locator = new Locator(text, path);
  return loadYaml()
    .parseAllDocuments(text, options)
    .flatMap(({ errors: [error], contents }) => {
      if (!error) return contents ? locator.locate(contents, 0) : [];
      const line = lineAt(text, error.pos[0]);
      if (error.code === "RESOURCE_EXHAUSTION") throw tooDeep(path, line, MAX_NESTING);
      throw syntaxError(path, text, line, `invalid YAML: ${error.message}`, false);
    });
});

/** The parser takes a kilobyte for each value, so those of a large file are counted first. */
function limitValues(text: string, path: string): void {
  if (text.length <= MAX_JSON_VALUES) return;
  const { CST, Lexer } = loadYaml();
  const count = valueCounter(path);
  for (const token of new Lexer().lex(text)) if (token === CST.SCALAR || /^["'[{*]|^-$/.test(token)) count();
}

/** What an anchor stands for, with how many values and levels that has. It is empty until its node ends. */
type Anchor = { node?: DataNode; values: number; levels: number };

class Locator {
  private readonly anchors = new Map<string, Anchor>();
  private readonly count: ReturnType<typeof valueCounter>;
  /** The greatest depth within the node that is being read. */
  private deepest = 0;

  constructor(
    private readonly source: string,
    private readonly path: string,
  ) {
    this.count = valueCounter(path);
  }

  locate(node: ParsedNode, depth: number): DataNode {
    const { isAlias, isMap, isSeq } = loadYaml();
    if (isAlias(node)) return this.alias(node, depth);
    const anchor: Anchor = { values: 0, levels: 0 };
    if (node.anchor) this.anchors.set(node.anchor, anchor);
    const [valuesBefore, deepestBefore] = [this.count() - 1, this.deepest];
    this.deepest = 0;
    this.reach(node, depth);
    if (isMap(node)) anchor.node = this.collection("map", node, this.members(node, depth + 1));
    else if (isSeq(node)) anchor.node = this.collection("list", node, this.items(node, depth + 1));
    else anchor.node = this.scalar(node);
    anchor.values = this.count(0) - valuesBefore;
    anchor.levels = this.deepest - depth;
    this.reach(node, deepestBefore);
    return anchor.node;
  }

  private alias(alias: Alias.Parsed, depth: number): DataNode {
    const anchor = this.anchors.get(alias.source);
    if (!anchor?.node) throw this.invalid(alias, `the alias *${alias.source} names no anchor before it`);
    this.count(anchor.values);
    this.reach(alias, depth + anchor.levels);
    const { kind, text, nodes, isNull } = anchor.node;
    return new DataNode(kind, spanOf(alias), text, nodes).nullIf(isNull);
  }

  private reach(node: ParsedNode, depth: number): void {
    if (depth > MAX_NESTING) throw tooDeep(this.path, lineAt(this.source, node.range[0]), MAX_NESTING);
    this.deepest = Math.max(this.deepest, depth);
  }

  private scalar(node: Scalar.Parsed): DataNode {
    const text = String(node.value ?? "");
    const isNull = node.type === "PLAIN" && NULLS.has(text);
    return DataNode.scalar(this.source, this.trimmed(spanOf(node)), text).nullIf(isNull);
  }

  /** The parser's range of a block runs on over the comments and blank lines after it. */
  private collection(kind: DataNode["kind"], node: YAMLMap.Parsed | YAMLSeq.Parsed, nodes: DataNode[]): DataNode {
    const { start, end } = spanOf(node);
    const lastEnd = nodes.reduce((last, { whole }) => Math.max(last, whole.end), start);
    return new DataNode(kind, { start, end: node.flow ? end : lastEnd }, "", nodes);
  }

  private members(map: YAMLMap.Parsed, depth: number): DataNode[] {
    const members = map.items.map((pair) => this.member(pair, depth));
    // In a table of operators, `"<<": 3` is a row.
    const isMerge = ({ key, kind }: DataNode, n: number): boolean =>
      key === "<<" && kind !== "scalar" && (map.items[n]?.key as Scalar | undefined)?.type === "PLAIN";
    const own = members.filter((member, n) => !isMerge(member, n));
    if (own.length === members.length) return own;
    const keys = new Set(own.map(({ key }) => key));
    const merged = members
      .filter(isMerge)
      .flatMap((member) => (member.kind === "list" ? member.nodes : member))
      .flatMap(({ nodes }) => nodes);
    return [...own, ...merged.filter(({ key }) => !keys.has(key) && keys.add(key))];
  }

  private member({ key, value }: Pair<ParsedNode, ParsedNode | null>, depth: number): DataNode {
    const name = this.locate(key, depth);
    const end = name.whole.end;
    const node = value ? this.locate(value, depth) : new DataNode("scalar", { start: end, end }).nullIf(true);
    return node.keyed(this.source, describeNode(name), name.whole);
  }

  private items(list: YAMLSeq.Parsed, depth: number): DataNode[] {
    const tokens = list.flow ? [] : (list.srcToken as CST.BlockSequence).items;
    const dashes = tokens.flatMap(({ start }) => start.filter(({ type }) => type === "seq-item-ind"));
    return list.items.map((item, index) => {
      const node = this.locate(item, depth);
      node.whole = { start: dashes[index]?.offset ?? node.whole.start, end: node.whole.end };
      return node;
    });
  }

  private trimmed({ start, end }: Span): Span {
    return { start, end: start + this.source.slice(start, end).trimEnd().length };
  }

  private invalid(node: ParsedNode, message: string): InvalidInput {
    const line = lineAt(this.source, node.range[0]);
    return new InvalidInput({ path: this.path, line, message, help: "check the file's anchors and aliases" });
  }
}

function spanOf({ range }: ParsedNode): Span {
  return { start: range[0], end: range[1] };
}
