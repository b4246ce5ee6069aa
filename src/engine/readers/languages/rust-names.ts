import type { Value } from "./values.js";

export const INTEGER = /^[iu](8|16|32|64|128|size)$/;
const C_TYPES = new Map([
  ["c_schar", "i8"],
  ["c_uchar", "u8"],
  ["c_short", "i16"],
  ["c_ushort", "u16"],
  ["c_int", "i32"],
  ["c_uint", "u32"],
]);

export interface RustScope {
  /** `a::b::` inside `mod a { mod b {`. */
  module: string;
  /** The full name of what `Self` is. */
  self?: string;
}

interface Definition {
  type(): string;
  value(): Value;
}

/** A file's constants, variants and type aliases, by their full names. */
export class RustNames {
  private readonly definitions = new Map<string, Definition>();
  private readonly aliases = new Map<string, string>();
  /** What each module takes from the one around it. */
  private readonly imports = new Set<string>();

  constructor(private readonly isCrateRoot: boolean) {}

  /** A name that is defined twice has a value for each build, and so no one value. */
  define(path: string, type: () => string, value: () => Value): void {
    this.definitions.set(path, { type, value: this.definitions.has(path) ? () => ({}) : value });
  }

  alias(path: string, type: string): void {
    this.aliases.set(path, this.aliases.has(path) ? "?" : type);
  }

  importFromSuper(names: readonly string[], { module }: RustScope): void {
    for (const name of names) this.imports.add(module + name);
  }

  definitionOf(path: string, scope: RustScope): Definition | undefined {
    return this.find(this.definitions, path, scope);
  }

  /** The type that an alias stands for. */
  resolve(type: string, scope: RustScope): string {
    let name = type;
    for (let steps = 0; steps < 8 && !INTEGER.test(name); steps++)
      name = this.find(this.aliases, name, scope) ?? C_TYPES.get(name.split("::").at(-1) as string) ?? name;
    return name;
  }

  private find<Known>(known: ReadonlyMap<string, Known>, path: string, { module, self }: RustScope): Known | undefined {
    const [first = "", ...others] = path.split("::");
    const [outer, rest] = [{ module: module.replace(/[^:]*::$/, "") }, others.join("::")];
    if (first === "Self") return known.get(`${self}::${rest}`);
    if (first === "self") return known.get(module + rest);
    if (first === "crate") return this.isCrateRoot ? known.get(rest) : undefined;
    if (first === "super") return module ? this.find(known, rest, outer) : undefined;
    const isImported = module && (this.imports.has(module + first) || this.imports.has(`${module}*`));
    return known.get(module + path) ?? (isImported ? this.find(known, path, outer) : undefined);
  }
}
