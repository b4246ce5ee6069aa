import type { LedgerFormat } from "../../format.js";
import { appendRows, correctRow, deleteRow, newLedger, retireRow } from "./edit.js";
import { mergeLedgers } from "./merge.js";
import { abiOfPath, parseLedger } from "./parse.js";

/** The format of cuda-oxide's ledger, which is ours too: a TOML file of `[[entry]]` rows for each ABI version. */
export const abiToml: LedgerFormat = {
  parse: parseLedger,
  start: newLedger,
  append: appendRows,
  retire: retireRow,
  remove: deleteRow,
  correct: correctRow,
  merge: mergeLedgers,
  nextVersion(path) {
    const abi = abiOfPath(path);
    return abi === undefined ? undefined : path.replace(/\d+\.toml$/, `${abi + 1}.toml`);
  },
};
