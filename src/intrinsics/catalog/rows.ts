import { formatAbiId } from "../../engine/ledger/abi-id.js";
import type { ParsedLedger } from "../../engine/ledger/format.js";
import { type AbiRow, abiRow, type Signature } from "../../engine/ledger/model.js";
import { publicArgs, rustParameterType, rustResult } from "../ptx/operation.js";
import type { Definition } from "./model.js";

/** The catalog's ledger. It has no rows and no faults where there is no such file yet. */
export interface CatalogLedger extends Pick<ParsedLedger<AbiRow>, "ledger" | "faults"> {
  path: string;
  /** By operation key. */
  rows: ReadonlyMap<string, AbiRow>;
}

/** What the ledger pins of an entry. */
export function signatureOf(definition: Definition): Signature {
  return {
    safe: definition.safety === null,
    arguments: publicArgs(definition).map(rustParameterType),
    result: rustResult(definition),
  };
}

/** A new row for each entry, numbered from `first`. */
export function rowsFor(definitions: readonly Definition[], first: number): AbiRow[] {
  return definitions.map((definition, index) =>
    abiRow({
      abiId: formatAbiId(first + index),
      status: "active",
      catalogId: definition.id,
      operationKey: definition.key,
      signature: signatureOf(definition),
    }),
  );
}
