import { parse } from "smol-toml";
import { CannotCheck } from "../../../core/errors.js";
import { appendToList } from "../../../core/merge/toml-list.js";
import { type Statement, scanToml } from "../../../core/toml-layout.js";
import type { AbiRow } from "../../ledger/model.js";

// Each edit takes the text of a valid ledger as it was saved (`rawText`), and keeps every byte that it need not change.

/** The header of a ledger, which is valid once it has a row. */
export function newLedger(abi: number): string {
  return `# The ABI ledger, version ${abi}. Compiled code calls an intrinsic by its ID, so this file only grows.
# Add rows with \`intrinsic-ledger assign\`, and retire one with \`intrinsic-ledger retire\`.

schema = 1
intrinsic_abi = ${abi}
`;
}

/** One row as TOML, with LF line ends. */
function formatRow(row: AbiRow): string {
  return `[[entry]]\n${fields(row).join("\n")}\n`;
}

export function appendRows(text: string, rows: readonly AbiRow[]): string {
  if (rows.length === 0) return text;
  const list = inlineList(text);
  if (list) {
    // TOML forbids `[[entry]]` after `entry = [ … ]`, so the new rows join that list.
    const tables = rows.map((row) => `{ ${fields(row).join(", ")} }`);
    return appendToList(text, list, tables);
  }
  const added = upToBlankLine(text) + rows.map(formatRow).join("\n");
  return text + added.replaceAll("\n", lineEndOf(text));
}

/** What a text lacks for it to end in a blank line. */
function upToBlankLine(text: string): string {
  if (text.endsWith("\n\n") || text.endsWith("\n\r\n")) return "";
  return text.endsWith("\n") ? "\n" : "\n\n";
}

function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function retireRow(text: string, abiId: string): string {
  const status = statementsOf(text, abiId).find(({ path }) => path[2] === "status") as Statement;
  const quote = text[status.valueStart] === "'" ? "'" : '"';
  return `${text.slice(0, status.valueStart)}${quote}tombstone${quote}${text.slice(status.end)}`;
}

export function correctRow(text: string, row: AbiRow): string {
  const statements = statementsOf(text, row.abiId);
  const corrected = formatRow(row).trimEnd().replaceAll("\n", lineEndOf(text));
  return text.slice(0, statements[0]?.start) + corrected + text.slice(statements.at(-1)?.end);
}

/** Removes the row's own lines and the blank line before them, which undoes `appendRows`. */
export function deleteRow(text: string, abiId: string): string {
  const statements = statementsOf(text, abiId);
  const before = text.slice(0, text.lastIndexOf("\n", statements[0]?.start) + 1);
  const lineEnd = text.indexOf("\n", statements.at(-1)?.end);
  return before.replace(/\n\r?\n$/, "\n") + (lineEnd === -1 ? "" : text.slice(lineEnd + 1));
}

function fields({ abiId, status, catalogId, operationKey, signature }: AbiRow): string[] {
  const args = signature.arguments.map(quoted).join(", ");
  return [
    `abi_id = ${quoted(abiId)}`,
    `status = ${quoted(status)}`,
    `catalog_id = ${quoted(catalogId)}`,
    `operation_key = ${quoted(operationKey)}`,
    `raw_rust_signature = { safe = ${signature.safe}, arguments = [${args}], result = ${quoted(signature.result)} }`,
  ];
}

// TOML's escapes are JSON's, but it also forbids a bare DEL.
function quoted(value: string): string {
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}

function inlineList(text: string): Statement | undefined {
  if (!/^\ufeff?[ \t]*["']?entry["']?[ \t]*=/m.test(text)) return undefined;
  return scanToml(text).find(({ kind, path }) => kind === "key" && path.length === 1 && path[0] === "entry");
}

function statementsOf(text: string, abiId: string): Statement[] {
  const { entry = [] } = parse(text) as { entry?: { abi_id?: unknown }[] };
  const index = entry.findLastIndex((row) => row.abi_id === abiId);
  if (index === -1) {
    throw new CannotCheck({ message: `the ledger has no row ${abiId}`, help: "run: intrinsic-ledger list" });
  }
  if (inlineList(text)) {
    throw new CannotCheck({
      message: `${abiId} stands in an inline list, which cannot be edited in place`,
      help: "edit the row by hand, or write each row as an [[entry]] table",
    });
  }
  return scanToml(text).filter(({ path }) => path[0] === "entry" && path[1] === index);
}
