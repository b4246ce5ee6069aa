import type { Fault } from "../../../../core/finding.js";
import type { RowChanges, RowPair } from "../../../ledger/diff.js";
import type { Ledger, Row } from "../../../ledger/model.js";
import type { TableSpec } from "../../../ledger/table.js";
import type { Rule } from "../../rule.js";

/** One version of a ledger, beside what it must keep. A rule reports all that is wrong with it, old or new. */
export interface LedgerStep {
  path: string;
  exists: boolean;
  /** Why the file, or some of its rows, could not be read. */
  faults: readonly Fault[];
  /** The rows that could be read. */
  ledger: Ledger | undefined;
  /** The rows that this version must keep, if any are published. */
  published: Ledger | undefined;
  /** From the published rows to this version's. The added rows are the drafts. */
  change: RowChanges & {
    /** Published rows that now stand under a new ID. They are in neither `added` nor `removed`. */
    renumbered: RowPair[];
  };
  /** The version in the parent commit, where there is just one. */
  previous: Ledger | undefined;
  /** The tip of the published branch, when the drafts at a branch's end are held against it. */
  tip: Ledger | undefined;
  /** @internal How many leading rows are known to ascend and to be unique, so that a rule can pass over them. */
  settled: number;
  /** @internal What the policy allows in another project's tables. */
  spec?: TableSpec;
  /** @internal The IDs and names in the rows that could not be read. */
  unread?: ReadonlySet<unknown>;
  /** The place of one of this version's rows; for another row, where its ID would stand. */
  at(row: Row): Pick<Fault, "path" | "line" | "table" | "abi_id" | "catalog_id">;
}

export type LedgerRules = readonly Rule<LedgerStep>[];
