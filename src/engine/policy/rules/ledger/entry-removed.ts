import { describeRow } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const entryRemoved = defineRule<LedgerStep>({
  id: "ledger/entry-removed",
  severity: "error",
  summary: "A published row is gone, or stands under another ID.",
  why: "Compiled code calls an intrinsic by its ID. Only the row keeps that ID from being given out again.",
  fix: "Restore the row as it was published. To withdraw the intrinsic, then run `intrinsic-ledger retire ID`.",
  check: ({ change, at }) => [
    ...change.removed.map((row) => ({
      ...at(row),
      facts: [row.abiId],
      values: { before: row.catalogId, after: "removed" },
      message: `${describeRow(row)} was removed`,
      help:
        row.status === "active"
          ? `restore it, then run: intrinsic-ledger retire ${row.abiId}`
          : "restore it: a tombstone keeps its ID from being used again",
    })),
    ...change.renumbered.map(({ before, after }) => ({
      ...at(after),
      abi_id: before.abiId,
      facts: [before.abiId, after.abiId],
      values: { before: before.abiId, after: after.abiId },
      message: `${describeRow(before)} was renumbered to ${after.abiId}`,
      help: `give it back its published ID, ${before.abiId}`,
    })),
  ],
});
