import { InvalidInput } from "../../../../../core/errors.js";
import { MAX_NESTING, tooDeep } from "../../../../../core/structure-limits.js";
import { lineAt } from "../../../../../core/text.js";
import { closerOf, spell, splitAt, type Token, withoutAttributes } from "./tokens.js";

/** An enum, struct, class, union or FlatBuffers table, with its body. */
export interface Declaration {
  kind: "declaration";
  keyword: string;
  /** Its name by `typedef`, and then its tag. None, if it is anonymous. */
  names: string[];
  /** The namespaces and classes around it. */
  scope: readonly string[];
  /** An `enum class`, whose enumerators do not leak into the scope around it. */
  isScoped: boolean;
  body: Token[];
}

/** What matters in a file, in its order. */
export type Statement =
  | Declaration
  | { kind: "directive"; token: Token }
  | { kind: "constant"; scope: readonly string[]; name: string; value: Token[] };

const KEYWORDS = new Set(["enum", "struct", "class", "union", "namespace"]);
/** No declaration's head is longer, and no constant that we work out. */
const MAX_HEAD = 100;

export function statementsOf(
  tokens: readonly Token[],
  text: string,
  path: string,
  isFlatBuffers: boolean,
): Statement[] {
  const statements: Statement[] = [];
  const scopes: { name?: string; end: number }[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    while (at > (scopes.at(-1)?.end ?? Infinity)) scopes.pop();
    const scope = (): string[] => scopes.flatMap(({ name }) => name ?? []);
    if (token.kind === "directive") statements.push({ kind: "directive", token });
    if (token.text === "const" || token.text === "constexpr") statements.push(...constantAt(tokens, at, scope()));
    const isKeyword = KEYWORDS.has(token.text) || (isFlatBuffers && token.text === "table");
    const head = isKeyword ? headAt(tokens, at, isFlatBuffers) : undefined;
    if (!head) continue;

    const end = closerOf(tokens, head.open);
    if (token.text !== "namespace") {
      if (tokens[end]?.text !== "}") throw neverClosed(token, text, path);
      const isTypedef = tokens[at - 1]?.text === "typedef";
      const names = [isTypedef ? typedefName(tokens, end + 1) : undefined, head.name].flatMap((name) => name ?? []);
      const isScoped = /^(class|struct)$/.test(tokens[at + 1]?.text ?? "");
      const body = tokens.slice(head.open + 1, end);
      statements.push({ kind: "declaration", keyword: token.text, names, scope: scope(), isScoped, body });
    }
    if (scopes.push({ name: head.name, end }) > MAX_NESTING)
      throw tooDeep(path, lineAt(text, token.start), MAX_NESTING);
    // An enum's reader follows the directives in its body itself.
    at = token.text === "enum" ? end : head.open;
  }
  return statements;
}

/** From the keyword to the `{`. `undefined` if the keyword only names a type, as in a parameter. */
function headAt(
  tokens: readonly Token[],
  start: number,
  isFlatBuffers: boolean,
): { name?: string; open: number } | undefined {
  const ahead = tokens.slice(start + 1, start + MAX_HEAD);
  const length = ahead.findIndex(({ text }) => text === "{" || text === ";");
  if (ahead[length]?.text !== "{") return undefined;
  const head = withoutAttributes(ahead.slice(0, length)).filter(({ kind }) => kind !== "directive");
  const words: string[] = [];
  for (let at = 0; at < head.length && head[at]?.text !== ":"; at++) {
    const { kind, text } = head[at] as Token;
    if (text === "(") {
      at = closerOf(head, at);
      // Before the name, brackets belong to a macro. After it, they make a function, or FlatBuffers' attributes.
      if (!isFlatBuffers && (words.length !== 1 || head[at + 1]?.kind !== "word")) return undefined;
    } else if (kind !== "word" && text !== "::") return undefined;
    else if (KEYWORDS.has(text) && at > 0) return undefined;
    else if (text === "::" || words.at(-1)?.endsWith("::")) words.push((words.pop() ?? "") + text);
    else if (text !== "final" && !KEYWORDS.has(text)) words.push(text);
  }
  return { name: words.at(-1), open: start + 1 + length };
}

function typedefName(tokens: readonly Token[], start: number): string | undefined {
  const [first = []] = splitAt(withoutAttributes(tokens.slice(start, start + MAX_HEAD)), ";");
  const [name] = splitAt(first, ",")[0] ?? [];
  return name?.kind === "word" ? name.text : undefined;
}

function constantAt(tokens: readonly Token[], start: number, scope: readonly string[]): Statement[] {
  let equals = start;
  while (equals < start + MAX_HEAD && (tokens[equals]?.kind === "word" || tokens[equals]?.text === "::")) equals++;
  if (tokens[equals]?.text !== "=") return [];
  const [value = []] = splitAt(tokens.slice(equals + 1, equals + MAX_HEAD), ";");
  return [{ kind: "constant", scope, name: spell(tokens.slice(equals - 1, equals)), value }];
}

function neverClosed(keyword: Token, text: string, path: string): InvalidInput {
  const message = `the brackets of this ${keyword.text} do not match; the file may be truncated`;
  const help = "close them, or restore the file from Git";
  return new InvalidInput({ path, line: lineAt(text, keyword.start), message, help });
}
