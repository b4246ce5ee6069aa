import type { Span } from "../layout.js";
import type { Binding } from "./tablegen-syntax.js";
import type { Instance, Slot, Value } from "./tablegen-values.js";

export interface Scope {
  /** Its local variables. At the top of a file there are none, and a `defvar` is global. */
  variables?: Map<string, Pick<Slot, "value">>;
  outer?: Scope;
  /** The `let`s around it, outermost first. */
  lets: [Binding, Scope][];
  /** What the `defm`s around it do to each record once it is made: they add classes, and apply their `let`s. */
  finish?: (record: Instance) => void;
  /** The record whose fields it can name. */
  record?: Instance;
  isClass?: boolean;
  /** The `foreach` or `defm` that repeats it. */
  origin?: Span;
}

export function inside(outer: Scope, name?: string, value?: Value): Scope {
  return { ...outer, outer, variables: new Map(name && value ? [[name, { value: () => value }]] : []) };
}

export function lookUp(name: string, scope: Scope): Value | undefined {
  let slot = scope.variables?.get(name) ?? scope.record?.fields.get(name);
  for (let outer = scope.outer; outer; outer = outer.outer) slot ??= outer.variables?.get(name);
  return slot?.value();
}
