import { findNodeAtLocation, type JSONPath, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { parse, TomlError } from "smol-toml";
import { InvalidInput } from "./errors.js";
import { limitJson, limitTomlKeys, MAX_NESTING, tooDeep } from "./structure-limits.js";
import { decodeText, lineAt } from "./text.js";
import { type KeyPath, lineFinder } from "./toml-layout.js";

export const MAX_TOML_BYTES = 2 ** 20;
export const MAX_JSON_VALUES = 1_000_000;
/** For `readJson`. A TableGen dump holds every record of LLVM, not only the intrinsics. */
export const MAX_DUMP_VALUES = 20_000_000;

/** What text from a web page, a word processor or a crashed editor holds, and a reader cannot see. */
const LOOKALIKE = /[^\P{Z} ]|[^\P{Cc}\t]|[\p{Cf}\u2018\u2019\u201c\u201d]/u;

/** A parsed TOML or JSON file whose shape has not been checked. */
export interface Document {
  path: string;
  /** The decoded text: no BOM, LF line ends. */
  text: string;
  data: unknown;
  lineOf(key: KeyPath): number;
}

/** Throws `InvalidInput`, naming the cause, for a file that is not TOML. */
export function readToml(bytes: Uint8Array, path: string, maxBytes: number = MAX_TOML_BYTES): Document {
  const text = decodeNonEmpty(bytes, path, maxBytes);
  limitTomlKeys(text, path);
  try {
    return { path, text, data: parse(text, { maxDepth: MAX_NESTING }), lineOf: lineFinder(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    if (error.message.includes("excessively nested")) throw tooDeep(path, error.line, MAX_NESTING);
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const atEnd = error.line >= lineAt(text, text.length) && !text.endsWith("\n");
    throw syntaxError(path, text, error.line, `invalid TOML: ${cause}`, atEnd || /unfinished/.test(error.message));
  }
}

/** Throws `InvalidInput`, naming the cause, for a file that is not JSON. */
export function readJson(bytes: Uint8Array, path: string, maxValues: number = MAX_JSON_VALUES): Document {
  const text = decodeNonEmpty(bytes, path);
  limitJson(text, path, maxValues);
  try {
    return { path, text, data: JSON.parse(text), lineOf: jsonLineFinder(text) };
  } catch (error) {
    refuseJsonSyntax(text, path);
    throw error;
  }
}

/** Finds the line of a key, or else of the nearest thing that holds it. The text is scanned on first use. */
function jsonLineFinder(text: string): Document["lineOf"] {
  let tree: Node | undefined;
  return (key) => {
    tree ??= parseTree(text);
    for (let n = key.length; tree && n > 0; n--) {
      const node = findNodeAtLocation(tree, key.slice(0, n) as JSONPath);
      if (node) return lineAt(text, node.parent?.type === "property" ? node.parent.offset : node.offset);
    }
    return 1;
  };
}

/** Throws at the first fault. `JSON.parse` is many times quicker, but has no position that a program can read. */
function refuseJsonSyntax(text: string, path: string): void {
  const onError = (code: number, offset: number, length: number): never => {
    const cutShort = offset + length >= text.trimEnd().length && !/[\]}]/.test(text.charAt(offset));
    throw syntaxError(path, text, lineAt(text, offset), describeJsonError(code), cutShort);
  };
  visit(text, { onError }, { disallowComments: true });
}

/** jsonc-parser's `CommaExpected` as "invalid JSON: comma expected". */
export function describeJsonError(code: number): string {
  const words = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
  return `invalid JSON: ${words.toLowerCase()}`;
}

function decodeNonEmpty(bytes: Uint8Array, path: string, maxBytes?: number): string {
  const text = decodeText(bytes, path, maxBytes);
  if (/\S/.test(text)) return text;
  throw new InvalidInput({ path, line: 1, message: "the file is empty", help: "restore it from Git" });
}

export function conflictMarkers(text: string, path: string): InvalidInput | undefined {
  const marker = text.search(/^(<{7,}|>{7,})( |$)|^={7,}$/m);
  if (marker === -1) return undefined;
  return new InvalidInput({
    path,
    line: lineAt(text, marker),
    message: "the file has conflict markers from an unfinished merge",
    help: "run: intrinsic-ledger reconcile, and resolve by hand what it leaves",
  });
}

/** Adds the likely cause, such as a conflict marker or a character that cannot be seen, to a parser's message. */
export function syntaxError(path: string, text: string, line: number, message: string, atEnd: boolean): InvalidInput {
  const conflict = conflictMarkers(text, path);
  if (conflict) return conflict;
  const odd = text.split("\n", line).at(-1)?.match(LOOKALIKE)?.[0].codePointAt(0);
  if (odd !== undefined) {
    const name = `U+${odd.toString(16).toUpperCase().padStart(4, "0")}`;
    // UTF-16 with no BOM is valid UTF-8 in which every other character is U+0000.
    const help =
      odd === 0
        ? "save the file as UTF-8, not UTF-16, or restore it from Git"
        : "correct the syntax on this line, with plain spaces and quotes";
    return new InvalidInput({ path, line, message: `${message}; the line holds the character ${name}`, help });
  }
  if (!atEnd) return new InvalidInput({ path, line, message, help: "correct the syntax on this line" });
  const help = "complete this value, or restore the file from Git";
  return new InvalidInput({ path, line, message: `${message}; the file may be truncated`, help });
}
