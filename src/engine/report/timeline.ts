import type { Report } from "../../core/report.js";
import { plural } from "../../core/text.js";

/** A published commit that changed a ledger's rows. The lists hold ABI IDs. */
export interface TimelineStep {
  commit: string;
  /** When it was committed, in UTC. */
  date: string;
  subject: string;
  path: string;
  /** In another project's file, each table that the commit changed has a step of its own. */
  table?: string;
  /** How many the ledger, or the table, has after it. */
  rows: number;
  added: string[];
  retired: string[];
  changed: string[];
  removed: string[];
  revived: string[];
}

export const CHANGE_KINDS = ["added", "retired", "changed", "removed", "revived"] as const;

/** A tag or a branch that `history.releases` names. */
export interface DatedRelease {
  name: string;
  commit: string;
  /** When that commit was made, in UTC. */
  date: string;
}

export interface TimelineReport extends Report {
  /** Oldest first. */
  timeline: readonly TimelineStep[];
  releases?: readonly DatedRelease[];
}

/** `v1.0, v1.1`, or `25 releases, from v1.0 to v3.2`. */
export function describeReleases(names: readonly string[]): string {
  return names.length <= 3
    ? names.join(", ")
    : `${plural(names.length, "release")}, from ${names[0]} to ${names.at(-1)}`;
}
