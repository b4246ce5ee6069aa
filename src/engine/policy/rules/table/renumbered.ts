import { plural } from "../../../../core/text.js";
import { mentionTable } from "../../../ledger/table-words.js";
import { defineRule } from "../../rule.js";
import type { LedgerStep } from "../ledger/step.js";
import { changesOf, withCause } from "./step.js";

export const renumbered = defineRule<LedgerStep>({
  id: "ledger/renumbered",
  severity: "error",
  summary: "In another project's table, a published name now has another ID.",
  why: "Code and data that were built with the old ID now name something else, or nothing.",
  fix: "Give the name its ID back, and put new rows after the others. If the change is meant, land the finding's waiver first.",
  check(step) {
    const faults = changesOf(step).renumbered.map(({ name, before, after }) => ({
      ...step.at(after),
      abi_id: before.abiId,
      catalog_id: name,
      facts: [after.table, name, before.abiId, after.abiId],
      values: { before: `${name} = ${before.abiId}`, after: `${name} = ${after.abiId}` },
      message: `${name} was ${before.abiId}${mentionTable("in", after.table)}, and is now ${after.abiId}`,
      help: `give it back its published ID, ${before.abiId}`,
    }));
    return withCause(faults, "ledger/renumbered", (all) => ({
      message: `${plural(all.length, "published row")}${mentionTable("of", all[0].table)} were renumbered`,
      excerpt: all.map(
        ({ catalog_id, abi_id, values }) => `${catalog_id}: ${abi_id} → ${values?.after.split(" = ").at(-1)}`,
      ),
      help: "give them back their published IDs; a new row goes after the others, and a removed one leaves a gap",
    }));
  },
});
