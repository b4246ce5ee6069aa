import type { Fault, Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { isWithin, type Snapshot } from "../../core/snapshot.js";
import type { GitFile } from "../git/model.js";
import { filesIn } from "../git/snapshot.js";
import type { Difference, Meaning, MeaningReader } from "../ledger/meaning.js";
import type { Row } from "../ledger/model.js";
import { runRules } from "../policy/rule.js";
import { meaningChanged, meaningRules } from "../policy/rules/catalog/meaning-changed.js";

/** The files that give entries their meaning in one snapshot. Nothing is parsed until two versions differ. */
export interface CatalogVersion {
  reader: MeaningReader;
  snapshot: Snapshot;
  /** Each with a value that changes when its meanings can. */
  files: ReadonlyMap<string, string>;
  /** The blob of the reader's `versionFile`. */
  versionBlob?: string;
}

export interface Meanings {
  /** By operation key. */
  byKey: ReadonlyMap<string, Meaning>;
  /** Why some or all could not be read. */
  faults: readonly Fault[];
}

export function catalogVersion(
  reader: MeaningReader,
  snapshot: Snapshot,
  files: Iterable<readonly [string, GitFile]>,
): CatalogVersion {
  const own = [...files].filter(([name]) => reader.paths.some((path) => isWithin(name, path)));
  const blobs = new Map(own.map(([name, { id }]) => [name, id]));
  return { reader, snapshot, files: reader.versions(blobs), versionBlob: blobs.get(reader.versionFile ?? "") };
}

export async function catalogIn(snapshot: Snapshot, reader: MeaningReader): Promise<CatalogVersion> {
  return catalogVersion(reader, snapshot, await filesIn(snapshot, reader.paths));
}

/** The files of one version that the other lacks, or has with other content. */
export function filesNotIn(catalog: CatalogVersion, other: CatalogVersion): string[] {
  return [...catalog.files].flatMap(([path, version]) => (other.files.get(path) === version ? [] : path));
}

/** A walk reads each version once as the newer of two and once as the older, and a long one must not keep them all. */
const MOST_KEPT = 4;
const recent = new WeakMap<MeaningReader, Map<string, Promise<Meanings>>>();

export function readMeanings(
  { reader, snapshot, files }: CatalogVersion,
  paths: readonly string[] = [...files.keys()],
): Promise<Meanings> {
  const kept = recent.get(reader) ?? new Map<string, Promise<Meanings>>();
  recent.set(reader, kept);
  const name = paths.map((path) => `${path} ${files.get(path)}`).join("\n");
  const reading =
    kept.get(name) ??
    reader
      .read(snapshot, paths)
      .then(({ meanings, faults }) => ({ byKey: new Map(meanings.map((meaning) => [meaning.key, meaning])), faults }));
  kept.delete(name);
  kept.set(name, reading);
  for (const oldest of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(oldest);
  return reading;
}

export function unreadNote({ label }: Snapshot, { path, message }: Fault): string {
  return `some meanings were not compared, since ${path ?? "the catalog"} could not be read in ${label}: ${message}`;
}

/** What comes of a catalog that cannot be read at the end of a walk. */
export function unreadVerdict({ reader, snapshot }: CatalogVersion, fault: Fault | undefined): Verdict {
  if (!fault) return { problems: [], notes: [] };
  const message = unreadNote(snapshot, fault);
  return reader.required
    ? { problems: [{ ...fault, rule: UNVERIFIED, message }], notes: [] }
    : { problems: [], notes: [message] };
}

export interface Verdict {
  problems: Problem[];
  notes: string[];
}

/** Catalogs of two kinds record different things, so neither can be held against the other. */
function differencesBetween(before: Pinned, after: Pinned): Difference[] {
  return before.reader.kind === after.reader.kind ? after.reader.compare(before.meaning, after.meaning) : [];
}

/** A meaning, with the reader that gave it. */
export interface Pinned {
  meaning: Meaning;
  reader: MeaningReader;
}

export function breaks(before: Pinned, after: Pinned): boolean {
  return differencesBetween(before, after).some(({ breaking }) => breaking);
}

/** A problem, with the two meanings that it lies between. */
export interface MeaningFault {
  problem: Problem;
  before: Pinned;
  after: Pinned;
}

export function meaningFaults(row: Row, before: Pinned, after: Pinned): MeaningFault[] {
  return meaningProblems(row, before, after).map((problem) => ({ problem, before, after }));
}

export function isBreaking({ problem }: MeaningFault): boolean {
  return problem.rule === meaningChanged.id;
}

/** Whether a fault breaks only what an older one of the same entry did: the entry has gained something, or is part mended. */
export function isNoWorse(fault: MeaningFault, old: MeaningFault): boolean {
  return isBreaking(fault) && isBreaking(old) && !breaks(old.after, fault.after) && !breaks(fault.before, old.before);
}

export function meaningProblems(row: Row, before: Pinned, after: Pinned): Problem[] {
  const differences = differencesBetween(before, after);
  return differences.length > 0 ? runRules(meaningRules, { row, meaning: after.meaning, differences }) : [];
}
