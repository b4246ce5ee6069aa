import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { describeJsonError, MAX_JSON_VALUES, syntaxError } from "../../../core/document.js";
import { limitJson, MAX_NESTING } from "../../../core/structure-limits.js";
import { lineAt } from "../../../core/text.js";
import type { Span } from "../layout.js";
import { type DataNode, LocatedNode, PlainNode } from "./node.js";

/** `undefined` where `JSON.parse` fails or loses something: a repeated key, a number's digits, or the keys' order. */
export function quickJsonTree(text: string, path: string): DataNode[] | undefined {
  // A text has fewer values than characters, and `JSON.parse` needs no stack for a deep one.
  if (text.length > MAX_JSON_VALUES) limitJson(text, path, MAX_JSON_VALUES);
  try {
    const value: unknown = JSON.parse(text);
    // Each key has a colon, so the text has more colons than the value accounts for exactly if a key was dropped.
    return colonsFor(value, 0) === colonsIn(text) && !/\\u003a/i.test(text) ? [new PlainNode(value)] : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function colonsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf(":"); at !== -1; at = text.indexOf(":", at + 1)) count++;
  return count;
}

/** NaN if it is deep, a number may have been rounded, or a key is a number, which JavaScript moves to the front. */
function colonsFor(value: unknown, depth: number): number {
  if (typeof value === "string") return colonsIn(value);
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? Number.NaN : 0;
  if (typeof value !== "object" || value === null) return 0;
  if (depth > MAX_NESTING) return Number.NaN;
  let count = 0;
  if (Array.isArray(value)) {
    for (const item of value) count += colonsFor(item, depth + 1);
    return count;
  }
  for (const key in value) {
    // Such a key would be the first, and would start with a character below the colon. Both are quick to rule out.
    if (count === 0 && key < ":" && /^\d+$/.test(key)) return Number.NaN;
    count += 1 + colonsIn(key) + colonsFor((value as Record<string, unknown>)[key], depth + 1);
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
  const isAtEnd = first.offset + first.length >= text.trimEnd().length;
  throw syntaxError(path, text, lineAt(text, first.offset), describeJsonError(first.error), isAtEnd);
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
  const text = isRounded ? source.slice(span.start, span.end) : String(node.value);
  return LocatedNode.scalar(source, span, text).nullIf(node.type === "null");
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}
