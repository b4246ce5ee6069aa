import { parse, TomlError } from "smol-toml";
import { syntaxError } from "../../../core/document.js";
import { limitTomlKeys, MAX_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import { type Statement, scanToml, scanValue } from "../../../core/toml-layout.js";
import type { Span } from "../layout.js";
import { parseId } from "../numbers.js";
import { valueCounter } from "./limit.js";
import { DataNode, keepingLast } from "./node.js";

type Token = Span & { text: string };

/** TOML itself forbids a repeated key, so the parser reports one as a fault of syntax. */
export const tomlTree = keepingLast((text, path) => {
  limitTomlKeys(text, path);
  // Each value comes after one of these. A key counts too, as it does in YAML.
  const count = valueCounter(path);
  for (const [token] of text.matchAll(/"[^"\n]*"|'[^'\n]*'|#.*|\[\[?|[=,]/g)) {
    if (!/^["'#]/.test(token)) count(token === "=" ? 2 : 1);
  }
  requireValid(text, path);
  const root = new DataNode("map", { start: 0, end: text.length });
  const builder = new TreeBuilder(text, path);
  for (const statement of scanToml(text)) builder.add(root, statement);
  return [root];
});

function requireValid(text: string, path: string): void {
  try {
    parse(text, { maxDepth: MAX_NESTING, integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    if (error.message.includes("excessively nested")) throw tooDeep(path, error.line, MAX_NESTING);
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const isAtEnd = error.line >= lineAt(text, text.length) || /unfinished/.test(error.message);
    throw syntaxError(path, text, error.line, `invalid TOML: ${cause}`, isAtEnd);
  }
}

/** Takes valid TOML. */
class TreeBuilder {
  /** The tables that headers and dotted keys have made, by their keys. */
  private readonly tablesIn = new Map<DataNode, Map<string | number, DataNode>>();
  /** What is left of the value that is being read, last first. */
  private tokens: Token[] = [];

  constructor(
    private readonly source: string,
    private readonly path: string,
  ) {}

  add(root: DataNode, { kind, path, start, valueStart, end }: Statement): void {
    if (kind === "table") {
      this.table(root, path, { start, end }).keySpan = this.keySpan(path, { start, end });
      return;
    }
    let at = valueStart;
    scanValue(this.source, at, (text) => {
      if (!/^[\s#,]/.test(text)) this.tokens.push({ text, start: at, end: at + text.length });
      at += text.length;
    });
    this.tokens.reverse();
    this.addPair(root, path, { start, end: valueStart }, 0);
  }

  private addPair(map: DataNode, path: Statement["path"], keys: Span, depth: number): void {
    const member = this.value(depth + 1);
    member.keyed(this.source, String(path.at(-1)), this.keySpan(path, keys));
    member.whole = { start: keys.start, end: member.whole.end };
    this.table(map, path.slice(0, -1), member.whole).nodes.push(member);
  }

  private keySpan(path: Statement["path"], { start, end }: Span): Span {
    const key = path.findLast((step) => typeof step === "string") ?? "";
    const at = this.source.slice(start, end).lastIndexOf(key);
    return at === -1 ? { start, end } : { start: start + at, end: start + at + key.length };
  }

  /** Finds or makes the table at a path. It and those around it grow to hold `span`. */
  private table(from: DataNode, path: Statement["path"], span: Span): DataNode {
    return path.reduce((parent, step, n) => {
      const known = this.tablesIn.get(parent) ?? new Map<string | number, DataNode>();
      let node = known.get(step);
      if (!node) {
        node = new DataNode(typeof path[n + 1] === "number" ? "list" : "map", span);
        if (typeof step === "string") node.key = step;
        this.tablesIn.set(parent, known.set(step, node));
        parent.nodes.push(node);
      }
      node.whole = { start: node.whole.start, end: span.end };
      return node;
    }, from);
  }

  private value(depth: number): DataNode {
    const { text, start, end } = this.tokens.pop() as Token;
    if (depth > MAX_NESTING) throw tooDeep(this.path, lineAt(this.source, start), MAX_NESTING);
    if (text !== "[" && text !== "{") return this.scalar(text, { start, end });
    const node = new DataNode(text === "[" ? "list" : "map", { start, end });
    while (!/^[\]}]/.test(this.next().text)) {
      if (text === "[") node.nodes.push(this.value(depth + 1));
      else this.addInlinePair(node, depth);
    }
    node.span.end = (this.tokens.pop() as Token).end;
    return node;
  }

  private addInlinePair(map: DataNode, depth: number): void {
    const { start, text } = this.next();
    const [equals, ...parts] = this.tokens.splice(this.tokens.findLastIndex((token) => token.text === "="));
    const keys = { start, end: (equals as Token).end };
    const isPlain = parts.length === 1 && /^[\w-]+$/.test(text);
    const path = isPlain ? [text] : (scanToml(this.source.slice(start, keys.end))[0] as Statement).path;
    this.addPair(map, path, keys, depth + path.length - 1);
  }

  private scalar(text: string, span: Span): DataNode {
    if (/^["']/.test(text)) {
      const isPlain = !/^("""|''')|\\/.test(text);
      return DataNode.scalar(this.source, span, isPlain ? text.slice(1, -1) : String(parse(`a=${text}`).a));
    }
    // A space may stand between a date and its time.
    if (/^ \d/.test(this.source.slice(span.end, span.end + 2))) span.end = (this.tokens.pop() as Token).end;
    return DataNode.scalar(this.source, span, String(parseId(text) ?? this.source.slice(span.start, span.end)));
  }

  private next(): Token {
    return this.tokens.at(-1) as Token;
  }
}
