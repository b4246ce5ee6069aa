import { createScanner, type JSONScanner, type ParseError, parse } from "jsonc-parser";
import { describeJsonError, MAX_JSON_VALUES, syntaxError } from "../../../core/document.js";
import { detached } from "../../../core/memo.js";
import { limitJson, MAX_JSON_NESTING, tooDeep } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import { Memory } from "../memory.js";
import { valueCounter } from "./limit.js";
import { DataNode } from "./node.js";
import { type Step, stepsOf } from "./path.js";

const BLANKS = /(?:[ \t\r\n]+|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/){0,999}/y;
const SCALAR_START = /["\d-]/;

/** What is left of each path to rows that leads through a value. A row is where one has run out. */
type Paths = readonly (readonly Step[])[];

/**
 * Comments and a comma after the last member are allowed, as many projects' own readers allow them. Each row at the
 * paths `rows` is a piece for `memory`.
 */
export function jsonTree(text: string, path: string, rows: readonly string[] = [], memory = new Memory()): DataNode[] {
  memory.startVersion(text);
  return new JsonWalk(text, path, memory).documents(rows.map(stepsOf));
}

/** The library's own tree cannot pass over a row. Its scanner reads the scalars, and its parser tells of any fault. */
class JsonWalk {
  private readonly scanner: JSONScanner;
  private readonly count: ReturnType<typeof valueCounter>;
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly path: string,
    private readonly memory: Memory,
  ) {
    this.scanner = createScanner(text);
    this.count = valueCounter(path);
  }

  documents(paths: Paths): DataNode[] {
    const documents = this.peek() ? [this.value(paths, 0)] : [];
    return this.peek() ? this.refuse() : documents;
  }

  private value(paths: Paths, depth: number): DataNode {
    this.count();
    const opener = this.peek();
    if (opener !== "{" && opener !== "[") return this.scalar();
    if (depth >= MAX_JSON_NESTING) throw tooDeep(this.path, lineAt(this.text, this.at), MAX_JSON_NESTING);
    const kind = opener === "{" ? "map" : "list";
    const closer = opener === "{" ? "}" : "]";
    const node = new DataNode(kind, { start: this.at++, end: 0 });
    const holdsRows = paths.some((steps) => steps.length === 1);
    while (!this.take(closer)) {
      node.nodes.push(holdsRows ? this.row(kind, depth + 1) : this.child(kind, paths, depth + 1));
      if (!this.take(",") && this.peek() !== closer) this.refuse();
    }
    node.span.end = this.at;
    return node;
  }

  private row(within: DataNode["kind"], depth: number): DataNode {
    const start = this.at;
    const context = within + depth;
    const known = this.memory.take<{ node: DataNode; values: number }>(start, context);
    if (known) {
      this.at = known.end;
      this.count(known.value.values);
      return known.value.node;
    }
    const before = this.count(0);
    const node = this.child(within, [], depth);
    const value = { node, values: this.count(0) - before };
    return this.memory.keep({ start, end: this.at, context, value, spans: node.spans() }).value.node;
  }

  private child(within: DataNode["kind"], paths: Paths, depth: number): DataNode {
    const name = within === "map" ? (this.peek() === '"' ? this.scalar() : this.refuse()) : undefined;
    if (name && !this.take(":")) this.refuse();
    const leadHere = paths.filter(([step]) => step && (step.kind !== "key" || step.key === name?.text));
    const node = this.value(
      leadHere.map((steps) => steps.slice(1)),
      depth,
    );
    return name ? node.keyed(this.text, name.text, name.whole) : node;
  }

  private scalar(): DataNode {
    const { scanner, text, at: start } = this;
    scanner.setPosition(start);
    scanner.scan();
    this.at = scanner.getPosition();
    const written = scanner.getTokenValue();
    const isString = text[start] === '"';
    const isNumber = !isString && SCALAR_START.test(text.charAt(start)) && written !== "-";
    if (scanner.getTokenError() || !(isString || isNumber || /^(true|false|null)$/.test(written))) this.refuse();
    const isExact = isNumber && Math.abs(Number(written)) <= Number.MAX_SAFE_INTEGER;
    const node = DataNode.scalar(text, { start, end: this.at }, isExact ? String(Number(written)) : detached(written));
    return node.nullIf(!isString && written === "null");
  }

  /** The next character that is no blank and in no comment; empty at the end. */
  private peek(): string {
    for (let start = -1; start !== this.at && this.text.charAt(this.at) <= "/"; this.at = BLANKS.lastIndex) {
      start = BLANKS.lastIndex = this.at;
      BLANKS.test(this.text);
    }
    return this.text.charAt(this.at);
  }

  private take(mark: string): boolean {
    if (this.peek() !== mark) return false;
    this.at++;
    return true;
  }

  private refuse(): never {
    const { text, path } = this;
    limitJson(text, path, MAX_JSON_VALUES);
    const errors: ParseError[] = [];
    parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const { offset, length, error } = errors[0] as ParseError;
    const isAtEnd = offset + length >= text.trimEnd().length;
    throw syntaxError(path, text, lineAt(text, offset), describeJsonError(error), isAtEnd);
  }
}
