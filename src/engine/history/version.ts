import type { Problem } from "../../core/finding.js";
import { once } from "../../core/memo.js";
import { memorySnapshot, type Snapshot } from "../../core/snapshot.js";
import type { GitFile, Repository } from "../git/model.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { CatalogVersion } from "./catalog-version.js";

/** Stands for a commit's ID where the index or the work tree is judged. */
export const PENDING = "pending";

/** A commit, or what is about to be one, as seen from Git's root. */
export interface Revision {
  id: string;
  snapshot: Snapshot;
  /** Every file that Git knows of in it. A work tree may hold any number of others. */
  trackedFiles(): Promise<string[]>;
}

/** One ledger through all of history, wherever it has lain. */
export interface TrackedLedger extends LedgerPolicy {
  /** Each path that it has had in the project's folder, today's first. */
  paths: string[];
  /** A later ABI version that no policy lists. */
  unlisted?: boolean;
}

/** The project in one revision. Its paths are relative to the folder in which the project lay then. */
export interface Version {
  id: string;
  snapshot: Snapshot;
  /** Its own policy file, if it has one that can be read. */
  ownPolicy: Policy | undefined;
  /** The blob of that file, whether or not it can be read. */
  policyId: string | undefined;
  catalog(): CatalogVersion;
  /** Where a ledger is, or would be. */
  find(ledger: TrackedLedger): { path: string; file?: GitFile };
  /** Whether its catalog gives meaning to this ledger's rows. */
  isJoinedTo(ledger: TrackedLedger): boolean;
}

/** What a version's own policy says of a ledger, or else what the judging one does. */
export function isReleasedIn({ ownPolicy }: Version, ledger: TrackedLedger): boolean {
  return ownPolicy?.ledgers.find(({ path }) => ledger.paths.includes(path))?.released ?? ledger.released;
}

/** The problem, as made by a commit. */
export function madeAt<Made extends Problem>(id: string | undefined, problem: Made): Made {
  return id === undefined || id === PENDING ? problem : { ...problem, commit: id };
}

export function revisionOf(repository: Repository, commit: string): Revision {
  const snapshot = repository.at("").snapshot(commit);
  return { id: commit, snapshot, trackedFiles: () => snapshot.list("") };
}

/** A work tree's files and the index's are about to be committed. */
export function pendingRevision(repository: Repository, kind: "work tree" | "index"): Revision {
  const top = repository.at("");
  const index = once(() => top.index());
  const snapshot = (kind === "work tree" && top.workTree) || index();
  return { id: PENDING, snapshot, trackedFiles: () => index().list("") };
}

/** What is left where a branch is deleted. */
export function emptyRevision(): Revision {
  return { id: PENDING, snapshot: memorySnapshot({}), trackedFiles: async () => [] };
}
