// Lists of macro calls, as in a `.def` file or in the body of a macro such as `#define OPS(X) X(Add, 1) X(Mul, 2)`.
import { memoize } from "../../../core/memo.js";
import type { TableSpec } from "../../ledger/table.js";
import { expand, type Macro } from "./macros.js";
import { type Found, idOf, type Meaning, onlyField, type World } from "./scope.js";
import { closerOf, groupsOf, looksLikeAttribute, spanOf, spell, splitAtCommas, type Token } from "./tokens.js";

export interface Call {
  callee: string;
  values: Token[][];
  /** With any `;` after it. */
  tokens: Token[];
}

/** Indexes among a call's arguments. An ID in two of them is a prefix and a code. With none, it is the row's place. */
export interface Columns {
  name?: number;
  id: number[];
}

/** The first calls choose the columns, so that later ones cannot change them. */
const SAMPLE = 16;

/** None, unless the tokens are nothing but calls. */
export function callsIn(tokens: readonly Token[]): Call[] {
  const calls: Call[] = [];
  for (let at = 0; at < tokens.length; ) {
    const callee = tokens[at] as Token;
    if (callee.kind !== "word" || tokens[at + 1]?.text !== "(") return [];
    const close = closerOf(tokens, at + 1);
    const next = tokens[close + 1]?.text;
    const own = tokens.slice(at, close + (next === ";" ? 2 : 1));
    if (looksLikeAttribute(callee) && /^_/.test(callee.text)) return [];
    if (!/^(_Pragma|__pragma|__declspec|static_assert|_Static_assert)$/.test(callee.text))
      calls.push({ callee: callee.text, values: splitAtCommas(tokens.slice(at + 2, close)), tokens: own });
    at = close + (next === ";" || next === "," ? 2 : 1);
  }
  return calls;
}

/** Whether a macro's body is nothing but the uses of several others. */
export const mayBeList = memoize(({ body }: Macro): boolean => {
  const heads = body.length > 1 && body[0]?.kind === "word" ? groupsOf(body).map(([head]) => head) : [];
  const words = heads.filter(({ kind }) => kind === "word");
  return words.length > 1 && heads.every(({ kind, text }) => kind === "word" || "(;,".includes(text));
});

/**
 * The calls in a macro that is a list: it calls what it is given, or else one macro that its user defines. In
 * `X(a) MORE(X) X(z)`, the calls for which `MORE` stands take its place.
 */
export function listIn({ parameters, body }: Macro, world: World): Call[] {
  const isGiven = (text: string): boolean => parameters?.includes(text) ?? false;
  const heads = new Set(groupsOf(body).map(([head]) => head));
  const partOf = (token: Token): Macro | undefined => {
    const macro = (token.expanded || heads.has(token)) && !isGiven(token.text) ? world.macro(token.text, 0) : undefined;
    const [first, second] = macro?.body ?? [];
    const isPassedOn = !second && macro?.parameters?.includes(first?.text ?? "");
    return macro && (!first || isPassedOn || second?.text === "(" || mayBeList(macro)) ? macro : undefined;
  };
  const calls = callsIn(expand(body, partOf, world.effort));
  const own = calls.filter(({ values: [first = []] }) => first.length > 0 && !first.some(({ text }) => isGiven(text)));
  const first = own[0]?.callee ?? "";
  const isRepeated = !/[a-z]/.test(first) && !world.macro(first, 0) && own.every(({ callee }) => callee === first);
  const isList = own.some(({ callee }) => isGiven(callee)) || (isRepeated && !parameters?.some(Boolean));
  const isNamed = own.every(({ values }) => values.some(([first]) => first?.kind === "word" || first?.text[0] === '"'));
  return isList && isNamed && own.length > 1 ? calls : [];
}

/** Takes the calls of one macro. */
export function columnsOf(calls: readonly Call[], spec: TableSpec): Columns {
  // Two builds may each have the same call.
  const sample = [...new Map(calls.slice(0, SAMPLE).map((call) => [spell(call.tokens), call])).values()];
  const texts = (column: number): string[] => sample.map(({ values }) => spell(values[column] ?? []));
  const variety = (columns: number[]): number =>
    new Set(sample.map((_, row) => columns.map((column) => texts(column)[row]).join())).size;
  const best = (columns: number[]): number | undefined => columns.toSorted((a, b) => variety([b]) - variety([a]))[0];
  const all = (sample[0]?.values ?? []).slice(0, 32).map((_, column) => column);
  const having = (pattern: RegExp): number[] =>
    all.filter((column) => texts(column).filter((text) => pattern.test(text)).length * 2 > sample.length);

  const numeric = having(/^[^"]*(\b\d|')[^"]*$/);
  const hex = having(/^\(?0x/i);
  const code = best([...hex.toReversed(), ...numeric]);
  const words = having(/^_*[A-Za-z][\w:]*$/);
  const name = given(spec.name)[0] ?? best(words) ?? best(having(/^"/));
  if (spec.id || code === undefined) return { name, id: given(spec.id) };

  const isPrefixed = (first: number): boolean => {
    const prefixes = calls.map(({ values }) => spell(values[first] ?? []));
    // In `OP(A, 0xFC, 0) OP(B, 0xFC, 1)`, the code need not be in hex.
    const isConstant = first + 1 === code && prefixes[0] === prefixes[1] && Number(prefixes[0]) > 0;
    const isHex =
      (hex.includes(first + 1) || isConstant) &&
      prefixes.every((text) => /^0(x\w{1,2})?$/i.test(text)) &&
      variety([first]) * 2 <= sample.length;
    const isNeeded = variety([first, first + 1]) === sample.length && variety([first + 1]) < sample.length - 1;
    return numeric.includes(first) && numeric.includes(first + 1) && (isHex || isNeeded);
  };
  const first = [code - 1, code].find(isPrefixed);
  if (first !== undefined) return { name, id: [first, first + 1] };
  // Numbers that mostly repeat, such as those of operands, are no IDs. A new row that repeats an ID must not say so.
  const rises = texts(code)
    .slice(0, -1)
    .every((text, row, earlier) => row === 0 || Number(text) > Number(earlier[row - 1]));
  const isId = hex.includes(code) || variety([code]) * 4 >= sample.length * 3 || (rises && sample.length > 2);
  return { name, id: isId ? [code] : [] };
}

function given(numbers: readonly string[] = []): number[] {
  return numbers.map((text) => Number(text) - 1).filter((column) => column >= 0);
}

export function rowOfCall(
  { values, tokens }: Call,
  columns: Columns,
  position: number,
  settle: (tokens: Token[]) => Meaning,
): Found {
  const name = spell(values[columns.name ?? -1] ?? []).replace(/^"(.+)"$/, "$1") || spell(tokens).replace(/;$/, "");
  const span = spanOf(tokens);
  const written = columns.id.map((column) => values[column] ?? []);
  const fields = otherNumbers(values, columns, settle);
  if (written.length === 0) return { name, id: position, fields, place: { span, id: { kind: "position" } } };
  const code = written.at(-1) ?? [];
  if (code.length === 0) return { name, flaw: "has no number", place: { span, id: { kind: "position" } } };
  const parts = written.map(settle);
  const numbers = parts.flatMap(({ value }) => value?.number ?? []);
  const hasPrefix = parts.slice(0, -1).some(({ value }) => value?.number !== 0n);
  const id = { kind: "written", span: spanOf(code) } as const;
  const row = { name, fields, field: onlyField("value", spell(code)), place: { span, id } };
  if (!hasPrefix) return { ...row, ...idOf(parts.at(-1) ?? {}) };
  if (numbers.length < parts.length || numbers.some((number) => number < 0n))
    return { ...row, heldAs: parts.map(({ value, heldAs }) => value?.number ?? heldAs).join(" ") };
  // The bytes of the prefix 0xfc and of the code 0x8 make 0xfc08.
  const digits = numbers
    .map((number) => number.toString(16))
    .map((hex) => hex.padStart(hex.length + (hex.length % 2), "0"));
  return {
    ...row,
    ...idOf({ value: { number: BigInt(`0x${digits.join("")}`), bits: 64, isSigned: false } }),
    written: `0x${digits.join("")}`,
  };
}

/** The columns are a guess, so a number in any other is pinned. */
function otherNumbers(values: Token[][], { id }: Columns, settle: (tokens: Token[]) => Meaning): Found["fields"] {
  const fields = values.flatMap((tokens, column) => {
    const isLiteral = tokens.every(({ kind }) => kind !== "word") && tokens.some(({ kind }) => kind === "number");
    const number = isLiteral && !id.includes(column) ? settle(tokens).value?.number : undefined;
    return number === undefined ? [] : [[`argument ${column + 1}`, String(number)]];
  });
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/**
 * Takes a row for each call. A list with no numbers may give one name several rows, which are then `sin`, `sin#2` and so
 * on. A row that a macro gives has no text of its own.
 */
export function asList(rows: readonly Found[], calls: readonly Call[]): Found[] {
  const counts = new Map<string, number>();
  return rows.map((row, at) => {
    const count = (counts.get(row.name) ?? 0) + 1;
    counts.set(row.name, count);
    const name = count > 1 && row.place.id.kind === "position" ? `${row.name}#${count}` : row.name;
    return {
      ...row,
      name,
      place: calls[at]?.tokens[0]?.expanded ? { ...row.place, id: { kind: "implied" } } : row.place,
    };
  });
}
