import type { Cache } from "../../core/cache.js";
import type { Fault, Problem } from "../../core/finding.js";
import { UNVERIFIED } from "../../core/report.js";
import { isWithin, type Snapshot } from "../../core/snapshot.js";
import type { Difference, Meaning, MeaningReader } from "../ledger/meaning.js";
import type { Row } from "../ledger/model.js";
import { runRules } from "../policy/rule.js";
import { meaningRules } from "../policy/rules/catalog/meaning-changed.js";

/** The files that give entries their meaning in one snapshot. Nothing is parsed until two versions differ. */
export interface CatalogVersion {
  reader: MeaningReader;
  snapshot: Snapshot;
  cache: Cache;
  /** Each with a value that changes when its meanings can. */
  files: ReadonlyMap<string, string>;
  /** The blob of the file in which it states its version. */
  versionBlob?: string;
}

export interface CatalogReading {
  /** By operation key. */
  byKey: ReadonlyMap<string, Pinned>;
  /** Why some or all could not be read. */
  fault: Fault | undefined;
}

export function catalogVersion(
  reader: MeaningReader,
  snapshot: Snapshot,
  files: Iterable<readonly [string, { id: string }]>,
  cache: Cache,
): CatalogVersion {
  const own = [...files].filter(([name]) => reader.paths.some((path) => isWithin(name, path)));
  const blobs = new Map(own.map(([name, { id }]) => [name, id]));
  return { reader, snapshot, cache, files: reader.versions(blobs), versionBlob: blobs.get(reader.version?.file ?? "") };
}

/** The files of one version that the other lacks, or has with other content. */
export function filesNotIn(catalog: CatalogVersion, other: CatalogVersion): string[] {
  return [...catalog.files].flatMap(([path, version]) => (other.files.get(path) === version ? [] : path));
}

/** A walk reads each version once as the newer of two and once as the older, and a long one must not keep them all. */
const MOST_KEPT = 4;
const recent = new WeakMap<MeaningReader, Map<string, Promise<CatalogReading>>>();

export function readPinned(
  { reader, snapshot, cache, files }: CatalogVersion,
  paths: readonly string[] = [...files.keys()],
): Promise<CatalogReading> {
  const kept = recent.get(reader) ?? new Map<string, Promise<CatalogReading>>();
  recent.set(reader, kept);
  const wanted = new Map(paths.map((path) => [path, files.get(path) ?? ""]));
  const name = [...wanted].join("\n");
  const reading =
    kept.get(name) ??
    reader.read(snapshot, wanted, cache).then(({ meanings, faults: [fault] }) => ({
      byKey: new Map(meanings.map((meaning) => [meaning.key, { meaning, reader }])),
      fault,
    }));
  kept.delete(name);
  kept.set(name, reading);
  for (const oldest of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(oldest);
  return reading;
}

export function unreadNote({ label }: Snapshot, { path, message }: Fault): string {
  return `some meanings were not compared, since ${path ?? "the catalog"} could not be read in ${label}: ${message}`;
}

/** What comes of a catalog that cannot be read at the end of a walk. */
export function unreadVerdict(
  catalog: CatalogVersion | undefined,
  fault: Fault | undefined,
): { problems: Problem[]; notes: string[] } {
  if (!catalog || !fault) return { problems: [], notes: [] };
  const message = unreadNote(catalog.snapshot, fault);
  return catalog.reader.required
    ? { problems: [{ ...fault, rule: UNVERIFIED, message }], notes: [] }
    : { problems: [], notes: [message] };
}

/** Catalogs of two kinds record different things, so neither can be held against the other. */
export function differencesBetween(before: Pinned, after: Pinned): Difference[] {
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

export function meaningProblems(
  row: Row,
  before: Pinned,
  after: Pinned,
  differences = differencesBetween(before, after),
): Problem[] {
  return differences.length > 0 ? runRules(meaningRules, { row, meaning: after.meaning, differences }) : [];
}
