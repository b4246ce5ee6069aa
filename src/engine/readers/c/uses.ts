// Not every call in a list is one row: some macros stand for several, and some only say more about another's.
import { groupBy } from "../../../core/group.js";
import { byCopiedText } from "../../../core/memo.js";
import type { Builds } from "./builds.js";
import { type Call, type Columns, callsIn } from "./lists.js";
import { expand, macroOf } from "./macros.js";
import type { Chunk } from "./outline.js";
import type { List } from "./sections.js";
import { spell, tokenize } from "./tokens.js";

export interface Use extends Call {
  chunk: Chunk;
  list: List;
}

const callsOf = byCopiedText((text) => callsIn(tokenize(text)));

/** With `#define JUMP(x) OP(x) OP(x##Long)`, the call `JUMP(Jmp)` gives `OP(Jmp)` and `OP(JmpLong)`. */
export function usesIn(chunk: Chunk, listAt: (callee: string, chunk: Chunk) => List, { effort }: Builds): Use[] {
  const yielded = (call: Call, active: readonly string[]): Use[] => {
    const use = { ...call, chunk, list: listAt(call.callee, chunk) };
    const { definition } = use.list;
    const macro = definition && macroOf(definition.text);
    if (!macro?.parameters || macro.body[1]?.text !== "(" || active.includes(macro.name)) return [use];
    const tokens = expand(call.tokens, ({ text }) => (text === macro.name ? macro : undefined), effort);
    const inner = callsIn(tokens).flatMap((each) => effort.nested(() => yielded(each, [...active, macro.name])));
    if (inner.length !== 1) return inner.length > 1 ? inner : [use];
    // A number that the macro drops may be the ID.
    if (call.tokens.some(({ kind, text }) => kind === "number" && !spell(tokens).includes(text))) return [use];
    // A default that gives one row is there to be replaced, so its own arguments are the ones that count.
    const isPassedOn = spell(inner[0]?.values.flat() ?? []) === spell(call.values.flat());
    return definition?.isDefault || isPassedOn ? [use] : inner;
  };
  return callsOf(chunk.segments[0].text).flatMap((call) => yielded(call, []));
}

/** Whether a use stands on the line after another, or comes of the same text. */
export function isNext({ chunk }: Use, before: Use | undefined): boolean {
  if (before?.chunk.index !== chunk.index - 1) return before?.chunk === chunk;
  return chunk.segments[0].start - before.chunk.segments[0].end < 2;
}

/** The macros with no IDs that only repeat the names of other macros' rows, as `RETURNS(Call)` after `OP(Call)`. */
export function annotationsIn(uses: readonly Use[], columns: ReadonlyMap<List, Columns>): Set<List> {
  const nameOf = ({ values, list }: Use): string => spell(values[columns.get(list)?.name ?? -1] ?? []);
  const byName = groupBy(uses, nameOf);
  const shared = new Set([...byName.values()].filter((own) => own.some(({ list }) => list !== own[0].list)).flat());
  const adjoining = new Set(uses.filter((use, at) => isNext(use, uses[at - 1])));
  const annotations = new Set<List>();
  for (const [list, own] of groupBy(uses, (use) => use.list)) {
    const standsForNothing = list.definition ? macroOf(list.definition.text).body.length === 0 : adjoining.has(own[0]);
    const repeats = byName.get(nameOf(own[0]))?.[0] !== own[0] && own.every((use) => shared.has(use));
    if (standsForNothing && repeats && columns.get(list)?.id.length === 0) annotations.add(list);
  }
  return annotations;
}
