import type { Fault } from "../../../../core/finding.js";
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

const meaningChanged = defineRule<MeaningChange>({
  id: "catalog/meaning-changed",
  severity: "error",
  summary:
    "A published ID now gives another instruction, has other operands or effects, lost a target or needs a newer PTX version.",
  why: "The ledger pins a name and a signature. Without this rule, the instruction behind them could quietly become another.",
  fix:
    "Undo the edit, and write the new behaviour as a new entry. If the old claim was simply wrong, first land a " +
    "change to the policy that adds the finding's waiver, with the reason.",
  check: (change) =>
    faultOf(
      change,
      change.differences.filter(({ breaking }) => breaking),
      "undo the edit and add a new entry; to correct a wrong claim, first land this finding's waiver",
    ),
});

const meaningAdjusted = defineRule<MeaningChange>({
  id: "catalog/meaning-adjusted",
  severity: "warning",
  summary: "A published ID has more cautious effects.",
  why: "Such corrections are made on purpose, and leave the ID its instruction, but a reviewer should see them.",
  fix: "Check that the change is meant. Nothing more is needed.",
  check: (change) =>
    faultOf(
      change,
      change.differences.filter(({ adjusted }) => adjusted),
      "check that this is meant",
    ),
});

export const meaningRules = [meaningChanged, meaningAdjusted];

function faultOf({ row, meaning }: MeaningChange, differences: readonly Difference[], help: string): Fault[] {
  if (differences.length === 0) return [];
  const values = {
    before: differences.flatMap(({ before }) => before ?? []).join("; "),
    after: differences.map(({ after, message }) => after ?? message).join("; "),
  };
  return [
    {
      path: meaning.source.path,
      line: meaning.source.line(),
      abi_id: row.abiId,
      catalog_id: row.catalogId,
      message: `${describeRow(row)} is published, and ${differences.map(({ message }) => message).join(", and ")}`,
      facts: [row.abiId, values.before, values.after],
      values,
      excerpt: differences.flatMap(({ before, after }) => (before === undefined ? [] : [`- ${before}`, `+ ${after}`])),
      help,
    },
  ];
}
