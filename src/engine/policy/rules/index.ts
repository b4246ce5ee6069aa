import type { RuleInfo } from "../rule.js";
import { catalogInvalid } from "./catalog/invalid.js";
import { ledgerMismatch } from "./catalog/ledger-mismatch.js";
import { meaningChanged } from "./catalog/meaning-changed.js";
import { unassigned } from "./catalog/unassigned.js";
import { evidenceMissing } from "./evidence/missing.js";
import { evidenceStale } from "./evidence/stale.js";
import { generatedRules } from "./generated/index.js";
import { ledgerRules } from "./ledger/index.js";
import { mergeConflict } from "./merge/conflict.js";
import { movedId } from "./merge/moved-id.js";

import { unusedWaiver } from "./policy/unused-waiver.js";
import { probeMismatch } from "./probe/mismatch.js";
import { narrowClaim } from "./probe/narrow-claim.js";
import { probeRejected } from "./probe/rejected.js";

export const allRules: readonly RuleInfo[] = [
  ...ledgerRules,
  catalogInvalid,
  unassigned,
  ledgerMismatch,
  meaningChanged,
  ...generatedRules,
  evidenceMissing,
  evidenceStale,
  probeMismatch,
  probeRejected,
  narrowClaim,
  mergeConflict,
  movedId,
  unusedWaiver,
];
