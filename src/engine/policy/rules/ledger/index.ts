import type { Rule } from "../../rule.js";
import { bornRetired } from "./born-retired.js";
import { deleted } from "./deleted.js";
import { draftChanged } from "./draft-changed.js";
import { duplicate } from "./duplicate.js";
import { entryChanged } from "./entry-changed.js";
import { entryRemoved } from "./entry-removed.js";
import { headerChanged } from "./header-changed.js";
import { idCollision } from "./id-collision.js";
import { invalid } from "./invalid.js";
import { outOfOrder } from "./out-of-order.js";
import { revived } from "./revived.js";
import type { LedgerStep } from "./step.js";

export const ledgerRules: readonly Rule<LedgerStep>[] = [
  invalid,
  deleted,
  headerChanged,
  entryRemoved,
  entryChanged,
  outOfOrder,
  duplicate,
  revived,
  bornRetired,
  idCollision,
  draftChanged,
];
