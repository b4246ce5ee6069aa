import type { Difference, Meaning } from "../../../ledger/meaning.js";
import { describeRow, type Row } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";

/** A published row whose entry differs between two versions of the catalog. */
export interface MeaningChange {
  row: Row;
  /** The newer version. */
  meaning: Meaning;
  differences: readonly Difference[];
}

export const meaningChanged = defineRule<readonly MeaningChange[]>({
  id: "catalog/meaning-changed",
  severity: "error",
  summary:
    "A published ID now gives another instruction, has other operands or effects, lost a target or needs a newer PTX version.",
  why: "The ledger pins a name and a signature. Without this rule, the instruction behind them could quietly become another.",
  fix:
    "Undo the edit, and write the new behaviour as a new entry. If the old claim was simply wrong, first land a " +
    "waiver for this rule and ID in the policy, with the reason.",
  check: (changes) =>
    changes.flatMap(({ row, meaning, differences }) => {
      const breaking = differences.filter((difference) => difference.breaking);
      if (breaking.length === 0) return [];
      return {
        path: meaning.source.path,
        line: meaning.source.line(),
        abi_id: row.abiId,
        catalog_id: row.catalogId,
        message: `${describeRow(row)} is published, and ${breaking.map(({ message }) => message).join(", and ")}`,
        facts: [
          row.abiId,
          ...breaking.flatMap(({ kind, message, before, after }) => [kind, before ?? "", after ?? message]),
        ],
        excerpt: breaking.flatMap(({ before, after }) => (before === undefined ? [] : [`- ${before}`, `+ ${after}`])),
        help: `undo the edit and add a new entry; to correct a wrong claim, first land a waiver for ${row.abiId}`,
      };
    }),
});
