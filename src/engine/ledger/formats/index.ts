import { rawText } from "../../../core/text.js";
import { type LedgerFormat, wholeLedger } from "../format.js";
import type { StoredLedger } from "../merge.js";
import type { Ledger } from "../model.js";
import type { TableSpec } from "../table.js";
import { abiToml } from "./abi-toml/index.js";
import { tablesFormat } from "./tables/index.js";

/** A ledger's file, and how it is written. */
export interface LedgerFile {
  path: string;
  /** Present for another project's tables. */
  spec?: TableSpec;
}

export function formatOf({ spec }: LedgerFile): LedgerFormat {
  return spec ? tablesFormat(spec) : abiToml;
}

/** The ledger with its text; `undefined` for a file that is absent or empty. Throws `InvalidInput` for a bad one. */
export function storedLedger(file: LedgerFile, bytes: Uint8Array | undefined): StoredLedger | undefined {
  return bytes?.length ? { text: rawText(bytes), ledger: mustParse(file, bytes) } : undefined;
}

/** Throws the first fault of a bad file. */
export function mustParse(file: LedgerFile, bytes: Uint8Array): Ledger {
  return wholeLedger(formatOf(file).parse(bytes, file.path));
}
