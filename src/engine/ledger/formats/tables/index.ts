import { CannotCheck } from "../../../../core/errors.js";
import type { LedgerFormat } from "../../format.js";
import type { TableSpec } from "../../table.js";
import { mergeTables } from "./merge/index.js";
import { parseTables } from "./parse.js";

/** Another project's tables, in the file where they already live. */
export function tablesFormat(spec: TableSpec): LedgerFormat {
  return {
    parse: (bytes, path, known) => parseTables(bytes, path, spec, known),
    start: refuseEdit,
    append: refuseEdit,
    retire: refuseEdit,
    remove: refuseEdit,
    merge: (versions, options = {}) => mergeTables(versions, options, spec),
    nextVersion: () => undefined,
  };
}

function refuseEdit(): never {
  throw new CannotCheck({
    message: "this ledger is a table in the project's own format, to which no catalog is joined",
    help: "edit the file by hand, or with the project's own tools",
  });
}
