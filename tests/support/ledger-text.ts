import { appendRows, newLedger } from "../../src/engine/formats/abi-toml/edit.js";
import { mustParse } from "../../src/engine/formats/index.js";
import { nextAbiNumber } from "../../src/engine/ledger/abi-id.js";
import { row } from "./ledger.js";

export const PATH = "intrinsics/abi-v1.toml";

export const version = (text: string) => ({ text, ledger: mustParse({ path: PATH }, Buffer.from(text)) });

/** The ledger with a row for each name, under the next free IDs. */
export function append(text: string | undefined, ...names: string[]) {
  const first = text === undefined ? 1 : nextAbiNumber(version(text).ledger.rows);
  return appendRows(
    text ?? newLedger(1),
    names.map((name, n) => row(first + n, name, { signature: { safe: true, arguments: [], result: "u32" } })),
  );
}

/** `1:add 2:mul†`, where a dagger marks a tombstone. */
export function outline(text: string | undefined) {
  const rows = version(text ?? "").ledger.rows;
  return rows
    .map((row) => `${Number(row.abiId.slice(1))}:${row.catalogId}${row.status === "tombstone" ? "†" : ""}`)
    .join(" ");
}
