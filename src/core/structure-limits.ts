// These run before a parser does, since a small file can hold a structure that fills the memory or the stack.
import { InvalidInput } from "./errors.js";
import { lineAt, plural } from "./text.js";

export const MAX_NESTING = 32;
/** TableGen's patterns take three levels for each of their own. */
export const MAX_JSON_NESTING = 256;

const HELP = "check that this is the right file";
const DEEP_KEY = new RegExp(
  String.raw`^[ \t[]*(?:(?:[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*')[ \t]*\.[ \t]*){${MAX_NESTING}}`,
  "m",
);

/** The parser limits brackets by itself, but not the dots of a key. */
export function limitTomlKeys(text: string, path: string): void {
  const at = text.search(DEEP_KEY);
  if (at !== -1) throw tooDeep(path, lineAt(text, at), MAX_NESTING);
}

export function limitJson(text: string, path: string, maxValues: number): void {
  for (let at = 0, depth = 0, values = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === "]" || character === "}") depth--;
    else if (character === "," || character === "[" || character === "{") {
      if (character !== "," && ++depth > MAX_JSON_NESTING) throw tooDeep(path, lineAt(text, at), MAX_JSON_NESTING);
      if (++values <= maxValues) continue;
      const message = `the file holds more than the limit of ${plural(maxValues, "value")}`;
      throw new InvalidInput({ path, message, help: HELP });
    }
  }
}

export function tooDeep(path: string, line: number, levels: number): InvalidInput {
  return new InvalidInput({ path, line, message: `this nests deeper than the limit of ${levels} levels`, help: HELP });
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === "\\") before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}
