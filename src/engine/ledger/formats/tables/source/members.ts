import { parseId } from "../numbers.js";
import type { Item } from "../reading.js";
import type { Declaration } from "./declarations.js";
import { forEachRun, type Surroundings } from "./enumerators.js";
import { Sequence } from "./sequence.js";
import { closerOf, nesting, spanOf, spell, type Token, withoutAttributes } from "./tokens.js";

interface Member {
  name: string;
  type: string;
  /** FlatBuffers' `id` attribute, which takes the place of the position. */
  id?: Token;
}

/** Reads the data members of a struct, class, union or FlatBuffers table. Each one's ID is its position. */
export function readMembers({ names, body }: Declaration, table: string, file: Surroundings): Item[] {
  const sequence = new Sequence(table);
  const read = (statement: Token[]): void => {
    const tokens = statement.at(-1)?.text === ";" ? statement.slice(0, -1) : statement;
    const members = file.isFlatBuffers ? flatBuffersMembers(tokens) : cMembers(withoutAttributes(tokens), names);
    if (!members) sequence.addUnread(statement, "is not a member that can be read");
    for (const { name, type, id } of members ?? []) {
      const item = { name, fields: { type }, field: (path: string) => (path === "type" ? [type] : []) };
      const span = spanOf(statement);
      if (!id) sequence.addImplicit({ ...item, place: { span, id: { kind: "position" } } });
      else
        sequence.add({ ...item, id: parseId(id.text), place: { span, id: { kind: "written", span: spanOf([id]) } } });
    }
  };
  forEachRun(body, sequence, file.macros, (run) => statementsIn(run).forEach(read));
  return sequence.items;
}

/** Cuts after each `;` and each function's body, and drops labels such as `public:`. */
function statementsIn(tokens: readonly Token[]): Token[][] {
  const statements: Token[][] = [];
  let start = 0;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    if (token.text === ":" && /^(public|protected|private)$/.test(tokens[at - 1]?.text ?? "")) start = at + 1;
    const isBody = token.text === "{" && /^([)}]|const|override|final|noexcept)$/.test(tokens[at - 1]?.text ?? "");
    if (nesting(token) > 0) at = closerOf(tokens, at);
    const endsFunction = isBody && !TYPE_KEYWORD.test(tokens[start]?.text ?? "");
    if (token.text !== ";" && !endsFunction) continue;
    statements.push(tokens.slice(start, at + 1));
    start = at + 1;
  }
  return [...statements, tokens.slice(start)].filter(([first]) => first && first.text !== ";");
}

const TYPE_KEYWORD = /^(struct|union|enum|class)$/;
const TAKES_NO_PLACE =
  /^(static|using|typedef|friend|template|static_assert|_Static_assert|operator|virtual|explicit)$/;
/** What may stand before brackets in a member's type. */
const TYPE_OPERATOR = /^(decltype|typeof|__typeof__|_Atomic)$/;

/** None for a statement that takes no place, such as a method; `undefined` for one that is not understood. */
function cMembers(tokens: readonly Token[], ownNames: readonly string[]): Member[] | undefined {
  const groups = outline(tokens);
  const texts = groups.map(([first]) => first?.text ?? "");
  if (texts.some((text) => TAKES_NO_PLACE.test(text))) return [];
  if (TYPE_KEYWORD.test(texts[0] ?? "") && (texts.at(-1) === "{" || texts.length === 2)) {
    const isAnonymousMember = texts.length === 2 && texts[1] === "{" && texts[0] !== "enum";
    return isAnonymousMember ? [anonymousMember(tokens)] : [];
  }
  const call = texts.findIndex((text, at) => text === "(" && !TYPE_OPERATOR.test(texts[at - 1] ?? ""));
  if (call > 0 && !texts.slice(0, call).includes("=") && !pointerName(groups[call] as Token[], texts[call + 1])) {
    // With no type before it, it is a constructor, or else a macro that may declare anything.
    return call > 1 || ownNames.includes(texts[0] as string) ? [] : undefined;
  }
  return declarators(groups);
}

/** Anonymous members may nest, and so each level reads only this many tokens of the next. */
const MAX_INNER_TOKENS = 100;

/** `union { int a; float b; }` takes one place, and is named for its first member, as `{a}`. */
function anonymousMember(tokens: readonly Token[]): Member {
  const [statement = []] = statementsIn(tokens.slice(2, -1));
  const withoutSemicolon = statement.slice(0, -1);
  const first = cMembers(withoutSemicolon.slice(0, MAX_INNER_TOKENS), [])?.[0];
  return { name: `{${first?.name ?? ""}}`, type: tokens[0]?.text ?? "" };
}

/** The tokens of one level. Brackets with all that is in them are one group, and so are a template's arguments. */
function outline(tokens: readonly Token[]): Token[][] {
  const groups: Token[][] = [];
  for (let at = 0; at < tokens.length; at++) {
    const start = at;
    if (nesting(tokens[at] as Token) > 0) at = closerOf(tokens, at);
    else if (tokens[at]?.text === "<") at = endOfArguments(tokens, at);
    groups.push(tokens.slice(start, at + 1));
  }
  return groups;
}

function endOfArguments(tokens: readonly Token[], open: number): number {
  for (let at = open, depth = 0; at < tokens.length; at++) {
    const text = tokens[at]?.text ?? "";
    if (text === "<") depth++;
    else if (/^>>?$/.test(text)) depth -= text.length;
    if (depth <= 0) return at;
  }
  return tokens.length;
}

/** The name in `(*name)`, when parameters or a length follow. */
function pointerName(group: readonly Token[], following: string | undefined): Token | undefined {
  if (group[0]?.text !== "(" || (following !== "(" && following !== "[")) return undefined;
  const star = group.findIndex(({ text }) => text === "*" || text === "&");
  return star === -1 ? undefined : group.slice(star).find(({ kind, text }) => kind === "word" && text !== "const");
}

/** `int a, *b` declares two members. */
function declarators(groups: readonly Token[][]): Member[] | undefined {
  const parts: Token[][][] = [[]];
  for (const group of groups) {
    if (group[0]?.text === ",") parts.push([]);
    else parts.at(-1)?.push(group);
  }
  const members: Member[] = [];
  /** The words of the type that all of them share. */
  let base: Token[] = [];
  for (const [index, part] of parts.entries()) {
    const equals = part.findIndex(([first]) => first?.text === "=");
    const declarator = equals === -1 ? part : part.slice(0, equals);
    const name = nameIn(declarator);
    const tokens = declarator.flat();
    if (!name || (index === 0 && name === tokens[0] && tokens.length === 1)) return undefined;
    members.push({ name: name.text, type: spell([...base, ...tokens.filter((token) => token !== name)]) });
    if (index === 0) base = tokens.slice(0, tokens.indexOf(name)).filter(({ kind }) => kind === "word");
  }
  return members;
}

function nameIn(groups: readonly Token[][]): Token | undefined {
  let name: Token | undefined;
  for (const [at, group] of groups.entries()) {
    const pointer = pointerName(group, groups[at + 1]?.[0]?.text);
    if (pointer) return pointer;
    if (group[0]?.text === ":" || group[0]?.text === "[") break;
    if (group[0]?.kind === "word") name = group[0];
    else if (group[0]?.text !== "{") name = undefined;
  }
  return name;
}

/** `name: Type = default (attributes)`. */
function flatBuffersMembers(tokens: readonly Token[]): Member[] | undefined {
  const [, name, type] = /^(\w+):([\w.]+|\[[\w.:]+\])(=[^(:]+)?(\([^()]*\))?$/.exec(spell(tokens)) ?? [];
  if (name === undefined || type === undefined) return undefined;
  const id = tokens.find((token, at) => at > 3 && tokens[at - 2]?.text === "id" && /^\d+$/.test(token.text));
  return [{ name, type, id }];
}
