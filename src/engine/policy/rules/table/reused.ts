import { namesOf } from "../../../ledger/table.js";
import { historyOf } from "../../../ledger/table-history.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "../ledger/step.js";
import { changesOf, describeTableRow } from "./step.js";

export const reused = defineRule<LedgerStep>({
  id: "ledger/reused",
  severity: "error",
  summary: "In another project's table, an ID that was removed is given to another name.",
  why: "What was built while the old row stood still uses that ID, and would silently get the new row.",
  fix: "Give the new row an ID that the table has never had.",
  check(step) {
    const { added, renamedTables } = changesOf(step);
    const oldNames = new Map([...renamedTables].map(([before, after]) => [after, before]));
    return added.flatMap((row) => {
      const former = historyOf(step.published)?.formerNames(oldNames.get(row.table) ?? row.table, row.abiId);
      if (!former || namesOf(row).some((name) => former.includes(name))) return [];
      const values = { before: former[0] ?? "", after: row.catalogId };
      return {
        ...step.at(row),
        facts: [row.table, row.abiId, values.before, values.after],
        values,
        message: `${describeTableRow(row)} takes the ID that ${values.before} had`,
        help: "give it an ID that the table has never had",
      };
    });
  },
});
