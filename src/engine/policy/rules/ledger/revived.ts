import { describeRow } from "../../../ledger/model.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "./step.js";

export const revived = defineRule<LedgerStep>({
  id: "ledger/revived",
  severity: "error",
  summary: "A published tombstone is active again.",
  why: "Releases have shipped that refuse this ID. If it came back, whether it works would depend on the release.",
  fix: "Set its status back to `tombstone`. Bring the operation back as a new entry, with a new name and key.",
  check: ({ change, at }) =>
    change.revived.map(({ after }) => ({
      ...at(after),
      facts: [after.abiId],
      values: { before: "tombstone", after: "active" },
      message: `${describeRow(after)} was retired, and is active again`,
      help: 'restore status = "tombstone"; add the operation as a new entry, then run: intrinsic-ledger assign',
    })),
});
