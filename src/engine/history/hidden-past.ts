import { UNVERIFIED } from "../../core/report.js";
import { shortId } from "../git/model.js";
import { shallowClone } from "../git/range.js";
import type { Ledger } from "../ledger/model.js";
import { compareTables } from "../ledger/table-changes.js";
import type { LedgerAccount } from "./account.js";
import type { Verdict } from "./catalog-version.js";

/**
 * What comes of a shallow clone that hides a ledger's earlier versions, and with them the IDs that were removed there.
 * Where the policy allows removal, a new ID cannot be told from one of those.
 */
export function hiddenPast({ ledger, cutAt }: LedgerAccount, hasNewIds: () => boolean): Verdict {
  if (cutAt === undefined) return { problems: [], notes: [] };
  const hidden = `the IDs that ${ledger.path} may have lost before ${shortId(cutAt)}`;
  const { fault } = shallowClone(hidden);
  if (ledger.spec?.removal && hasNewIds()) return { problems: [{ rule: UNVERIFIED, ...fault }], notes: [] };
  return { problems: [], notes: [fault.message] };
}

/** Whether a version of a file of tables has an ID that an earlier one lacks. */
export function givesOutIds(before: Ledger | undefined, after: Ledger | undefined): boolean {
  return compareTables(before?.rows ?? [], after?.rows ?? []).added.length > 0;
}
