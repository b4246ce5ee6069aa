import type { Item } from "../reading.js";
import type { Constants } from "./constants.js";
import type { Declaration } from "./declarations.js";
import type { Macros } from "./macros.js";
import { Sequence } from "./sequence.js";
import { closerOf, spanOf, spell, splitAt, type Token, withoutAttributes } from "./tokens.js";

/** What a table's reader knows of the file around it. */
export interface Surroundings {
  macros: Macros;
  constants: Constants;
  isFlatBuffers: boolean;
}

/** An enumerator's tokens, taken apart. */
interface Enumerator {
  name: string;
  /** Absent if it has no `=`. */
  value?: Token[];
}

/** Reads an enum, or a FlatBuffers union, whose members count from 1. */
export function readEnumerators(declaration: Declaration, table: string, file: Surroundings): Item[] {
  const { keyword, names, scope, isScoped, body } = declaration;
  const sequence = new Sequence(table, keyword === "union" ? 1n : 0n);
  const ownScope = [...scope, names.at(-1) ?? ""];
  const byName = new Map<string, Item>();

  const read = (tokens: Token[]): void => {
    const enumerator = file.isFlatBuffers ? flatBuffersEnumerator(tokens) : cEnumerator(withoutAttributes(tokens));
    if (!enumerator) {
      sequence.addUnread(tokens, "is not an enumerator");
      return;
    }
    const { name, value } = enumerator;
    const span = spanOf(tokens);
    const id = value && file.constants.evaluate(value, ownScope);
    const named = value && onlyName(value, ownScope);
    // Only another file's macro can make an enumerator seem to name itself. It then names some other one.
    if (named === name && id === undefined && value?.[0]?.expanded) return;
    const isWritten = value && !tokens.some(({ text, expanded }) => text === "=" && expanded);
    const found: Omit<Item, "table"> = {
      name,
      field: (path) => (path === "value" && value ? [spell(value)] : []),
      place: { span, id: isWritten ? { kind: "written", span: spanOf(value) } : { kind: "follows" } },
    };
    const flaw =
      value && id === undefined ? `has the value \`${spell(value)}\`, which this file does not settle` : undefined;
    const item = value
      ? sequence.add({ ...found, id, flaw, aliasOf: byName.get(named ?? "") })
      : sequence.addImplicit(found);
    byName.set(name, item.aliasOf ?? item);
    const number = item.id === undefined ? undefined : BigInt(item.id);
    file.constants.set(ownScope, name, number);
    if (!isScoped) file.constants.set(scope, name, number);
  };

  forEachRun(body, sequence, file.macros, (run) => {
    for (const tokens of splitAt(run, ",")) if (tokens.length > 0) read(tokens);
  });
  return sequence.items;
}

/** Calls `read` with what stands between the directives of a body, once its macros are expanded. */
export function forEachRun(
  body: readonly Token[],
  sequence: Sequence,
  macros: Macros,
  read: (run: Token[]) => void,
): void {
  let start = 0;
  for (let at = 0; at <= body.length; at++) {
    const token = body[at];
    if (token?.text === "{") at = Math.min(closerOf(body, at), body.length - 1);
    if (token && token.kind !== "directive") continue;
    read(macros.expand(body.slice(start, at)));
    start = at + 1;
    if (!token) return;
    sequence.follow(token);
    macros.follow(token);
  }
}

/** After the name may come a macro that stands for an attribute. Any other word there is a missing comma. */
const ATTRIBUTE_MACRO = /deprecated|availab|attr|unused|obsolete|visib|nodiscard/i;

function cEnumerator(tokens: readonly Token[]): Enumerator | undefined {
  const [name] = tokens;
  let at = 1;
  while (tokens[at]?.kind === "word" && ATTRIBUTE_MACRO.test(tokens[at]?.text ?? "")) {
    at = tokens[at + 1]?.text === "(" ? closerOf(tokens, at + 1) + 1 : at + 1;
  }
  if (name?.kind !== "word") return undefined;
  if (at === tokens.length) return { name: name.text };
  return tokens[at]?.text === "=" && at + 1 < tokens.length
    ? { name: name.text, value: tokens.slice(at + 1) }
    : undefined;
}

/** `Name`, `Some.Name` or `Name: Type`; then perhaps `= 3`; then perhaps attributes in brackets. */
function flatBuffersEnumerator(tokens: readonly Token[]): Enumerator | undefined {
  const attributes = tokens.findIndex(({ text }) => text === "(");
  if (attributes !== -1 && closerOf(tokens, attributes) !== tokens.length - 1) return undefined;
  const [head = [], value, extra] = splitAt(attributes === -1 ? tokens : tokens.slice(0, attributes), "=");
  const name = /^([\w.]+)(:[\w.]+)?$/.exec(spell(head))?.[1];
  return name === undefined || extra || value?.length === 0 ? undefined : { name, value };
}

/** The name that a value consists of, without brackets or its own enum's name before it. */
function onlyName(value: readonly Token[], ownScope: readonly string[]): string | undefined {
  const parts = spell(value.filter(({ text }) => text !== "(" && text !== ")")).split("::");
  const name = parts.pop();
  return parts.every((part) => ownScope.includes(part)) ? name : undefined;
}
