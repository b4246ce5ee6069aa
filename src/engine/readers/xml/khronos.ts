// The `<enum>`s of Khronos's registries, valued as their own generators value them.
import { groupBy } from "../../../core/group.js";
import { sha256 } from "../../../core/hash.js";
import { memoize } from "../../../core/memo.js";
import { Derived } from "../memory.js";
import { parseId } from "../numbers.js";
import { type Item, withAliases } from "../reading.js";
import { type Element, PIECE_DEPTH, valueIn } from "./elements.js";
import { firstOf, itemOf, withId } from "./item.js";

const FIRST_EXTENSION_VALUE = 1_000_000_000;
const VALUES_PER_EXTENSION = 1000;
const MAX_ALIAS_STEPS = 8;
export const DISABLED = "in a disabled extension";

const textOf = (element: Element | undefined, key: string): string | undefined =>
  element && valueIn(element, key)?.text;

export function isKhronosEnum({ tag, parent }: Element): boolean {
  return (
    tag === "enum" && (parent?.tag === "require" || (parent?.tag === "enums" && parent.parent?.tag === "registry"))
  );
}

/** Such an extension is in no header. It only keeps numbers for later. */
export function isDisabled(extension: Element | undefined): boolean {
  return textOf(extension, "supported") === "disabled";
}

export function khronosItems(enums: readonly Element[]): Item[] {
  const isOff = memoize((holder: Element) => isDisabled(holder.parent));
  const [live, disabled] = [false, true].map((wanted) =>
    groupBy(
      enums.filter((element) => isOff(element.parent as Element) === wanted),
      nameOf,
    ),
  ) as [ByName, ByName];
  for (const some of [live, disabled]) some.delete("");
  const names = new Map<string, Meaning>();
  const surroundingsOf = surroundingsFinder();
  live.forEach((elements, name) => {
    const needs = (elements as unknown[]).concat(elements.map(surroundingsOf));
    names.set(
      name,
      meanings.of(elements[0], needs, () => meaningOf(name, elements)),
    );
  });
  const found: Item[] = [];
  const aliases: { row: Item; name: string }[] = [];
  names.forEach(({ items, target, element }, name) => {
    const row = target === undefined ? items[0] : rowOf(name, names);
    if (row && row.name !== name) aliases.push({ row, name });
    else if (!row && target && !live.has(target)) {
      // It may take up a value that a disabled extension keeps.
      const [kept] = definitionsOf(name, disabled.get(target) ?? []);
      const value = kept?.id === undefined ? { heldAs: target } : { id: kept.id };
      found.push({ ...itemOf(element, tableOf(element, name), name), ...value });
    } else for (const item of items) found.push(item);
  });
  disabled.forEach(({ 0: element }, name) => {
    if (!live.has(name) && textOf(element, "extends"))
      found.push(Object.assign(itemOf(element, "extensions", name), { unguarded: DISABLED }));
  });
  const aliasesOf = groupBy(aliases, ({ row }) => row);
  return found.map((item) => {
    const own = aliasesOf.get(item)?.map(({ name }) => name);
    return own ? withAliases(item, own) : item;
  });
}

type ByName = Map<string, [Element, ...Element[]]>;

const nameOf = (element: Element): string => textOf(element, "name") ?? "";
const meanings = new Derived<Meaning>();

/** Gives all that an element inherits from outside its piece, as one text. */
function surroundingsFinder(): (element: Element) => string {
  const textsOf = memoize(({ tag, values, parent }: Element): string =>
    sha256(JSON.stringify([parent && textsOf(parent), tag, values.map(({ key, text }) => [key, text])])),
  );
  return (element) => {
    let outer = element;
    while (outer.depth >= PIECE_DEPTH) outer = outer.parent as Element;
    return textsOf(outer);
  };
}

/** All that the elements with one name say of it. */
interface Meaning {
  element: Element;
  items: Item[];
  /** The name of which it is an alias. */
  target?: string;
}

function meaningOf(name: string, elements: readonly [Element, ...Element[]]): Meaning {
  // Early registries give the other name as the `value`.
  const targets = elements.map((element) => firstOf(element, ["alias", "value"])?.text ?? "");
  const target = targets.find((text) => /^[A-Za-z_]\w*$/.test(text));
  return { element: elements[0], items: definitionsOf(name, elements), target };
}

/** The row to which a name leads, through any aliases. Names that lead in a circle stay as they are. */
function rowOf(name: string, names: ReadonlyMap<string, Meaning>): Item | undefined {
  let meaning = names.get(name);
  const own = meaning?.items[0];
  let row = own;
  for (let steps = 0; meaning?.target !== undefined; steps++) {
    if (steps > MAX_ALIAS_STEPS) return own;
    meaning = names.get(meaning.target);
    const next = meaning?.items[0];
    // OpenGL's aliases have values of their own, which may differ.
    const differs = row?.id !== undefined && (row.table !== next?.table || `${row.id}` !== `${next.id}`);
    if (differs || row?.otherIds) break;
    row = next ?? row;
  }
  return row;
}

/** Several extensions may define one name. It has two values rightly only where each is for its own `api`. */
function definitionsOf(name: string, elements: readonly Element[]): Item[] {
  const all = elements.flatMap((element) => definition(element, name) ?? []);
  if (all.length < 2) return all;
  const byValue = groupBy(all, ({ table, id, heldAs }) => `${table} ${id ?? heldAs}`);
  const [first, ...others] = [...byValue.values()].map(([item]) => item) as [Item, ...Item[]];
  const isVariant = (other: Item): boolean => `${other.field?.("api")}` !== `${first.field?.("api")}`;
  if (others.length === 0 || !others.every(isVariant)) return [first, ...others];
  return [{ ...first, otherIds: others.map(({ id, heldAs }) => String(id ?? heldAs)) }];
}

/** `undefined` for an element that only mentions a name, or gives it a string. */
function definition(element: Element, name: string): Item | undefined {
  const value = firstOf(element, ["value", "bitpos", "offset"]);
  if (!value || value.text.startsWith('"')) return undefined;
  const item = itemOf(element, tableOf(element, name), name);
  if (name.endsWith("_SPEC_VERSION")) return { ...item, table: "extensions", unguarded: "an extension's version" };
  if (value.key !== "offset") return withId(item, element, value);

  const extension = parseId(textOf(element, "extnumber") ?? textOf(element.parent?.parent, "number") ?? "");
  const offset = parseId(value.text);
  if (extension === undefined || offset === undefined)
    return { ...item, flaw: "needs whole numbers for its `offset` and for its extension" };
  const id = FIRST_EXTENSION_VALUE + (Number(extension) - 1) * VALUES_PER_EXTENSION + Number(offset);
  item.id = textOf(element, "dir") === "-" ? -id : id;
  return item;
}

/** A constant, such as `VK_UUID_SIZE`, is a table by itself, since any other may have its value. */
function tableOf(element: Element, name: string): string {
  const holder = element.parent as Element;
  const own = holder.tag === "enums" ? (firstOf(holder, ["name", "group", "namespace"])?.text ?? "enums") : name;
  return textOf(element, "extends") ?? (/^(API )?Constants\b|^SpecialNumbers$/.test(own) ? name : own);
}

/** SPIR-V's registry names a tool by `vendor` and `tool`, and gives some vendors several IDs: `ARM`, then `ARM (2)`. */
export function toolNames(elements: readonly Element[]): string[] | undefined {
  if (!elements.every((element) => element.tag === "id" && textOf(element, "vendor"))) return undefined;
  const seen = new Map<string, number>();
  return elements.map((element) => {
    const name = ["vendor", "tool"].flatMap((key) => textOf(element, key) ?? []).join(" ");
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return count > 1 ? `${name} (${count})` : name;
  });
}
