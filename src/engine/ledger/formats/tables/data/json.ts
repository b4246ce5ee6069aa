import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { MAX_JSON_VALUES, syntaxError } from "../../../../../core/document.js";
import { limitJson } from "../../../../../core/structure-limits.js";
import { lineAt } from "../../../../../core/text.js";
import type { Span } from "../layout.js";
import { type DataNode, LocatedNode, PlainNode } from "./node.js";

/** `undefined` where `JSON.parse` fails or loses something: a repeated key, a number's digits, or the keys' order. */
export function quickJsonTree(text: string, path: string): DataNode[] | undefined {
  const { keys } = limitJson(text, path, MAX_JSON_VALUES);
  try {
    const value: unknown = JSON.parse(text);
    return countKeys(value) === keys ? [new PlainNode(value)] : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** NaN if a number may have been rounded, or a key is a number, which JavaScript moves to the front. */
function countKeys(value: unknown): number {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? Number.NaN : 0;
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) {
    for (const item of value) count += countKeys(item);
    return count;
  }
  for (const key in value) {
    if (count === 0 && key < ":" && /^\d+$/.test(key)) return Number.NaN;
    count += 1 + countKeys((value as Record<string, unknown>)[key]);
  }
  return count;
}

/** Comments and a comma after the last member are allowed, as many projects' own readers allow them. */
export function jsonTree(text: string, path: string): DataNode[] {
  limitJson(text, path, MAX_JSON_VALUES);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return tree ? [locate(tree, text)] : [];
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  const isAtEnd = first.offset + first.length >= text.trimEnd().length;
  throw syntaxError(path, text, lineAt(text, first.offset), `invalid JSON: ${cause.toLowerCase()}`, isAtEnd);
}

function locate(node: Node, source: string): LocatedNode {
  const span = spanOf(node);
  if (node.type === "property") {
    const [key, value] = node.children as [Node, Node];
    return locate(value, source).keyed(source, key.value, spanOf(key));
  }
  if (node.children) {
    const children = node.children.map((child) => locate(child, source));
    return new LocatedNode(node.type === "array" ? "list" : "map", span, "", children);
  }
  const isRounded = node.type === "number" && Math.abs(node.value) > Number.MAX_SAFE_INTEGER;
  return LocatedNode.scalar(source, span, isRounded ? source.slice(span.start, span.end) : String(node.value));
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}
