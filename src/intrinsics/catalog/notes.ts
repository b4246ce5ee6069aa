import type { Definition, Note } from "./model.js";

type Subject = Pick<Definition, "instruction" | "args" | "results">;

/** Reads a note's `when`: terms that must all hold, each of them `word`, `word|word`, or either after `!`. */
export function parseCondition(when: string): Note["when"] {
  return (when.match(/\S+/g) ?? []).map((term) => ({
    words: term.replace(/^!/, "").split("|"),
    present: !term.startsWith("!"),
  }));
}

/** The words of an entry are the parts of its instruction, and `$name` for each operand that callers see. */
export function appliesTo({ instruction, args, results }: Subject, { when }: Note): boolean {
  const parts = `.${instruction}.`;
  const has = (word: string): boolean =>
    word.startsWith("$")
      ? [...args, ...results].some(({ name, fixed }) => `$${name}` === word && fixed === undefined)
      : parts.includes(`.${word}.`);
  return when.every(({ words, present }) => words.some(has) === present);
}

/** An entry's description, followed by those of its family's notes that are true of it. */
export function fullDescription(entry: Definition): string {
  const notes = (entry.familyNotes ?? []).filter((note) => appliesTo(entry, note));
  return [entry.description, ...notes.map(({ text }) => text)].filter(Boolean).join("\n\n");
}
