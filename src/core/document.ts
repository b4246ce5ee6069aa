import { parse, TomlError } from "smol-toml";
import { InvalidInput } from "./errors.js";
import { decodeText, lineAt } from "./text.js";
import { type KeyPath, lineFinder } from "./toml-layout.js";

export const MAX_TOML_BYTES = 32 * 2 ** 20;
export const MAX_NESTING = 32;

/** A parsed TOML or JSON file whose shape has not been checked. */
export interface Document {
  path: string;
  /** The decoded text: no BOM, LF line ends. */
  text: string;
  data: unknown;
  lineOf(key: KeyPath): number;
}

/** Throws `InvalidInput`, naming the cause, for a file that is not TOML. */
export function readToml(bytes: Uint8Array, path: string): Document {
  const text = decodeNonEmpty(bytes, path, MAX_TOML_BYTES);
  try {
    return { path, text, data: parse(text, { maxDepth: MAX_NESTING }), lineOf: lineFinder(text) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const atEnd = error.line >= lineAt(text, text.length) && !text.endsWith("\n");
    throw syntaxError(path, text, error.line, `invalid TOML: ${cause}`, atEnd || /unfinished/.test(error.message));
  }
}

/** Throws `InvalidInput`, naming the cause, for a file that is not JSON. */
export function readJson(bytes: Uint8Array, path: string): Document {
  const text = decodeNonEmpty(bytes, path);
  const lineOf = (key: KeyPath): number => {
    const offset = key.reduce<number>((from, name) => Math.max(from, text.indexOf(JSON.stringify(name), from)), 0);
    return lineAt(text, offset);
  };
  try {
    return {
      path,
      text,
      data: JSON.parse(text),
      lineOf: (key) => lineOf(key.filter((name) => typeof name === "string")),
    };
  } catch (error) {
    const cause = error instanceof Error ? error.message.split("\n")[0] : "";
    const offset = Number(cause?.match(/position (\d+)/)?.[1] ?? (cause?.includes("end of JSON") ? text.length : 0));
    throw syntaxError(path, text, lineAt(text, offset), `invalid JSON: ${cause}`, offset >= text.trimEnd().length);
  }
}

function decodeNonEmpty(bytes: Uint8Array, path: string, maxBytes?: number): string {
  const text = decodeText(bytes, path, maxBytes);
  if (/\S/.test(text)) return text;
  throw new InvalidInput({ path, line: 1, message: "the file is empty", help: "restore it from Git" });
}

function syntaxError(path: string, text: string, line: number, message: string, atEnd: boolean): InvalidInput {
  const marker = text.search(/^(<{7,}|>{7,})( |$)|^={7,}$/m);
  if (marker !== -1) {
    return new InvalidInput({
      path,
      line: lineAt(text, marker),
      message: "the file has conflict markers from an unfinished merge",
      help: "run: intrinsic-ledger reconcile, and resolve by hand what it leaves",
    });
  }
  return atEnd
    ? new InvalidInput({
        path,
        line,
        message: `${message}; the file may be truncated`,
        help: "complete this value, or restore the file from Git",
      })
    : new InvalidInput({ path, line, message, help: "correct the syntax on this line" });
}
