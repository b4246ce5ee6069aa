import { groupBy } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import type { TableSpec } from "../../ledger/table.js";
import { stepsOf } from "../data/path.js";
import { Memory } from "../memory.js";
import { byPlace, type Item, type TableReader } from "../reading.js";
import { isSpare } from "../titles.js";
import { columnsOf } from "./columns.js";
import { type Element, elementsOf } from "./elements.js";
import { firstOf, itemOf, withId } from "./item.js";
import { DISABLED, isDisabled, isKhronosEnum, khronosItems, toolNames } from "./khronos.js";

/** Elements of one tag, whose holders have one tag too. */
type Kin = readonly [Element, ...Element[]];

/** What may tell an element from others of its tag. */
const LABELS = ["name", "Name", "id", "group", "namespace", "type", "kind", "category", "variants"];
const OTHER_NUMBERS = "numbers that are not read as IDs, unless the policy's `rows`, `id` and `name` say so";
const NO_NUMBERS = "names with no numbers, whose order is not guarded unless the policy's `rows` says so";

/** Elements that have a name and a number are the rows of a table, which is named after what holds them. */
export const xmlReader: TableReader = {
  read(text, path, spec, _include, memory = new Memory()) {
    const paths = spec.rows?.map(tagsOf);
    const elements = elementsOf(text, path, memory);
    const all = paths ? elements.filter((element) => paths.some((tags) => isAt(element, tags))) : elements;
    const isKhronos = (element: Element): boolean => !spec.id && !spec.name && isKhronosEnum(element);
    const others = all.filter((element) => element.values.length > 0 && !isKhronos(element));
    const sorts = [...groupBy(others, ({ parent }) => parent?.tag).values()].flatMap((held) =>
      [...groupBy(held, ({ tag }) => tag).values()].map((kin) => ({ tag: kin[0].tag, items: itemsOf(kin, spec) })),
    );
    // Where one holder has rows of two tags, each has numbers of its own.
    const tagsIn = new Map<string, Set<string>>();
    const rows = sorts.flatMap(({ tag, items }) => items.flatMap((item) => (item.unguarded ? [] : { tag, item })));
    for (const { tag, item } of rows) tagsIn.set(item.table, (tagsIn.get(item.table) ?? new Set<string>()).add(tag));
    for (const { tag, item } of rows) if (tagsIn.get(item.table)?.size !== 1) item.table += `.${tag}`;

    const items = [...khronosItems(all.filter(isKhronos)), ...sorts.flatMap((sort) => sort.items)];
    return items.sort(byPlace);
  },
};

/** `ops.op[]`, as a data file's path is written, or `ops/op`. */
function tagsOf(path: string): string[] {
  const steps = stepsOf(path.replace(/^\/+/, "").replaceAll("/", "."));
  return steps.flatMap((step) => (step.kind === "key" ? step.key : step.kind === "members" ? "*" : []));
}

/** Whether an element's own path ends in these tags. */
function isAt(element: Element | undefined, tags: readonly string[]): boolean {
  const tag = tags.at(-1);
  if (!element || (tag !== "*" && tag !== element.tag)) return false;
  return tags.length === 1 || isAt(element.parent, tags.slice(0, -1));
}

/** `wl_shm.format` for `<interface name="wl_shm"><enum name="format">`, and `ops` for a plain `<ops>`. */
function holderName(holder: Element, labelOf: (element: Element) => string): string {
  const names = [labelOf(holder) || holder.tag];
  for (let outer = holder.parent; outer?.parent; outer = outer.parent) names.unshift(labelOf(outer));
  return names.filter(Boolean).join(".");
}

function itemsOf(kin: Kin, spec: TableSpec): Item[] {
  const [{ tag, parent }] = kin;
  if (!parent) return [];
  // In Wayland's protocols, the place of such an element is its opcode.
  const isWayland = /^(request|event)$/.test(tag) && isAt(parent, ["protocol", "interface"]);
  const { ids, names, numbers } = columnsOf(kin, spec);
  const tools = spec.name ? undefined : toolNames(kin);
  const hasIds = ids.length === 0 ? isWayland || spec.rows : kin.some((element) => firstOf(element, ids));
  const isTable = hasIds && (tools || kin.some((element) => firstOf(element, names)));
  const passedOver = numbers
    .filter((title) => !isTable || !ids.includes(title))
    .map((title) => ({ ...itemOf(kin[0], "", `<${parent.tag}><${tag} ${title}>`), unguarded: OTHER_NUMBERS }));
  if (!isTable) {
    const isNamed = (element: Element): boolean => firstOf(element, names) !== undefined;
    const named = ids.length === 0 ? kin.find(isNamed) : undefined;
    const unnumbered = named && named !== kin.findLast(isNamed) ? [itemOf(named, "", `<${parent.tag}><${tag}>`)] : [];
    return [...passedOver, ...unnumbered.map((item) => ({ ...item, unguarded: NO_NUMBERS }))];
  }

  const labelOf = memoize((holder: Element) => firstOf(holder, LABELS)?.text.slice(0, 200) ?? "");
  const tableOf = memoize((holder: Element) => holderName(holder, labelOf) + (isWayland ? `.${tag}` : ""));
  const positions = new Map<string, number>();
  const rows = kin.map((element, n): Item => {
    const table = tableOf(element.parent as Element);
    const [name, id] = [tools?.[n] ?? firstOf(element, names)?.text, firstOf(element, ids)];
    const item = itemOf(
      element,
      table,
      name ?? `<${tag}> ${id?.text ?? ""}`.trim(),
      ids.length ? "implied" : "position",
    );
    const position = positions.get(table) ?? 0;
    positions.set(table, position + 1);
    item.aliases =
      spec.aliases && element.values.flatMap(({ key, text }) => (spec.aliases?.includes(key) && text) || []);
    if (!name) return { ...item, unguarded: "has no name" };
    if (isDisabled(element)) return { ...item, unguarded: DISABLED };
    if (ids.length === 0) return { ...item, kind: "methods", id: position };
    if (isSpare(name)) return { ...item, unguarded: "not given out" };
    return id ? withId(item, element, id) : { ...item, unguarded: "has no ID" };
  });
  return [...passedOver, ...rows];
}
