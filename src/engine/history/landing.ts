import type { TrackedLedger, Version } from "./version.js";

/** A change whose policy is to be validated. */
export interface Landing {
  /** What would land. */
  end: Version;
  ledgers: readonly TrackedLedger[];
  /** What it was made from. */
  earlier: readonly Version[];
  /** The commits in whose history `start` must lie. */
  tips: readonly string[];
  /** For a push to the published branch: its tip before. */
  before?: string;
}
