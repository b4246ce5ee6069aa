import type { DataNode } from "../../../readers/data/node.js";
import { tablesAt } from "../../../readers/data/tables.js";
import type { Guess, Guesses } from "../../../readers/guess.js";
import { ID_FIELD } from "../../../readers/titles.js";
import { anyGlob } from "../selectors.js";
import { type Shape, shapesIn } from "./shapes.js";

/**
 * Takes every table whose IDs are written. Any list could be a table of positions, so one is taken only if it is asked
 * for, or is all that the file has.
 */
export function guessData(documents: readonly DataNode[], format: Guess["format"], wanted: readonly string[]): Guesses {
  const all = shapesIn(documents);
  const isWanted = anyGlob(wanted);
  const named = all.filter(({ rows }) => tablesAt(documents, rows).some(({ name }) => isWanted(name)));
  const shapes = named.length > 0 ? named : all;
  const guessOf = (some: readonly Shape[]): Guess => ({ format, ...keysFor(some), documents });
  const candidates = shapes.map((shape) => guessOf([shape]));
  if (shapes.some(({ kind }) => kind === "unsure")) return { candidates };
  const written = shapes.filter(({ kind }) => kind === "written");
  if (written.length > 0) return { sure: guessOf(written), candidates };
  return { sure: shapes.length === 1 || named.length > 0 ? guessOf(shapes) : undefined, candidates };
}

function keysFor(shapes: readonly Shape[]): Omit<Guess, "format"> {
  const all = (values: (string | undefined)[]): string[] | undefined => {
    const present = [...new Set(values)].filter((value) => value !== undefined);
    return present.length > 0 ? present : undefined;
  };
  const fields = shapes.flatMap((shape) => shape.fields);
  // Where only some rows have a `value`, or it is an expression, their places stand in for it.
  const unread = shapes.flatMap(({ kind, fields, name }) =>
    kind === "position" ? fields.filter((own) => own !== name) : [],
  );
  return {
    rows: all(shapes.map(({ rows }) => rows)),
    id: all(shapes.map(({ id }) => id)),
    name: all(shapes.map(({ name }) => name)),
    pinned: all(unread.filter((field) => ID_FIELD.test(field))),
    aliases: all(fields.filter((field) => /^alias(es)?$/i.test(field))),
    provisional: all(fields.filter((field) => /^provisional$/i.test(field)).map((field) => `${field} = true`)),
  };
}
