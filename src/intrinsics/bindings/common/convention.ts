import { InvalidInput } from "../../../core/errors.js";
import type { Definition, Family, Route } from "../../catalog/model.js";
import { omission } from "../../catalog/routes.js";
import { type Operand, type Operation, publicArgs } from "../../ptx/operation.js";

/**
 * One calling convention serves the header, the IR library and the crate that calls it. Only scalars and pointers
 * cross it, because front ends disagree on how an aggregate is passed.
 */
export interface Convention {
  /** The result that is the return value. */
  returned: Operand | undefined;
  /** The results that are written through the first parameters. */
  outputs: readonly Operand[];
  /** The other parameters. An array is passed by pointer, and so is an argument that is written too. */
  inputs: readonly Operand[];
}

export function conventionOf(operation: Operation): Convention {
  const { results } = operation;
  const returned = results.length === 1 && results[0]?.type.kind !== "array" ? results[0] : undefined;
  return { returned, outputs: returned ? [] : results, inputs: publicArgs(operation) };
}

/** Its name in the header and in the IR library. The ledger keeps a catalog ID for ever, so this is stable too. */
export function symbolOf({ id }: Pick<Operation, "id">): string {
  return `ptx_${id}`;
}

export function offered<Member extends Definition>({ entries }: Family<Member>, route: Route): Member[] {
  return entries.filter((entry) => omission(entry, route) === undefined);
}

/** The external symbols that stand for an entry. */
export function externsOf(entry: Definition): readonly string[] {
  const { id, externs, source } = entry;
  const immediate = externs.length > 0 && publicArgs(entry).find((arg) => arg.immediate);
  if (!immediate) return externs;
  throw new InvalidInput({
    path: source.path,
    line: source.line(),
    message: `${id} cannot have \`externs\`: an external function cannot take the immediate \`${immediate.name}\``,
    help: "fix that argument, with an entry for each value, or use `aliases`",
  });
}
