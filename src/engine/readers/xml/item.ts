import { byText } from "../../../core/memo.js";
import { cReader } from "../c/reader.js";
import { NO_INCLUDES } from "../includes.js";
import { type Id, parseId } from "../numbers.js";
import type { Item } from "../reading.js";
import { type Element, type Value, valueIn } from "./elements.js";

/** `(~0U)`, `1 << 3` or `0x10u`, but not a range such as `5-9`, or a date. */
const C_EXPRESSION = /^(?=[(~]|.*<<|\w+[uUlL]$)[\s\da-fA-FxXuUlL()~<|+-]{1,200}$/;

const valueInC = byText((text): { id?: Id } => ({
  id: cReader.read(`#define VALUE ${text}\n`, "value.h", { format: "c" }, NO_INCLUDES)[0]?.id,
}));

/** An element as an item with no ID yet. It has the fields of what holds it, such as an extension's `provisional`. */
export function itemOf(element: Element, table: string, name: string, kind: "implied" | "position" = "implied"): Item {
  const field = (key: string, from: Element | undefined = element): string[] => {
    const values = from.values.filter((value) => value.key === key).map(({ text }) => text);
    return values.length > 0 || !from.parent ? values : field(key, from.parent);
  };
  return { table, name, field, place: { span: element, id: { kind } } };
}

/** Gives an item the ID that one of its element's values says. A bit's number is not the ID, so no merge may write it. */
export function withId(item: Item, element: Element, value: Value): Item {
  const { key, text } = value;
  const number = parseId(text) ?? (C_EXPRESSION.test(text) ? valueInC(text).id : undefined);
  const isBit = key === "bitpos" || key === "bit";
  if (element.values.findLast((other) => other.key === key) !== value) item.flaw = "gives its ID more than once";
  else if (number === undefined) item.heldAs = `${isBit ? "bit " : ""}${spelling(text)}`;
  else if (!isBit) item.id = number;
  else if (number < 0 || number > 511) item.flaw = `has the bit \`${text}\`, which no number has`;
  else Object.assign(item, { id: 1n << BigInt(number), written: `0x${(1n << BigInt(number)).toString(16)}` });
  if (!isBit) item.place.id = { kind: "written", span: value };
  return item;
}

/** `1000.0f` and `1000.00F` are one value. */
function spelling(text: string): string {
  return /^-?\d+\.\d+[fF]$/.test(text) ? `${Number.parseFloat(text)}f` : text.replaceAll(" ", "");
}

/** The first of these that an element has. */
export function firstOf(element: Element, keys: readonly string[]): Value | undefined {
  for (const key of keys) {
    const value = valueIn(element, key);
    if (value?.text) return value;
  }
  return undefined;
}
