import type { Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { GitFile } from "../git/model.js";
import type { TableSpec } from "../ledger/table.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { CatalogVersion } from "./catalog-version.js";
import { PENDING } from "./revision.js";

/** One ledger through all of history, wherever it has lain. */
export interface TrackedLedger extends LedgerPolicy {
  /** Each path that it has had in the project's folder, today's first. */
  paths: string[];
  /** How other policies have described its tables, where that differs from `spec`. */
  otherSpecs: TableSpec[];
  /** A later ABI version that no policy lists. */
  unlisted?: boolean;
}

export function track(ledger: LedgerPolicy): TrackedLedger {
  return { ...ledger, paths: [ledger.path], otherSpecs: [] };
}

/** What a policy says of a ledger, if it lists it. */
export function listedIn(policy: Policy | undefined, { paths }: TrackedLedger): LedgerPolicy | undefined {
  return policy?.ledgers.find(({ path }) => paths.includes(path));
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
  return listedIn(ownPolicy, ledger)?.released ?? ledger.released;
}

/** The problem, as made by a commit. */
export function madeAt<Made extends Problem>(id: string | undefined, problem: Made): Made {
  return id === undefined || id === PENDING ? problem : { ...problem, commit: id };
}
