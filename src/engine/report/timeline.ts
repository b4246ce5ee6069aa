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

/** One name that an ID has had, on the audited line or in a release. */
export interface IdUse {
  path: string;
  table?: string;
  abi_id: string;
  /** The ID as its file writes it, if that is in hex. */
  written?: string;
  catalog_id: string;
  aliases: string[];
  /** The row's status at the range's end, or `gone`. */
  today: string;
  /** The audited commits that first gave the ID this name, and that last took it away. */
  since?: string;
  until?: string;
  /** The releases that have it: the first and the last name of each run of the report's `releases`. */
  releases: [first: string, last: string][];
}

export interface DatedCommit {
  commit: string;
  date: string;
  subject: string;
}

export interface TimelineReport extends Report {
  /** Oldest first. */
  timeline: readonly TimelineStep[];
  releases?: readonly DatedRelease[];
  /** The name of the project's folder. */
  project?: string;
  /** The range's end, and then the commits of the findings. */
  commits?: readonly DatedCommit[];
  ids?: readonly IdUse[];
}

/** `v1.0, v1.1`, or `25 releases, from v1.0 to v3.2`. */
export function describeReleases(names: readonly string[]): string {
  return names.length <= 3
    ? names.join(", ")
    : `${plural(names.length, "release")}, from ${names[0]} to ${names.at(-1)}`;
}
