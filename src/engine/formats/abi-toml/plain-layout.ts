import { isUtf8 } from "node:buffer";
import { byText } from "../../../core/memo.js";
import { ABI_ID } from "../../ledger/abi-id.js";
import { type AbiRow, abiRow, type Ledger, OPERATION_KEY, type Signature } from "../../ledger/model.js";

export const MAX_LEDGER_BYTES = 32 * 2 ** 20;

// Tools write every row in one layout, which these patterns read many times faster than a TOML parser. They accept
// nothing that the full reader refuses, and leave whatever they do not match to it. The text is decoded as Latin-1, so
// that an offset counts bytes; values that are not ASCII therefore do not match.
const END = String.raw`\r?\n`;
const GAP = String.raw`(?:[ \t]*(?:#[\t -~\x80-\xff]*)?${END})*`;
const STRING = String.raw`[ !#-[\]-~]+`;
const HEADER = new RegExp(
  String.raw`^(?:\xef\xbb\xbf)?${GAP}schema = 1${END}${GAP}intrinsic_abi = ([1-9]\d{0,8})${END}${GAP}`,
);
const ROW = new RegExp(
  [
    String.raw`\[\[entry\]\]`,
    `abi_id = "(${ABI_ID.source.slice(1, -1)})"`,
    'status = "(active|tombstone)"',
    `catalog_id = "(${STRING})"`,
    `operation_key = "(${OPERATION_KEY.source.slice(1, -1)})"`,
    "raw_rust_signature = (.*)",
    GAP,
  ].join(END),
  "y",
);
const SIGNATURE = new RegExp(
  String.raw`^\{ safe = (true|false), arguments = \[(?:"(${STRING}(?:", "${STRING})*)")?\], result = "(${STRING})" \}$`,
);
const LEADING_GAP = new RegExp(GAP, "y");

const sources = new WeakMap<Ledger<AbiRow>, Buffer>();

/**
 * The ledger, if the file is valid and wholly in the plain layout. Where it only adds bytes to `known`, those alone
 * are read, and the two share their older rows.
 */
export function readPlainLayout(bytes: Uint8Array, path: string, known?: Ledger<AbiRow>): Ledger<AbiRow> | undefined {
  if (bytes.length > MAX_LEDGER_BYTES) return undefined;
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const appended = known && bytesAppended(known, buffer);
  const older = appended && known;
  const unread = appended ?? buffer;
  if (!isUtf8(unread)) return undefined;

  const text = unread.toString("latin1");
  const rows = older?.rows.slice() ?? [];
  let start: RegExpExecArray | null;
  try {
    LEADING_GAP.lastIndex = 0;
    start = (older ? LEADING_GAP : HEADER).exec(text);
    if (!start || !readRows(text, start[0].length, rows) || rows.length === 0) return undefined;
  } catch (error) {
    // Millions of blank lines overflow the pattern engine's stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
  const intrinsicAbi = older?.intrinsicAbi ?? Number(start[1]);
  const ledger = { path, schema: 1, intrinsicAbi, rows, ...positions(buffer) };
  sources.set(ledger, buffer);
  return ledger;
}

/** What a file has after the bytes from which `known` was read; `undefined` unless it starts with those. */
function bytesAppended(known: Ledger<AbiRow>, buffer: Buffer): Buffer | undefined {
  const source = sources.get(known);
  if (!source || source.length > buffer.length || source.compare(buffer, 0, source.length) !== 0) return undefined;
  return buffer.subarray(source.length);
}

function readRows(text: string, from: number, rows: AbiRow[]): boolean {
  // Thousands of rows have a few hundred signatures between them.
  const signatureOf = byText(readSignature);
  for (ROW.lastIndex = from; ROW.lastIndex < text.length; ) {
    const match = ROW.exec(text);
    const signature = match && signatureOf(match[5] as string);
    if (!signature) return false;
    rows.push(
      abiRow({
        abiId: match[1] as string,
        status: match[2] === "active" ? "active" : "tombstone",
        catalogId: match[3] as string,
        operationKey: match[4] as string,
        signature,
      }),
    );
  }
  return true;
}

function readSignature(text: string): Signature | null {
  const match = SIGNATURE.exec(text);
  return match && { safe: match[1] === "true", arguments: match[2]?.split('", "') ?? [], result: match[3] as string };
}

function positions(buffer: Buffer): Pick<Ledger<AbiRow>, "lineOf" | "headerLine"> {
  const linesOf = (start: string): number[] =>
    buffer
      .toString("latin1")
      .split("\n")
      .flatMap((line, at) => (line.startsWith(start) ? [at + 1] : []));
  let rowLines: number[] | undefined;
  return {
    lineOf(index) {
      rowLines ??= linesOf("[[entry]]");
      return rowLines[index] ?? 1;
    },
    headerLine: (key) => linesOf(key)[0] ?? 1,
  };
}
