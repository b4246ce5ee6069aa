/** Heads every file of a manual. It differs from the banner of `generate`, which must never take these for orphans. */
export const BANNER = "Built by intrinsic-ledger manual. DO NOT EDIT: change the source and build it again.";
