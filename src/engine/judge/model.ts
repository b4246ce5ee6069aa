import type { Conduct } from "../ledger/conduct.js";
import type { Change } from "../ledger/diff.js";
import type { ParsedLedger } from "../ledger/format.js";
import type { Row } from "../ledger/model.js";
import type { TableSpec } from "../ledger/table.js";
import type { LedgerPolicy, Waiver } from "../policy/policy.js";
import type { Symptom } from "../policy/rule.js";
import type { LedgerRules } from "../policy/rules/ledger/step.js";
import type { CatalogVersion } from "./catalog.js";
import type { Graph, Refs } from "./graph.js";

/** Stands for a commit's ID where the index or the work tree is judged. */
export const PENDING = "pending";

/** One ledger in one commit. */
export interface Version {
  path: string;
  exists: boolean;
  /** Equal for two commits that have the same file, policy and catalog. */
  content: string;
  /** What the commit's own policy says of the ledger; `undefined` if that is unknown, or is not asked. */
  listing: LedgerPolicy | "unlisted" | undefined;
  /** Whether its rows are given out. One that no policy lists yet is as the first to list it says. */
  isReleased: boolean;
  /** The commits at which that policy starts the ledger's history. */
  starts: readonly string[];
  waivers: readonly Waiver[];
  /** The catalog that gives its rows their meaning, if one does. */
  catalog: CatalogVersion | undefined;
  /** With no description, it is read as versions are that no policy has listed yet. */
  read(as: LedgerPolicy | undefined): Promise<ParsedLedger | undefined>;
  /** The rows of the other ledgers that its policy lists. */
  rowsOfOthers(): Promise<Row[]>;
}

export function ownListing({ listing }: Pick<Version, "listing">): LedgerPolicy | undefined {
  return listing === "unlisted" ? undefined : listing;
}

/** Where a walk keeps what it has worked out of one ledger. Any of it may be lost at any time. */
export interface Store {
  read<Value>(what: "pasts" | "records"): Value | undefined;
  write<Value>(what: "pasts" | "records", value: Value): void;
  /** The description that a kept one is a copy of. The judge tells by identity that two versions have the same. */
  originalOf(spec: TableSpec | undefined): TableSpec | undefined;
}

/** All that the judge knows of one ledger. Versions are asked for one at a time, so a long history is never in memory. */
export interface History {
  graph: Graph;
  /** As the judging policy lists it. */
  ledger: LedgerPolicy;
  conduct: Conduct;
  /** The judging policy's. A release is excused by these, as by its own. */
  waivers: readonly Waiver[];
  /** A team's own. */
  rules: LedgerRules;
  version(commit: string): Promise<Version>;
  /** What earlier walks worked out; absent if nothing can be kept. */
  cache?(withMeanings: boolean): Store;
  /** A commit's true parents. `graph` may pass over commits that change nothing. */
  parentsOf(commit: string): Promise<readonly string[]>;
  /** Whether a commit is known to have the version of its first parent. */
  isUnchanged(commit: string): boolean;
  /** Whether it is known to differ from that only in what its files say, and not in which they are or how they are read. */
  keepsShape(commit: string): boolean;
  /** Whether a commit lies before every `start` that has been published, so that it gave nothing out. */
  isEarly(commit: string): boolean;
  /** Whether today's `start` leaves a commit's faults behind. */
  isForgiven(commit: string): boolean;
  /** The refs as they stood at today's `accepted_until`, and whether a commit is one of theirs. */
  accepted?: Refs;
  isAccepted(commit: string): boolean;
}

/** A problem that may yet turn on what the other lines have. */
export interface Claim extends Symptom {
  /** It is none if another line has given this row out, as it has a backport. */
  unlessGiven?: Row;
  /** It is one only if a release has the later value of the row that this change puts back. */
  ifShipped?: Change;
  /** The change that it names, if it is about one. */
  change?: Change;
}

/** The problem, as made by a commit. */
export function madeAt<Made extends Symptom>(commit: string | undefined, problem: Made): Made {
  return commit === undefined || commit === PENDING ? problem : { ...problem, commit };
}
