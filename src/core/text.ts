import { isUtf8 } from "node:buffer";
import { InvalidInput } from "./errors.js";

const MIB = 2 ** 20;

/** The largest file that is read as text. */
export const MAX_TEXT_BYTES = 128 * MIB;

/** The text of a UTF-8 file, with no BOM and with LF line ends. */
export function decodeText(bytes: Uint8Array, path: string, maxBytes: number = MAX_TEXT_BYTES): string {
  if (bytes.length > maxBytes) throw tooLarge(path, maxBytes);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const help = "save the file as UTF-8";
  if (/^(\xff\xfe|\xfe\xff|\0[^\0]\0|[^\0]\0[^\0]\0)/.test(buffer.toString("latin1", 0, 4))) {
    throw new InvalidInput({ path, line: 1, message: "the file is UTF-16, and must be UTF-8", help });
  }
  const text = buffer.toString("utf8");
  if (!isUtf8(buffer)) {
    const line = lineAt(text, text.indexOf("\ufffd"));
    throw new InvalidInput({ path, line, message: "this line is not valid UTF-8", help });
  }
  const unmarked = text.startsWith("\ufeff") ? text.slice(1) : text;
  if (!unmarked.includes("\r")) return unmarked;
  if (unmarked.includes("\n")) return unmarked.replaceAll("\r\n", "\n");
  const message = "the file's lines end in CR alone";
  throw new InvalidInput({ path, line: 1, message, help: "save the file with LF or CRLF line ends" });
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

/** Orders by code unit, so the result is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The file's text with its BOM and its own line ends. */
export function rawText(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("utf8");
}
