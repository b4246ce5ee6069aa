import { InvalidInput } from "./errors.js";

const MIB = 2 ** 20;

/** The largest file that is read as text. */
export const MAX_TEXT_BYTES = 128 * MIB;

/** The text of a UTF-8 file, with no BOM and with LF line ends. */
export function decodeText(bytes: Uint8Array, path: string, maxBytes: number = MAX_TEXT_BYTES): string {
  if (bytes.length > maxBytes) throw tooLarge(path, maxBytes);
  const text = decodeUtf8(bytes, path);
  if (!text.includes("\r")) return text;
  if (text.includes("\n")) return text.replaceAll("\r\n", "\n");
  const message = "the file's lines end in CR alone";
  throw new InvalidInput({ path, line: 1, message, help: "save the file with LF or CRLF line ends" });
}

function decodeUtf8(bytes: Uint8Array, path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const lossy = rawText(bytes);
    const message = "this line is not valid UTF-8; the file may be UTF-16 or in another encoding";
    throw new InvalidInput({
      path,
      line: lineAt(lossy, lossy.indexOf("\ufffd")),
      message,
      help: "save the file as UTF-8",
    });
  }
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
