// The tables that only the preprocessor sees: `#define`s of numbers, and lists of macro calls.
import { groupBy } from "../../../core/group.js";
import type { TableSpec } from "../../ledger/table.js";
import type { SourceFile } from "../includes.js";
import type { Span } from "../layout.js";
import type { View } from "./build.js";
import { readDefine } from "./constants.js";
import { type Definition, PACKING } from "./directives.js";
import { type Call, type Columns, callsIn, columnsOf, listIn, namedApart, rowOfCall } from "./lists.js";
import { expand, type Macro, macroOf } from "./macros.js";
import { remembering } from "./memory.js";
import type { Chunk } from "./outline.js";
import { type Program, scopeIn } from "./program.js";
import type { Declared, Found, Meaning, Scope } from "./scope.js";
import { type List, listFinder } from "./sections.js";
import type { Sighting } from "./tables.js";
import type { Token } from "./tokens.js";
import { annotationsIn, isNext, type Use, usesIn } from "./uses.js";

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
export function readDefines(program: Program, main: SourceFile, spec: TableSpec): Sighting[] {
  const { builds } = program;
  const sightings: Sighting[] = [];
  const isDefined = (name: string): boolean => Boolean(builds.default.definitionOf(name, Infinity)?.text);
  const callsOf = (macro: Macro): Call[] => (macro.body[1]?.text === "(" ? listIn(macro, isDefined) : []);
  // Most `#if`s choose among attributes, and their builds need not be found.
  const mayHoldIds = (macro: Macro): boolean =>
    macro.parameters
      ? callsOf(macro).length > 0
      : !/^(|extern|__attribute__|__declspec|".*)$/.test(macro.body[0]?.text ?? "");
  for (const [name, all] of builds.directives.definitions) {
    const isOwn = (definition?: Definition): definition is Definition =>
      definition?.file === main && definition.text !== "";
    if (name === PACKING || !all.some((each) => isOwn(each) && mayHoldIds(macroOf(each.text)))) continue;
    const read = (view: View): Pick<Sighting, "declared" | "locate"> | undefined => {
      const definition = view.definitionOf(name, Infinity);
      if (!isOwn(definition)) return undefined;
      const [macro, world, locate] = [macroOf(definition.text), program.worldAt(view), from(definition.start)];
      const calls = callsOf(macro);
      if (calls.length === 0) return macro.parameters ? undefined : { declared: definedAs(name, world, ""), locate };
      const scope = scopeIn(world);
      const columns = columnsByCallee(calls, spec);
      const rows = calls.map((call, at) => {
        const row = rowOfCall(call, columns.get(call.callee) as Columns, at, settlerIn(scope));
        const parameter = macro.parameters?.indexOf(call.callee) ?? -1;
        if (call.callee === calls[0]?.callee) return row;
        return withMacro(row, parameter < 0 ? call.callee : `parameter ${parameter + 1}`);
      });
      scope.declared.tables.push({ kind: "enum", names: [macro.name], path: [], rows: namedApart(rows) });
      return { declared: scope.declared, locate };
    };
    const { root } = builds.directives;
    for (const { result, build } of builds.explore(root, read))
      if (result) sightings.push({ ...result, source: all, branch: root, isDefault: build === builds.default });
  }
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
    const [inner] = definition?.text ? callsIn(macroOf(definition.text).body) : [];
    const target = inner && listAt(inner.callee, chunk);
    const partners = [target, isNext(call, before) ? before?.list : undefined];
    // One with numbers joins the macro to which it hands them on as they are.
    const handsOn =
      inner?.values.length === call.values.length &&
      inner.values.every(([first, more]) => first?.kind === "word" && !more);
    const partner =
      id.length > 0 ? handsOn && target : partners.find((other) => other && !columns.get(other)?.id.length);
    tableOf.set(list, partner ? (tableOf.get(partner) ?? partner) : list);
    return true;
  });
  const annotations = annotationsIn(listed, columns);
  const tables = groupBy(listed, ({ list }) => (annotations.has(list) ? list : (tableOf.get(list) as List)));
  return [...tables].flatMap(([{ name, callee }, own]) => {
    const read = (view: View): Declared => {
      builds.effort.spend(own.length * 4);
      const scope = scopeIn(program.worldAt(view));
      const taken = own.filter(({ chunk }) => view.takes(chunk.branch));
      const found = taken.map((call, at) => {
        const order = call.chunk.segments[0].order;
        const row = rowOfCall(
          call,
          columns.get(call.list) as Columns,
          at,
          settlerIn(scope, (macro) => view.macro(macro, order)),
        );
        return moved(call.callee === callee ? row : withMacro(row, call.callee), from(call.chunk.segments[0].start));
      });
      const rows = namedApart(found);
      for (const [at, row] of rows.entries()) {
        const { list, tokens } = taken[at] as Use;
        if (tokens[0]?.expanded) row.place.id = { kind: "implied" };
        if (annotations.has(list)) row.unguarded = "a note on another macro's row";
      }
      if (rows.length > 0) scope.declared.tables.push({ kind: "enum", names: [name], path: [], rows });
      return scope.declared;
    };
    return builds.explore(root, read).map(({ result, build }) => ({
      declared: result,
      source: own,
      branch: root,
      isDefault: build === builds.default,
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

function columnsByCallee(calls: readonly Call[], spec: TableSpec): Map<string, Columns> {
  return new Map([...groupBy(calls, ({ callee }) => callee)].map(([callee, own]) => [callee, columnsOf(own, spec)]));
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
