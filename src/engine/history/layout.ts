import type { GitFile, GitFiles } from "../git/model.js";
import type { CatalogVersion } from "../judge/catalog.js";
import { isAt, isGlob } from "../ledger/paths.js";
import type { TableSpec } from "../ledger/table.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";
import type { Revision } from "./revision.js";

/** One ledger through all of history, wherever it has lain. */
export interface TrackedLedger extends LedgerPolicy {
  /** Each path that it has had in the project's folder, today's first. */
  paths: string[];
  /** Each way in which a policy has described it, today's first. */
  specs: (TableSpec | undefined)[];
  /** The other files on which its IDs depend, at the tips. */
  includes: Set<string>;
  /** No policy file lists it. */
  unlisted?: boolean;
}

/** A revision with its watched files, from Git's root. */
export interface Listing extends Revision {
  files: GitFiles;
}

/** The project in one revision. Its paths are relative to the folder in which the project lay then. */
export interface Layout extends Revision {
  /** From Git's root: empty, or with a final slash. */
  folder: string;
  /** Its own policy file, if it has one that can be read. */
  policy: Policy | undefined;
  /** The blob of that file, whether or not it can be read. */
  policyId: string | undefined;
  catalog(): CatalogVersion;
  /** The watched files that it has. */
  files(): GitFiles;
  /** Where a ledger is, or would be, and its file there, or the first of them. */
  find(ledger: TrackedLedger): { path: string; file?: GitFile };
  /** Whether its catalog gives meaning to this ledger's rows. */
  isJoinedTo(ledger: TrackedLedger): boolean;
}

/** The file at a path, or the first that a glob matches. */
export function firstAt({ files }: Listing, path: string): string | undefined {
  return isGlob(path) ? [...files.keys()].find((file) => isAt(file, path)) : files.has(path) ? path : undefined;
}

/** What a policy says of a ledger, if it lists it. */
export function listedIn(
  policy: Pick<Policy, "ledgers"> | undefined,
  { paths }: TrackedLedger,
): LedgerPolicy | undefined {
  return policy?.ledgers.find(({ path }) => paths.includes(path));
}

/** The commits, as it spells them, at which a policy starts a ledger's history. */
export function startsIn({ history }: Policy, { spec }: LedgerPolicy): string[] {
  return [history.start, spec?.start].filter((start) => start !== undefined);
}

/** Each `start` and `accepted_until` of a policy. */
export function commitsIn(policy: Policy): string[] {
  return policy.ledgers.flatMap((ledger) => startsIn(policy, ledger).concat(ledger.acceptedUntil ?? []));
}
