import { laidAt, Mistake } from "../mistake.js";
import { prose } from "./prose.js";
import type { Fields } from "./schema.js";
import { type Bindings, Renderer } from "./template.js";
import type { Variant } from "./variants.js";

export type TextKey = Exclude<keyof Fields, "operands" | "vars" | "omit" | "layouts" | "typical">;

/** One variant's fields, with their templates filled in. A `Mistake` names the field at fault. */
export class FieldReader {
  private readonly renderer: Renderer;

  constructor(
    private readonly fields: Variant["fields"],
    bindings: Bindings,
  ) {
    this.renderer = new Renderer(bindings, fields.vars);
  }

  /** Empty if the field is absent. */
  text(key: TextKey, separator = " "): string {
    const value = this.fields[key];
    return value === undefined
      ? ""
      : this.render(key, typeof value === "string" ? value : value.join(separator)).trim();
  }

  required(key: TextKey, what: string, separator?: string): string {
    const value = this.text(key, separator);
    if (value !== "") return value;
    throw new Mistake(`\`${key}\` is ${key in this.fields ? "blank" : "missing"}`, `write ${what}`, [key]);
  }

  /** The prose under a name in one of the tables. */
  member(key: "operands" | "omit" | "layouts" | "typical", name: string): string {
    const table: Record<string, string> = this.fields[key] ?? {};
    return Object.hasOwn(table, name) ? prose(this.render(key, table[name] ?? "")) : "";
  }

  /** Fills in a template that the field `key` leads to. */
  render(key: string, template: string): string {
    try {
      return this.renderer.render(template);
    } catch (error) {
      throw laidAt(key, error);
    }
  }
}
