import type { NumberPlace } from "../layout.js";
import { convert, fits, INT, type Int, type IntType, LONG, UNSIGNED, UNSIGNED_LONG } from "./integers.js";
import { type Found, idOf, type Meaning, onlyField, type Scope } from "./scope.js";
import { bits, opaque } from "./sizes.js";
import type { TypeHead } from "./statements.js";
import {
  closerOf,
  looksLikeAttribute,
  looksLikeMacro,
  spanOf,
  spell,
  splitAtCommas,
  type Token,
  withoutAttributes,
} from "./tokens.js";

/** An enumerator; or else the use of a macro or a file that is not known, which may stand for any number of them. */
interface Entry {
  tokens: Token[];
  name: string;
  value?: Token[];
  isUnknown?: boolean;
  flaw?: string;
}

/** Declares the enumerators, and gives their rows and their type. */
export function readEnum(head: TypeHead, body: Token[], outer: Scope): { rows: Found[]; meaning: Meaning } {
  const scope = outer.enter(head.tag ?? "");
  const written = head.bases.length > 0 ? outer.typeOf(head.bases) : undefined;
  const fixed = written ? written.int : head.isScoped ? INT : undefined;
  const fields = fieldsOf(head, written);
  const rows: Found[] = [];
  const values: { name: string; value: Int }[] = [];
  const names = new Set<string>();
  const declare = (name: string, meaning: Meaning): void => {
    scope.declare(name, meaning);
    if (!head.isScoped) outer.declare(name, meaning);
  };
  /** The last value that was written, and how many rows have come since. */
  let last: Meaning = { value: convert(0n, fixed ?? INT) };
  let steps = -1;

  const entries: Entry[] = [];
  for (const part of splitAtCommas(body)) addEntries(part, entries);
  for (const { tokens, name, value, isUnknown, flaw } of entries) {
    const sameAs = value && onlyName(value, scope.path);
    // Only another file's macro can make an enumerator seem to name itself. It then names some other one.
    if (sameAs === name && value?.[0]?.expanded && !outer.find(name)) continue;
    const before = last;
    if (value) last = scope.settle(value);
    else if ((isUnknown || flaw) && last.value) last = { heldAs: `${last.value.number + BigInt(steps + 1)} + ${name}` };
    steps = last === before ? steps + 1 : 0;
    const meaning = stepped(last, steps, fixed, written !== undefined, outer.isCpp);
    const place = { span: spanOf(tokens), id: numberPlace(tokens, value) };
    const field = onlyField("value", value && spell(value));
    const { id, heldAs } = idOf(flaw ? {} : meaning);
    rows.push({
      name,
      id,
      heldAs,
      flaw,
      fields,
      field,
      place,
      sameAs: sameAs && names.has(sameAs) ? sameAs : undefined,
    });
    names.add(name);
    if (meaning.value) values.push({ name, value: meaning.value });
    declare(name, meaning);
  }

  // After the closing brace, every enumerator has the type that holds them all.
  const holds = (type: IntType): boolean => values.every(({ value }) => fits(value.number, type));
  const type = fixed ?? [INT, UNSIGNED, UNSIGNED_LONG].find(holds) ?? LONG;
  for (const { name, value } of values)
    if (value.bits !== type.bits || value.isSigned !== type.isSigned)
      declare(name, { value: convert(value.number, type) });
  const size = head.packing ? opaque("packed enum") : (written?.size ?? bits(type.bits));
  // C casts to an enum with no negative value as to an unsigned number.
  const int = written || fixed ? fixed : !outer.isCpp && holds(UNSIGNED) ? UNSIGNED : type;
  return { rows, meaning: { int: head.packing ? undefined : int, size, isTelling: true } };
}

/** The value that is some steps after another, with the type that it has within the braces. */
function stepped(
  from: Meaning,
  steps: number,
  fixed: IntType | undefined,
  isWritten: boolean,
  isCpp: boolean,
): Meaning {
  if (!from.value) return { heldAs: steps > 0 ? `${from.heldAs} + ${steps}` : from.heldAs };
  const number = from.value.number + BigInt(steps);
  if (fixed) return { value: convert(number, fixed) };
  // A type that is not known may be unsigned.
  if (isWritten && number < 0n) return { heldAs: String(number) };
  const wider = from.value.isSigned ? LONG : UNSIGNED_LONG;
  const type = [isCpp ? from.value : INT, from.value].find((each) => fits(number, each)) ?? wider;
  return { value: convert(number, type) };
}

/** Writing `int`, which an enum has anyway, changes nothing. */
function fieldsOf({ bases, packing }: TypeHead, written: Meaning | undefined): Found["fields"] {
  const int = written?.int;
  const type = int ? `${int.isSigned ? "" : "u"}int${int.bits}_t` : spell(bases) || packing;
  return type && type !== "int32_t" ? { "underlying type": type } : undefined;
}

function numberPlace(tokens: Token[], value: Token[] | undefined): NumberPlace {
  if (!value) return { kind: tokens[0]?.expanded ? "implied" : "follows" };
  const isExpanded = tokens.some(({ text, expanded }) => text === "=" && expanded);
  return isExpanded ? { kind: "implied" } : { kind: "written", span: spanOf(value) };
}

/** Takes what stands between two commas. A macro that is not known may bring a comma of its own. */
function addEntries(part: Token[], entries: Entry[]): void {
  const plain = withoutAttributes(part);
  let at = 0;
  while (plain[at]?.kind === "word" && (plain[at + 1]?.text === "(" || plain[at]?.text[0] === "#")) {
    const end = plain[at + 1]?.text === "(" ? closerOf(plain, at + 1) + 1 : at + 1;
    if (plain[end]?.text === "=") break;
    const tokens = plain.slice(at, end);
    entries.push({ tokens, name: spell(tokens), isUnknown: true });
    at = end;
  }
  if (at >= plain.length) return;
  const tokens = at === 0 ? part : plain.slice(at);
  // In `PREFIX(Add) = 1`, the call makes the name.
  const endOfName = plain[at + 1]?.text === "(" ? closerOf(plain, at + 1) + 1 : at + 1;
  const name = plain.slice(at, endOfName);
  // After the name may come a macro that stands for an attribute. Any other word there is a missing comma.
  const isAttribute = (token?: Token): boolean =>
    looksLikeAttribute(token) ||
    /_deprecated|deprecated_/.test(token?.text ?? "") ||
    (looksLikeMacro(token) && !token?.startsLine && !token?.expanded && /_/.test(token?.text ?? ""));
  for (at = endOfName; isAttribute(plain[at]); )
    at = plain[at + 1]?.text === "(" ? closerOf(plain, at + 1) + 1 : at + 1;
  const value = plain[at]?.text === "=" && at + 1 < plain.length ? plain.slice(at + 1) : undefined;
  const isSound = name[0]?.kind === "word" && (value ? value.every(({ text }) => text !== "=") : at === plain.length);
  entries.push(
    isSound ? { tokens, name: spell(name), value } : { tokens, name: spell(tokens), flaw: "is not an enumerator" },
  );
}

/** The name that a value consists of, without brackets or its own scope's name before it. */
export function onlyName(value: readonly Token[], path: readonly string[]): string | undefined {
  const words = value.filter(({ text }) => text !== "(" && text !== ")" && text !== "::");
  const name = words.pop();
  return name?.kind === "word" && words.every(({ text }) => path.includes(text)) ? name.text : undefined;
}
