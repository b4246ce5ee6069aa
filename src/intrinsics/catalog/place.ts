import type { Fault } from "../../core/finding.js";
import type { Outline } from "./model.js";

/** The fields that tie a finding to an entry. */
export function placeOf({ id, abiId, source }: Outline & { abiId?: string }): Omit<Fault, "message" | "help"> {
  return { path: source.path, line: source.line(), catalog_id: id, ...(abiId && { abi_id: abiId }) };
}
