// What Protobuf and FlatBuffers have in common: names in scopes, and fields whose defaults are part of the format.
import { once } from "../../../core/memo.js";
import type { FindInclude, SourceFile } from "../includes.js";
import { type Item, ifValid } from "../reading.js";

export interface Schema<Type> {
  /** By their full names. */
  types: Map<string, Type>;
  imports: string[];
}

export const qualify = (scope: string, name: string): string => (scope ? `${scope}.${name}` : name);

/** Finds the type that a name means in a scope. Other files are read only once a name is not found in this one. */
export function typeFinder<Type>(
  own: Schema<Type>,
  path: string,
  include: FindInclude,
  parse: (file: SourceFile) => Schema<Type>,
): (name: string, scope: string) => Type | undefined {
  const everyType = once(() => {
    const schemas = new Map<string, Schema<Type> | undefined>([[path, own]]);
    for (const [from, schema] of schemas) {
      for (const file of schema?.imports.flatMap((name) => include(name, from) ?? []) ?? []) {
        // One that is malformed counts as absent.
        if (!schemas.has(file.path))
          schemas.set(
            file.path,
            ifValid(() => parse(file)),
          );
      }
    }
    return new Map([...schemas.values()].flatMap((schema) => [...(schema?.types ?? [])]));
  });
  return (name, scope) => lookUp(own.types, name, scope) ?? lookUp(everyType(), name, scope);
}

/** In `a.b`, `C` is `a.b.C`, `a.C` or `C`, and `.C` is only `C`. */
function lookUp<Type>(types: ReadonlyMap<string, Type>, name: string, scope: string): Type | undefined {
  if (name[0] === ".") return types.get(name.slice(1));
  for (let outer = scope; ; outer = outer.slice(0, Math.max(0, outer.lastIndexOf(".")))) {
    const found = types.get(qualify(outer, name));
    if (found || !outer) return found;
  }
}

/** One spelling for each floating-point number. `undefined` for a text that is none. */
export function spellFloat(text: string, isSingle: boolean): string | undefined {
  const number = Number(text.replace(/inf(inity)?$/i, "Infinity"));
  if (Number.isNaN(number)) return /^-?nan$/i.test(text) ? "nan" : undefined;
  if (!isSingle) return String(number);
  const spellings = [6, 7, 8, 9].map((digits) => Number(Math.fround(number).toPrecision(digits)));
  return String(spellings.find((short) => Math.fround(short) === Math.fround(number)));
}

/** An item's `fields`, less those that say nothing, and its `field`. */
export function described(
  all: Record<string, string | false | undefined>,
  value?: string,
): Pick<Item, "fields" | "field"> {
  const fields: Record<string, string> = {};
  for (const key in all) if (all[key]) fields[key] = all[key];
  return { fields, field: (path) => [(path === "value" ? value : all[path]) || []].flat() };
}
