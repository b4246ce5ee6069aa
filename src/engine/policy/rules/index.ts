import type { RuleInfo } from "../../../core/finding.js";
import { meaningRules } from "./catalog/meaning-changed.js";
import { generatedRules } from "./generated.js";
import { changeRules } from "./ledger/changes.js";
import { describedLedgerRules } from "./ledger/described.js";
import { duplicate, outOfOrder } from "./ledger/soundness.js";
import { describedRules } from "./table.js";

const GROUPS = ["ledger", "catalog", "generated", "evidence", "probe", "merge", "policy"];
const groupOf = ({ id }: RuleInfo): number => GROUPS.indexOf(id.split("/")[0] ?? "");

export const ledgerRules: readonly RuleInfo[] = [...changeRules, duplicate, outOfOrder, ...describedLedgerRules];

/** Every built-in rule, group by group. */
export const allRules: readonly RuleInfo[] = [
  ...ledgerRules,
  ...describedRules,
  ...meaningRules,
  ...generatedRules,
].sort((a, b) => groupOf(a) - groupOf(b));
