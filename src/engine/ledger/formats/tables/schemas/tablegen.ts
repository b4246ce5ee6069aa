import { groupBy } from "../../../../../core/group.js";
import { byText } from "../../../../../core/memo.js";
import type { TableSpec } from "../../../table.js";
import { type FindInclude, NO_INCLUDES, type SourceFile } from "../includes.js";
import type { RowPlace, Span } from "../layout.js";
import type { Item, TableReader } from "../reading.js";
import { wordsOf } from "../roles.js";
import { type Load, Records } from "./tablegen-records.js";
import { type Definition, parseTableGen, preprocess, TABLEGEN } from "./tablegen-syntax.js";
import { type Instance, isNumeric, type Slot } from "./tablegen-values.js";
import { type Token, tokenize } from "./tokens.js";
import { ifValid } from "./types.js";

/** The last word of a parameter's or a field's name tells what it holds. */
const ID = /^(id|opcode|opc|op|code|tag|val|value|enc|encoding|number|num|index|idx|kind)$/;
const NAME = /^(name|sym|symbol|mnemonic)$/;
const MEASURE =
  /^(size|width|bits|bytes|length|len|align|alignment|count|num|min|max|major|minor|version|cost|latency|cycles|priority|complexity)$/;
/** A record of such a class belongs to each enum that lists it. */
const CASE = /Case|EnumVal|Enumerant/;

/** MLIR's flags, whose classes are seldom in the repository. Its other cases have their values as arguments. */
const STAND_INS: [RegExp, string][] = [
  [/BitEnum(Attr)?CaseBit$/, "class _<string sym, int pos, string str = sym> { int value = !shl(1, pos); }"],
  [/BitEnum(Attr)?CaseNone$/, "class _<string sym, string str = sym> { int value = 0; }"],
];
const MAX_MACROS = 8;

/** Each record with a number is a row, in the table of the class that declares that number. */
export const tableGenReader: TableReader = {
  read(text, path, spec, include) {
    const file = { path, text };
    const tokens = tokenize(file, TABLEGEN);
    const items = buildsOf(tokens).flatMap((macros) => {
      const alone = readBuild(file, tokens, new Set(macros), spec, NO_INCLUDES);
      const needsMore = alone.isUnsettled && tokens.some((token) => token.text === "include");
      return (needsMore ? readBuild(file, tokens, new Set(macros), spec, include) : alone).items;
    });
    const rows = [...groupBy(items, ({ table, name }) => `${table}\n${name}`).values()].map(joinBuilds);
    return rows.sort((a, b) => (a.place?.span.start ?? 0) - (b.place?.span.start ?? 0));
  },
};

/** The macros that each build defines: none, each alone, and all. An include guard is no choice. */
function buildsOf(tokens: readonly Token[]): string[][] {
  const named = (directive: RegExp): Set<string> =>
    new Set(tokens.flatMap(({ text }) => directive.exec(text)?.[1] ?? []));
  const defined = named(/^#define\s+(\w+)/);
  const macros = [...named(/^#ifn?def\s+(\w+)/)].filter((macro) => !defined.has(macro));
  return [[], ...macros.slice(0, MAX_MACROS).map((macro) => [macro]), ...(macros.length > 1 ? [macros] : [])];
}

function joinBuilds(namesakes: [Item, ...Item[]]): Item {
  const [first = namesakes[0], ...others] = namesakes.filter(({ unguarded }) => !unguarded);
  const idOf = ({ id, heldAs }: Item): string => String(id ?? heldAs);
  const otherIds = [...new Set(others.map(idOf))].filter((id) => id !== idOf(first));
  return otherIds.length > 0 ? { ...first, otherIds } : first;
}

function readBuild(
  file: SourceFile,
  tokens: readonly Token[],
  macros: Set<string>,
  spec: TableSpec,
  include: FindInclude,
): { items: Item[]; isUnsettled: boolean } {
  const parse = (source: SourceFile, own = tokenize(source, TABLEGEN) as readonly Token[]) =>
    parseTableGen(source, preprocess(source, own, macros));
  const loaded = new Set([file.path]);
  const load: Load = (name, from) => {
    const found = include(name, from);
    if (!found || loaded.has(found.path)) return undefined;
    loaded.add(found.path);
    return { path: found.path, statements: ifValid(parse, found) ?? [] };
  };
  const standIn = byText((name) =>
    parse({ path: file.path, text: STAND_INS.find(([names]) => names.test(name))?.[1] ?? "" }),
  );
  const records = new Records(file, load, (name) => standIn(name)[0] as Definition | undefined);
  records.run(parse(file, tokens));
  const items = itemsOf(records.own, spec);
  for (const { name, span } of records.skipped) {
    const unguarded = "a statement whose records cannot be worked out";
    items.push({ table: "statements", name, unguarded, place: { span, id: { kind: "implied" } } });
  }
  return {
    items,
    isUnsettled: records.missing.size + records.skipped.length > 0 || items.some(({ heldAs }) => heldAs),
  };
}

function itemsOf(records: readonly Instance[], spec: TableSpec): Item[] {
  const [own, listed] = [new Set(records), new Set<Instance>()];
  const cases = records.flatMap((record) =>
    casesOf(record, own).map((member) => {
      const item = itemOf(member, spec, listed.has(member));
      listed.add(member);
      return item.unguarded && !isCase(member)
        ? item
        : { ...item, table: record.name ?? nameOf(record, spec) ?? item.table };
    }),
  );
  const items = [...cases, ...records.filter((record) => !listed.has(record)).map((record) => itemOf(record, spec))];
  // A record with no number at all could hold an ID only if others of its table do.
  const tables = new Set(items.flatMap(({ table, unguarded }) => (unguarded ? [] : table)));
  return items.filter(({ table, unguarded }) => unguarded !== NO_NUMBER || tables.has(table));
}

const NO_NUMBER = "a record with no number";
const isCase = ({ classes }: Instance): boolean => classes.some((name) => CASE.test(name));

/** What stands in a record's own lists, as in `I32EnumAttr<"E", "", [A, I32EnumAttrCase<"B", 1>]>`. */
function casesOf(record: Instance, own: ReadonlySet<Instance>): Instance[] {
  if (isCase(record)) return [];
  const lists = slotsOf(record)
    .filter(({ type = "list" }) => type.startsWith("list"))
    .map((slot) => slot.value());
  const members = lists.flatMap(({ list = [], isOwn }) => (isOwn ? list.flatMap((value) => value.record ?? []) : []));
  // The text of one that comes from a variable or a class may be in another file.
  const placed = (member: Instance): Instance =>
    member.name || contains(record.span, member.span) ? member : { ...member, span: record.span, isImplied: true };
  return [...new Set(members)].filter((member) => member.isInline || (own.has(member) && isCase(member))).map(placed);
}

const contains = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;
const slotsOf = ({ fields, parameters }: Instance): Slot[] => [...fields.values(), ...parameters];
const says = (words: RegExp, { name }: Slot): boolean => words.test(wordsOf(name).at(-1) ?? "");
const measures = ({ name }: Slot): boolean =>
  name !== "num" && wordsOf(name).some((word, at) => MEASURE.test(word) && (word !== "num" || at === 0));
const chosen = (names: readonly string[], slots: readonly Slot[]): Slot | undefined =>
  names.flatMap((name) => slots.find((slot) => slot.name === name) ?? [])[0];

/** The choice of the ID rests on the record and its classes alone, so that no other record can change it. */
function itemOf(record: Instance, spec: TableSpec, isRepeated = false): Item {
  const slots = slotsOf(record);
  const isNumber = (slot: Slot): boolean => (slot.type ? /^(int$|bits<)/.test(slot.type) : isNumeric(slot.value()));
  // With no type to tell them apart, `let hasFolder = 1` is a flag and `let Opcode = 1` a number.
  const numbers = [...record.parameters, ...record.fields.values()].filter(
    (slot) =>
      isNumber(slot) && (slot.type || record.parameters.includes(slot) || says(ID, slot)) && slot.value().text !== "?",
  );
  const candidates = numbers.filter(
    (slot) => !measures(slot) && (slot.value().isOwn || (isCase(record) && says(ID, slot))),
  );
  const slot = spec.id
    ? chosen(spec.id, slots)
    : (slots.find((one) => candidates.includes(one) && says(ID, one)) ?? candidates[0]);
  const name = nameOf(record, spec);
  const place: RowPlace = { span: record.span, id: { kind: "implied" } };
  const table = slot?.owner ?? record.classes[0] ?? "def";
  if (!slot || !name || slot.value().text === "?") {
    const text = `${record.classes.at(-1)}<${record.parameters
      .filter(({ owner }) => owner === record.classes.at(-1))
      .map((one) => one.value().text)
      .join(", ")}>`;
    const why = slot && !name ? "a record with no name" : "a record whose numbers do not look like an ID";
    const hasNumber = numbers.some((one) => one.value().isOwn || says(ID, one));
    return { table, name: name ?? text, place, unguarded: hasNumber ? why : NO_NUMBER };
  }
  const { number, text, span } = slot.value();
  if (span && !record.isImplied && !isRepeated && contains(record.span, span)) place.id = { kind: "written", span };
  // Where no name tells which number is the ID, the others may be parts of it.
  const others =
    spec.id || says(ID, slot) ? [] : candidates.filter((one) => one.value().span && one.value().span !== span);
  return {
    table,
    kind: "enum",
    name,
    ...(number === undefined ? { heldAs: text } : { id: number }),
    fields: Object.fromEntries(others.map((one) => [one.name, one.value().text])),
    field: (path) => {
      const value = (path === "value" ? slot : chosen([path], slots))?.value();
      return value ? [value.string ?? value.text] : [];
    },
    place,
  };
}

/** One with no name of its own goes by a string among its arguments, or else by the record that it names. */
function nameOf(record: Instance, spec: TableSpec): string | undefined {
  const named = spec.name && chosen(spec.name, slotsOf(record))?.value();
  if (named || record.name) return named ? (named.string ?? named.text) : record.name;
  const given = [...record.parameters, ...record.fields.values()].filter(
    (slot) => !/^(int$|bit$|bits<|list<|dag$)/.test(slot.type ?? "") && slot.value().isOwn,
  );
  const values = [...given.filter((slot) => says(NAME, slot)), ...given].map((slot) => slot.value());
  const word = values.find(({ string, text }) =>
    string ? !/\s/.test(string) : !record.isInline && /^[a-z_]\w*$/i.test(text),
  );
  return word ? (word.string ?? word.text) : values.find(({ string }) => string)?.string;
}
