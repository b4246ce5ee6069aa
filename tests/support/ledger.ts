import { appendRows, newLedger } from "../../src/engine/formats/abi-toml/edit.js";
import { formatAbiId } from "../../src/engine/ledger/abi-id.js";
import { abiRow, type AbiRow as Row } from "../../src/engine/ledger/model.js";

/** The row with this number, for an operation of this name. */
export const row = (number: number, name = `op${number}`, rest: Partial<Row> = {}): Row =>
  abiRow({
    abiId: formatAbiId(number),
    status: "active",
    catalogId: name,
    operationKey: `test.${name}`,
    signature: { safe: true, arguments: ["u32", "*const u8"], result: "u32" },
    ...rest,
  });

export const ledgerText = (rows: readonly Row[], abi = 1) => appendRows(newLedger(abi), rows);

export const subTable = (_: string, fields: string) =>
  `[entry.raw_rust_signature]\n${fields.replace(/, (?=\w+ =)/g, "\n")}`;
