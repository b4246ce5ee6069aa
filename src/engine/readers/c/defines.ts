// The tables that only the preprocessor sees: `#define`s of numbers, and lists of macro calls.
import { groupBy } from "../../../core/group.js";
import { memoize, once } from "../../../core/memo.js";
import type { TableSpec } from "../../ledger/table.js";
import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import type { View } from "./build.js";
import { readDefine } from "./constants.js";
import { type Definition, type Directives, PACKING } from "./directives.js";
import { asList, type Call, type Columns, callsIn, columnsOf, listIn, mayBeList, rowOfCall } from "./lists.js";
import { expand, type Macro, macroOf } from "./macros.js";
import { remembering } from "./memory.js";
import type { Chunk } from "./outline.js";
import { type Program, scopeIn } from "./program.js";
import type { Declared, Found, Meaning, Scope } from "./scope.js";
import { type List, listFinder } from "./sections.js";
import type { Sighting } from "./tables.js";
import { groupsOf, type Token } from "./tokens.js";
import { annotationsIn, baseOf, isNext, type Use, usesIn, variantsIn } from "./uses.js";

const definedAs = remembering((name, world): Declared => {
  const scope = scopeIn(world);
  const row = readDefine(name, scope);
  if (row) scope.declared.tables.push({ kind: "constants", names: [name], path: [], rows: [row] });
  return scope.declared;
});

const from =
  (offset: number) =>
  ({ start, end }: Span): Span => ({ start: offset + start, end: offset + end });

/** A macro has the value that a file which includes this one gets, so one that is undefined again has none. */
export function readDefines(
  program: Program,
  main: SourceFile,
  spec: TableSpec,
  declared: readonly Sighting[],
): Sighting[] {
  const { builds } = program;
  const sightings: Sighting[] = [];
  const counted = once(() => countedBy(declared, main, builds.directives));
  // Most `#if`s choose among attributes, and their builds need not be found.
  const mayHoldIds = (macro: Macro): boolean =>
    macro.parameters ? mayBeList(macro) : !/^(|extern|__attribute__|__declspec|".*)$/.test(macro.body[0]?.text ?? "");
  builds.directives.definitions.forEach((all, name) => {
    const isOwn = (definition?: Definition): definition is Definition =>
      definition?.file === main && definition.text !== "";
    if (name === PACKING || !all.some((each) => isOwn(each) && mayHoldIds(macroOf(each.text)))) return;
    const read = (view: View): Pick<Sighting, "declared" | "start" | "locate"> | undefined => {
      const definition = view.definitionOf(name, Infinity);
      if (!isOwn(definition)) return undefined;
      const macro = macroOf(definition.text);
      const world = program.worldAt(view, definition.start);
      const locate = from(definition.start);
      const calls = mayBeList(macro) ? listIn(macro, world) : [];
      if (calls.length === 0 && macro.parameters) return undefined;
      const isCounted = mayBeList(macro) && counted().has(name);
      if (calls.length === 0)
        return isCounted ? undefined : { declared: definedAs(name, world, ""), start: definition.start, locate };
      const scope = scopeIn(world);
      const columns = columnsByCallee(calls, spec, isCounted);
      // A list of lists adds only the positions that it gives their rows.
      const isNumbered = [...columns.values()].some(({ id }) => id.length > 0);
      if ((isCounted || isNumbered) && calls.every(({ tokens }) => tokens[0]?.expanded)) return undefined;
      const rows = calls.map((call, at) => {
        const row = rowOfCall(call, columns.get(call.callee) as Columns, at, settlerIn(scope));
        const parameter = macro.parameters?.indexOf(call.callee) ?? -1;
        if (call.callee === calls[0]?.callee) return row;
        return withMacro(row, parameter < 0 ? call.callee : `parameter ${parameter + 1}`);
      });
      scope.declared.tables.push({ kind: "enum", names: [macro.name], path: [], rows: asList(rows, calls) });
      return { declared: scope.declared, start: definition.start, locate };
    };
    const { root } = builds.directives;
    for (const { result, build } of builds.explore(root, read))
      if (result) {
        const { declared, start, locate } = result;
        sightings.push({ declared, source: all, branch: root, isDefault: build === builds.default, start, locate });
      }
  });
  return sightings;
}

/**
 * Takes the file's own uses of macros that declared nothing. Among declarations, few such uses are lists: those with
 * numbers, and those of a macro that the including file is meant to define.
 */
export function readLists(uses: readonly Chunk[], isListFile: boolean, program: Program, spec: TableSpec): Sighting[] {
  const { builds } = program;
  const { definitions, root } = builds.directives;
  const listAt = listFinder(builds);
  const calls = uses.flatMap((chunk) => usesIn(chunk, listAt, builds));
  const byList = groupBy(calls, ({ list }) => list);
  const columns = new Map([...byList].map(([list, own]) => [list, columnsOf(own, spec)]));
  const tableOf = new Map<List, List>();
  const listed = calls.filter((call, at) => {
    const { callee, chunk, list } = call;
    const { id, name } = columns.get(list) as Columns;
    const definition = list.definition ?? definitions.get(callee)?.[0];
    const isNumbered = id.length > 0 && !/[a-z]/.test(callee) && (byList.get(list)?.length ?? 0) > 1;
    const isForIncluder = definition?.isDefault && macroOf(definition.text).body.length === 0;
    if (name === undefined || !(isListFile || isForIncluder || (!definition && isNumbered))) return false;
    if (tableOf.has(list)) return true;
    // Macros with no numbers count their places together if one stands for another, or follows it on the next line.
    const before = calls[at - 1];
    const [inner] = callsMadeBy(definition);
    const target = inner && lastOfChain(listAt(inner.callee, chunk), (next) => listAt(next, chunk));
    const partners = [target, isNext(call, before) ? before?.list : undefined];
    // One with numbers joins the macro to which it hands them on as they are.
    const handsOn =
      inner?.values.length === call.values.length &&
      inner.values.every(([first, more]) => first?.kind === "word" && !more);
    const partner =
      id.length > 0
        ? handsOn
          ? target
          : baseOf(list, byList, columns)
        : partners.find((other) => other && !columns.get(other)?.id.length);
    tableOf.set(list, partner ? (tableOf.get(partner) ?? partner) : list);
    return true;
  });
  const annotations = annotationsIn(listed, columns);
  const tables = groupBy(listed, ({ list }) => (annotations.has(list) ? list : (tableOf.get(list) as List)));
  return [...tables].flatMap(([{ name, callee }, own]) => {
    const { start } = own[0].chunk.segments[0];
    const variants = variantsIn(own, callee, columns);
    const read = (view: View): Declared => {
      builds.effort.spend(own.length * 4);
      const scope = scopeIn(program.worldAt(view, start));
      const taken = own.filter((use) => use.isIn(view));
      const found = taken.map((call, at) => {
        const here = program.worldAt(view, start, () => call.chunk.segments[0].order);
        const row = rowOfCall(
          call,
          columns.get(call.list) as Columns,
          at,
          settlerIn(scope, (macro) => here.macro(macro, 0)),
        );
        row.conditions = variants.get(call.callee);
        return moved(call.callee === callee ? row : withMacro(row, call.callee), from(call.chunk.segments[0].start));
      });
      const rows = asList(found, taken);
      for (const [at, row] of rows.entries())
        if (annotations.has((taken[at] as Use).list)) row.unguarded = "a note on another macro's row";
      if (rows.length > 0) scope.declared.tables.push({ kind: "enum", names: [name], path: [], rows });
      return scope.declared;
    };
    return builds.explore(root, read).map(({ result, build }) => ({
      declared: result,
      source: own,
      branch: root,
      isDefault: build === builds.default,
      start,
      locate: from(0),
    }));
  });
}

/**
 * Whoever uses a list may count each macro's rows apart. The rows of the table's own macro have no such field, so they
 * stay as they are when another macro joins them.
 */
function withMacro(row: Found, macro: string): Found {
  return row.place.id.kind === "position" ? { ...row, fields: { ...row.fields, macro } } : row;
}

/** No number is guessed to be an ID where an enum counts the rows, or where the list's first macro has no IDs. */
function columnsByCallee(calls: readonly Call[], spec: TableSpec, isCounted: boolean): Map<string, Columns> {
  const all = [...groupBy(calls, ({ callee }) => callee)].map(
    ([callee, own]) => [callee, columnsOf(own, spec)] as const,
  );
  const byPosition = !spec.id && (isCounted || all[0]?.[1].id.length === 0);
  return new Map(all.map(([callee, columns]) => [callee, byPosition ? { ...columns, id: [] } : columns]));
}

export const impliedRowsOf = memoize(({ tables }: Sighting["declared"]) =>
  tables.flatMap(({ kind, rows }) => (kind === "enum" ? rows.filter(({ place }) => place.id.kind === "implied") : [])),
);

function callsMadeBy(definition: Definition | undefined): Call[] {
  return definition?.text ? callsIn(macroOf(definition.text).body) : [];
}

/** Where `GLOBAL(x)` stands for `CONSTANT(x)` and that for `VALUE(x)`, the rows of all three are those of `VALUE`. */
function lastOfChain(first: List, listOf: (callee: string) => List): List {
  const chain = new Set([first]);
  for (const { definition } of chain) {
    const [inner, other] = callsMadeBy(definition);
    if (inner && !other) chain.add(listOf(inner.callee));
  }
  return [...chain].at(-1) as List;
}

/** The macros from which an enum takes enumerators and no values, with those that they use in turn. */
function countedBy(declared: readonly Sighting[], main: SourceFile, { definitions }: Directives): Set<string> {
  const uses = declared
    .filter((sighting) => impliedRowsOf(sighting.declared).length > 0)
    .flatMap(({ declared, locate }) => impliedRowsOf(declared).map((row) => ({ ...locate(row.place.span), row })));
  const names = new Set<string>();
  for (const [{ start, end }, ...others] of groupBy(uses, (use) => use.start).values()) {
    const unnumbered = others.filter(({ row }) => !row.field?.("value").length);
    if (unnumbered.length * 2 > others.length) names.add(/\w*/.exec(main.text.slice(start, end))?.[0] ?? "");
  }
  for (const name of names)
    for (const { text } of definitions.get(name) ?? [])
      for (const [head] of groupsOf(text ? macroOf(text).body : [])) names.add(head.text);
  return names;
}

function settlerIn(scope: Scope, find = (name: string) => scope.world.macro(name, 0)): (tokens: Token[]) => Meaning {
  return (tokens) => scope.settle(expand(tokens, ({ text }) => find(text), scope.world.effort));
}

function moved(row: Found, locate: (span: Span) => Span): Found {
  const { span, id } = row.place;
  return {
    ...row,
    place: { span: locate(span), id: id.kind === "written" ? { kind: "written", span: locate(id.span) } : id },
  };
}
