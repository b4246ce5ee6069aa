import { isUtf8 } from "node:buffer";
import { InvalidInput } from "./errors.js";

const MIB = 2 ** 20;

/** The largest file that is read as text. */
export const MAX_TEXT_BYTES = 128 * MIB;

/** The text of a UTF-8 file, with no BOM and with LF line ends. */
export function decodeText(bytes: Uint8Array, path: string, maxBytes: number = MAX_TEXT_BYTES): string {
  if (bytes.length <= maxBytes && !isUtf8(bytes))
    throw notUtf8(path, lineAt(rawText(bytes), rawText(bytes).indexOf("\ufffd")));
  return decode(bytes, path, maxBytes);
}

/** As `decodeText`, for other people's files, whose comments may be in any encoding. Each stray byte is one U+FFFD. */
export function decodeLoosely(bytes: Uint8Array, path: string, maxBytes: number = MAX_TEXT_BYTES): string {
  if (bytes.subarray(0, 4).includes(0)) throw notUtf8(path, 1);
  return decode(bytes, path, maxBytes);
}

function decode(bytes: Uint8Array, path: string, maxBytes: number): string {
  if (bytes.length > maxBytes) throw tooLarge(path, maxBytes);
  const text = losslessText(bytes)
    .toWellFormed()
    .replace(/^\ufeff/, "");
  if (!text.includes("\r")) return text;
  if (text.includes("\n")) return text.replaceAll("\r\n", "\n");
  const message = "the file's lines end in CR alone";
  throw new InvalidInput({ path, line: 1, message, help: "save the file with LF or CRLF line ends" });
}

export function notUtf8(path: string, line: number): InvalidInput {
  const message = "this line is not valid UTF-8; the file may be UTF-16 or in another encoding";
  return new InvalidInput({ path, line, message, help: "save the file as UTF-8" });
}

/** As `rawText`, with each byte that is not UTF-8 as a lone surrogate, so that `losslessBytes` gives it back. */
export function losslessText(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return rawText(bytes);
  return Buffer.from(bytes)
    .toString("latin1")
    .replace(/[\x80-\xff]+/g, (run) => {
      const own = Buffer.from(run, "latin1");
      return isUtf8(own) ? own.toString() : Array.from(own, (byte) => String.fromCharCode(0xdc00 + byte)).join("");
    });
}

export function losslessBytes(text: string): Buffer {
  const parts = text.split(/([\udc80-\udcff]+)/u);
  return Buffer.concat(parts.map((part, n) => Buffer.from(part, n % 2 === 0 ? "utf8" : "latin1")));
}

export function tooLarge(path: string, maxBytes: number): InvalidInput {
  return new InvalidInput({
    path,
    message: `the file is larger than the limit of ${maxBytes / MIB} MiB`,
    help: "check that this is the right file; if it is, split it",
  });
}

/** The 1-based line that holds an offset. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** "1 entry", "2,569 entries". */
export function plural(count: number, one: string, many = one.replace(/(?<![aeiou])y$/, "ie").concat("s")): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;
}

/** "a, b, c", with "…" for all after the first `most`. */
export function listSome(items: readonly string[], most: number): string {
  return (items.length > most ? [...items.slice(0, most), "…"] : items).join(", ");
}

/** The names in a flag's value, such as `cuda, rust`. */
export function splitList(list: string): string[] {
  return list.split(",").map((name) => name.trim());
}

/** Orders by code unit, so the result is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The file's text with its BOM and its own line ends. */
export function rawText(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("utf8");
}
