import type { Rule } from "../../rule.js";
import { deleted } from "../ledger/deleted.js";
import { duplicate } from "../ledger/duplicate.js";
import { entryRemoved } from "../ledger/entry-removed.js";
import { idCollision } from "../ledger/id-collision.js";
import { invalid } from "../ledger/invalid.js";
import { outOfOrder } from "../ledger/out-of-order.js";
import type { LedgerStep } from "../ledger/step.js";
import { fieldChanged } from "./field-changed.js";
import { renamed } from "./renamed.js";
import { renumbered } from "./renumbered.js";
import { reused } from "./reused.js";
import { collidingRows, lowRows, removedRows, repeatedRows } from "./shared.js";

/** The rules that only another project's tables have. */
export const tableOnlyRules: readonly Rule<LedgerStep>[] = [renumbered, reused, renamed, fieldChanged];

export const tableRules: readonly Rule<LedgerStep>[] = [
  invalid,
  deleted,
  ...tableOnlyRules,
  { ...entryRemoved, check: removedRows },
  { ...outOfOrder, check: lowRows },
  { ...duplicate, check: repeatedRows },
  { ...idCollision, check: collidingRows },
];
