// Not every call in a list is one row: some macros stand for several, and some only say more about another's.
import { groupBy } from "../../../core/group.js";
import { byCopiedText } from "../../../core/memo.js";
import type { View } from "./build.js";
import type { Builds } from "./builds.js";
import type { Definition } from "./directives.js";
import { type Call, type Columns, callsIn } from "./lists.js";
import { expand, macroOf } from "./macros.js";
import type { Chunk } from "./outline.js";
import type { List } from "./sections.js";
import { spell, tokenize } from "./tokens.js";

export interface Use extends Call {
  chunk: Chunk;
  list: List;
  isIn(view: View): boolean;
}

const callsOf = byCopiedText((text) => callsIn(tokenize(text)));

/**
 * With `#define JUMP(x) OP(x) OP(x##Long)`, the call `JUMP(Jmp)` gives `OP(Jmp)` and `OP(JmpLong)`. If the branches of an
 * `#if` define `JUMP`, it gives the calls of each, for the builds that take that one.
 */
export function usesIn(chunk: Chunk, listAt: (callee: string, chunk: Chunk) => List, builds: Builds): Use[] {
  const { effort, directives } = builds;
  const { order, text } = chunk.segments[0];
  const yielded = (call: Call, isIn: Use["isIn"], active: readonly string[]): Use[] => {
    const use = { ...call, chunk, list: listAt(call.callee, chunk), isIn };
    if (active.includes(call.callee)) return [use];
    const under = (definition: Definition | undefined, test: Use["isIn"]): Use[] => {
      const plain = [{ ...use, isIn: test }];
      const macro = definition && macroOf(definition.text);
      if (macro?.body.length === 0 && definition !== use.list.definition) return [];
      if (!macro?.parameters || macro.body[1]?.text !== "(") return plain;
      const tokens = expand(call.tokens, (token) => (token.text === macro.name ? macro : undefined), effort);
      const inner = callsIn(tokens).flatMap((each) =>
        effort.nested(() => yielded(each, test, [...active, macro.name])),
      );
      if (inner.length !== 1 || definition !== use.list.definition) return inner.length > 0 ? inner : plain;
      // A number that the macro drops may be the ID.
      if (call.tokens.some((token) => token.kind === "number" && !spell(tokens).includes(token.text))) return plain;
      // A default that gives one row is there to be replaced, so its own arguments are the ones that count.
      const isPassedOn = spell(inner[0]?.values.flat() ?? []) === spell(call.values.flat());
      return definition?.isDefault || isPassedOn ? plain : inner;
    };
    const since = use.list.definition?.order ?? 0;
    const earlier = (directives.definitions.get(call.callee) ?? []).filter(
      (one) => one.order > since && one.order <= order,
    );
    const rivals = earlier.slice(earlier.findLastIndex((one) => !one.text) + 1).filter((one) => !one.isDefault);
    if (!rivals.some((rival) => callsIn(macroOf(rival.text).body).length > 1)) return under(use.list.definition, isIn);
    const rivalIn = (view: View): Definition | undefined =>
      rivals.find((one) => one === view.definitionOf(call.callee, order));
    return [undefined, ...rivals].flatMap((rival) =>
      under(rival ?? use.list.definition, (view) => isIn(view) && rivalIn(view) === rival),
    );
  };
  return callsOf(text).flatMap((call) => yielded(call, (view) => view.takes(chunk.branch), []));
}

/** Whether a use stands on the line after another, or comes of the same text. */
export function isNext({ chunk }: Use, before: Use | undefined): boolean {
  if (before?.chunk.index !== chunk.index - 1) return before?.chunk === chunk;
  return chunk.segments[0].start - before.chunk.segments[0].end < 2;
}

/** A use's ID as it is written, in one spelling if it is a plain number. */
function codeOf({ values, list }: Use, columns: ReadonlyMap<List, Columns>): string {
  const written = columns.get(list)?.id.map((column) => spell(values[column] ?? [])) ?? [];
  return written.map((text) => (Number.isNaN(Number(text)) ? text : Number(text))).join();
}

/**
 * `CFA_PRED(0x1d, name, MIPS)` is a `CFA(0x16, name)` that says more, if their numbers keep out of each other's way. One
 * may stand twice, since that may be the very clash that is looked for.
 */
export function baseOf(
  list: List,
  byList: ReadonlyMap<List, [Use, ...Use[]]>,
  columns: ReadonlyMap<List, Columns>,
): List | undefined {
  const own = byList.get(list) as [Use, ...Use[]];
  const [base, theirs] =
    [...byList].find(([{ callee }]) => callee === list.callee.replace(/_[^_]+$|$/, "") && callee !== list.callee) ?? [];
  if (!theirs || own[0].values.length <= theirs[0].values.length) return undefined;
  const codes = new Set(theirs.map((use) => codeOf(use, columns)));
  return !codes.has("") && own.filter((use) => codes.has(codeOf(use, columns))).length < 2 ? base : undefined;
}

/**
 * `MIPS_TAG`, `PPC_TAG` and `SPARC_TAG` may all stand for `TAG`, and yet each give 0x70000001 a meaning. If three share a
 * number, they are for machines that exclude each other. This gives each one's conditions.
 */
export function variantsIn(
  uses: readonly Use[],
  main: string,
  columns: ReadonlyMap<List, Columns>,
): Map<string, string[]> {
  const others = uses.filter((use) => use.callee !== main && codeOf(use, columns) !== "");
  const calleesOf = (own: readonly Use[]): string[] => [...new Set(own.map(({ callee }) => callee))];
  const sharers = [...groupBy(others, (use) => codeOf(use, columns)).values()];
  const variants = sharers.some((own) => calleesOf(own).length > 2) ? calleesOf(others) : [];
  return new Map(variants.map((own) => [own, variants.map((other) => (other === own ? own : `!${other}`))]));
}

/**
 * The macros with no IDs that only repeat the names of other macros' rows, as `RETURNS(Call)` does after `OP(Call)`, or
 * that give those another name, as `OP_MARKER(Last, Call)` does.
 */
export function annotationsIn(uses: readonly Use[], columns: ReadonlyMap<List, Columns>): Set<List> {
  const nameOf = ({ values, list }: Use): string => spell(values[columns.get(list)?.name ?? -1] ?? []);
  const byName = groupBy(uses, nameOf);
  const shared = new Set([...byName.values()].filter((own) => own.some(({ list }) => list !== own[0].list)).flat());
  const adjoining = new Set(uses.filter((use, at) => isNext(use, uses[at - 1])));
  const annotations = new Set<List>();
  for (const [list, own] of groupBy(uses, (use) => use.list)) {
    const standsForNothing = list.definition ? macroOf(list.definition.text).body.length === 0 : adjoining.has(own[0]);
    const repeats = byName.get(nameOf(own[0]))?.[0] !== own[0] && own.every((use) => shared.has(use));
    const namesRow = ({ values }: Use): boolean =>
      byName.get(spell(values.at(-1) ?? []))?.some((use) => use.list !== list) ?? false;
    const marks = /MARKER|ALIAS/.test(list.callee) && own.every(namesRow);
    if (standsForNothing && (repeats || marks) && columns.get(list)?.id.length === 0) annotations.add(list);
  }
  return annotations;
}
