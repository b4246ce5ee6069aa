import type { RuleInfo } from "../../../core/finding.js";
import { meaningRules } from "./catalog/meaning-changed.js";
import { generatedRules } from "./generated.js";
import { ledgerRules } from "./ledger/index.js";
import { tableOnlyRules } from "./table/index.js";
import { describedRules } from "./table.js";

const GROUPS = ["ledger", "catalog", "generated", "evidence", "probe", "merge", "policy"];
const groupOf = ({ id }: RuleInfo): number => GROUPS.indexOf(id.split("/")[0] ?? "");

/** Every built-in rule, group by group. */
export const allRules: readonly RuleInfo[] = [
  ...ledgerRules,
  ...tableOnlyRules,
  ...describedRules,
  ...meaningRules,
  ...generatedRules,
].sort((a, b) => groupOf(a) - groupOf(b));
