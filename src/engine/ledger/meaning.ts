import type { Cache } from "../../core/cache.js";
import type { Fault, Problem } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";

/** What an ID promises beyond its row. A catalog's source knows what is in it; the engine only holds and compares it. */
export interface Meaning {
  /** What joins it to its row. */
  key: string;
  /** Where it is written. The line is looked up on demand. */
  source: { path: string; line(): number };
}

export interface Difference<Kind extends string = string> {
  kind: Kind;
  /** Whether code that was right before can now be wrong, or fail to build. */
  breaking: boolean;
  /** It is not breaking, and yet a reviewer should see it. A gate warns of it. */
  adjusted?: boolean;
  /** A clause that follows the entry's name, such as "gives another instruction". */
  message: string;
  before?: string;
  after?: string;
}

/** How the meanings in one kind of catalog are found, read and compared. */
export interface MeaningReader<Kept extends Meaning = Meaning> {
  /** Meanings are compared only between catalogs of one kind. */
  kind: string;
  /** The files and folders in which they are written. */
  paths: readonly string[];
  /** Whether a catalog that cannot be read stops a check. If not, it is a note. */
  required: boolean;
  /** From the blob IDs of the files at `paths`: those that hold meanings, each with a value that changes when they can. */
  versions(blobs: ReadonlyMap<string, string>): ReadonlyMap<string, string>;
  /** The meanings in some of those files, and why any could not be read. `files` has their `versions`. */
  read(
    snapshot: Snapshot,
    files: ReadonlyMap<string, string>,
    cache: Cache,
  ): Promise<{ meanings: readonly Kept[]; faults: readonly Fault[] }>;
  /** Where the catalog states its own version, which is among `paths`, and what is wrong with a change of that. */
  version?: { file: string; compare(before: Snapshot, after: Snapshot): Promise<Problem[]> };
  compare(before: Kept, after: Kept): Difference[];
  /** A few words for each thing that a new entry does. */
  outline(meaning: Kept): string[];
}
