// TableGen has no notion of an ID. Which number is one rests on a record and its classes alone, so that no other record
// can change it.
import type { TableSpec } from "../../ledger/table.js";
import type { RowPlace, Span } from "../layout.js";
import type { Item } from "../reading.js";
import { wordsOf } from "../roles.js";
import { type Instance, isNumeric, type Slot, type Value } from "./tablegen-values.js";

/** The last word of a parameter's or a field's name tells what it holds. */
const ID = /^(id|opcode|opc|op|code|tag|val|value|enc|encoding|number|num|index|idx|kind)$/;
const NAME = /^(name|sym|symbol|mnemonic)$/;
const MEASURE =
  /\b(size|width|bits|bytes|length|len|align|alignment|count|min|max|major|minor|version|cost|latency|cycles|priority|complexity)\b|^num /;
/** A record of such a class belongs to each enum that lists it. */
const CASE = /Case|EnumVal|Enumerant/;
const NO_NUMBER = "a record with no number";

const isCase = ({ classes }: Instance): boolean => classes.some((name) => CASE.test(name));
const contains = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;
const slotsOf = ({ fields, parameters }: Instance): Slot[] => [...fields.values(), ...parameters];
const says = (words: RegExp, { name }: Slot): boolean => words.test(wordsOf(name).at(-1) ?? "");
const spell = ({ string, text }: Value): string => string ?? text;

export function itemsOf(records: readonly Instance[], spec: TableSpec): Item[] {
  const [own, listed] = [new Set(records), new Set<Instance>()];
  const cases = records.flatMap((record) =>
    casesOf(record, own).map((member) => {
      const item = itemOf(listed.has(member) ? { ...member, isImplied: true } : member, spec);
      listed.add(member);
      const table = item.unguarded && !isCase(member) ? undefined : (record.name ?? nameOf(record, spec));
      return { ...item, table: table ?? item.table };
    }),
  );
  const others = records
    .filter((record) => !listed.has(record))
    .flatMap((record) => (record.classes.length > 0 ? itemOf(record, spec) : constantsOf(record)));
  // A record with no number at all could hold an ID only if others of its table do.
  const items = [...cases, ...others];
  const tables = new Set(items.flatMap(({ table, unguarded }) => (unguarded ? [] : table)));
  return items.filter(({ table, unguarded }) => unguarded !== NO_NUMBER || tables.has(table));
}

/** What stands in a record's own lists, as in `I32EnumAttr<"E", "", [A, I32EnumAttrCase<"B", 1>]>`. */
function casesOf(record: Instance, own: ReadonlySet<Instance>): Instance[] {
  if (isCase(record)) return [];
  const lists = slotsOf(record).flatMap(({ type = "list", value }) => (type.startsWith("list") ? value() : []));
  const members = lists.flatMap(({ list = [], isOwn }) => (isOwn ? list.flatMap((value) => value.record ?? []) : []));
  // The text of one that comes from a variable or a class may be in another file.
  const placed = (member: Instance): Instance =>
    member.name || contains(record.span, member.span) ? member : { ...member, span: record.span, isImplied: true };
  return [...new Set(members)].filter((member) => member.isInline || (own.has(member) && isCase(member))).map(placed);
}

/** A record with no class is a table of its own, as in `def Kind { int Any = 0; int Float = 1; }`. */
function constantsOf(record: Instance): Item[] {
  return [...record.fields.values()].filter(isNumber).map((slot) => {
    const span = (!record.isImplied && slot.span) || record.span;
    return { table: record.name ?? "def", name: slot.name, ...numbered(slot.value(), { ...record, span }) };
  });
}

function itemOf(record: Instance, spec: TableSpec): Item {
  // With no type to tell them apart, `let hasFolder = 1` is a flag and `let Opcode = 1` a number.
  const typed = [...record.fields.values()].filter((slot) => slot.type || says(ID, slot));
  const numbers = [...record.parameters, ...typed].filter(isNumber);
  const candidates = new Set(
    numbers.filter((slot) => !MEASURE.test(wordsOf(slot.name).join(" ")) && (slot.value().isOwn || isCase(record))),
  );
  const written = [...candidates].filter((slot) => slot.value().span);
  const told = spec.id
    ? named(spec.id, record)
    : slotsOf(record).find((slot) => candidates.has(slot) && says(ID, slot));
  const id =
    told ?? (spec.id ? undefined : (written[0] ?? [...candidates].find(({ type }) => type?.startsWith("bits"))));
  const [table, name] = [id?.owner ?? record.classes[0] ?? "", nameOf(record, spec)];
  if (!id || !name) {
    const why = id ? "a record with no name" : "a record whose numbers do not look like an ID";
    const hasNumber = numbers.some((slot) => slot.value().isOwn || says(ID, slot));
    const place: RowPlace = { span: record.span, id: { kind: "implied" } };
    return { table, name: name ?? textOf(record), place, unguarded: id || hasNumber ? why : NO_NUMBER };
  }
  // Where no name tells which number is the ID, the others may be parts of it.
  const others = told ? [] : written.filter((slot) => slot.value().span !== id.value().span);
  const fields = Object.fromEntries(others.map((slot) => [slot.name, slot.value().text]));
  // In `def Cmp_GE : I32EnumAttrCase<"GE", 2>`, the string is what the generated enum calls it.
  const symbol = isCase(record) && record.name && nameOf({ ...record, name: undefined }, {});
  return {
    table,
    name,
    ...numbered(id.value(), record),
    fields: symbol ? { ...fields, symbol } : fields,
    field: (path) => [(path === "value" ? id : named([path], record)) ?? []].flat().map((slot) => spell(slot.value())),
  };
}

function numbered({ number, text, span }: Value, record: Instance): Omit<Item, "table" | "name"> {
  const isWritten = span && !record.isImplied && contains(record.span, span);
  const place: RowPlace = { span: record.span, id: isWritten ? { kind: "written", span } : { kind: "implied" } };
  return { kind: "enum", place, ...(number === undefined ? { heldAs: text } : { id: number }) };
}

function isNumber({ type, value }: Slot): boolean {
  return type ? /^(int$|bits<)/.test(type) && value().text !== "?" : isNumeric(value());
}

/** The first of the policy's names that a record has a value for. `2` is the second argument of an unknown class. */
function named(names: readonly string[], record: Instance): Slot | undefined {
  const slots = names.flatMap((name) => slotsOf(record).filter((slot) => slot.name.replace("argument ", "") === name));
  return slots.find((slot) => slot.value().text !== "?");
}

/** One with no name of its own goes by a string among its arguments, or by the record that it names. */
function nameOf(record: Instance, spec: Pick<TableSpec, "name">): string | undefined {
  const told = spec.name && named(spec.name, record);
  if (told || record.name) return told ? spell(told.value()) : record.name;
  const given = [...record.parameters, ...record.fields.values()].filter(
    (slot) => !/^(int$|bit$|bits<|list<|dag$)/.test(slot.type ?? "") && slot.value().isOwn,
  );
  const values = [...given.filter((slot) => says(NAME, slot)), ...given].map((slot) => slot.value());
  const isWord = ({ string, text }: Value): boolean =>
    string ? !/\s/.test(string) : !record.isInline && /^[a-z_]\w*$/i.test(text);
  const found = values.find(isWord) ?? values.find(({ string }) => string);
  return found && spell(found);
}

function textOf({ classes, parameters }: Instance): string {
  const own = parameters.filter(({ owner }) => owner === classes.at(-1));
  return `${classes.at(-1)}<${own.map((slot) => slot.value().text).join(", ")}>`;
}
