import { cached } from "../core/cache.js";
import { InvalidInput } from "../core/errors.js";
import type { Fault } from "../core/finding.js";
import { sha256 } from "../core/hash.js";
import { type Report, unverified } from "../core/report.js";
import { readOnce } from "../core/snapshot.js";
import { parseLedger } from "../engine/formats/abi-toml/parse.js";
import { filesIn, isGitSnapshot } from "../engine/git/snapshot.js";
import { type CatalogVersion, catalogVersion, filesNotIn, readPinned, unreadNote } from "../engine/judge/catalog.js";
import { conductOf } from "../engine/ledger/conduct.js";
import { involvedRows } from "../engine/ledger/diff.js";
import type { Meaning, MeaningReader } from "../engine/ledger/meaning.js";
import { type AbiRow, type Ledger, nameKey, rowsOf } from "../engine/ledger/model.js";
import type { Policy } from "../engine/policy/policy.js";
import {
  type ComparedSide,
  changesAcrossAbis,
  changesBetween,
  type LedgerChange,
} from "../intrinsics/catalog/changes.js";
import {
  type DescribedChange,
  type DescribedSide,
  describeChanges,
  lostEntries,
} from "../intrinsics/catalog/described-changes.js";
import type { EntryMeaning } from "../intrinsics/catalog/meaning.js";
import type { OpenProject } from "../project/open.js";
import type { Side as Revision } from "./diff-tables.js";

/** How our own ledgers and their catalog differ between two revisions. */
export interface CatalogChanges extends Pick<Report, "findings" | "notes"> {
  changes: DescribedChange[];
  /** Where the two sides are of different ABI versions. */
  abi?: { from: number; to: number };
  /** How many ABI versions either side has, and how many rows the newer. */
  abis: number;
  entries: number;
  /** How many sides have a catalog that could not be read. */
  unread: number;
}

/** One side, before anything is parsed. */
interface Files {
  policy: Policy;
  ledgers: [path: string, bytes: Uint8Array][];
  catalog: CatalogVersion;
}

interface Side {
  /** By ABI version, so that a ledger that has moved is still compared with itself. */
  ledgers: Map<number, Ledger<AbiRow>>;
  policy: Policy;
  reader: MeaningReader;
  /** Absent where there is no catalog. */
  meanings?: ReadonlyMap<string, Meaning>;
  /** Why its catalog could not be read. */
  unread?: Fault;
}

export async function compareCatalogs(project: OpenProject, older: Revision, newer: Revision): Promise<CatalogChanges> {
  const sides = await Promise.all([filesOf(project, older), filesOf(project, newer)]);
  const inputs = sides.map(({ policy, ledgers, catalog: { snapshot, reader, files } }) => [
    [snapshot.label, policy.ledger, reader.kind, reader.required, ...files],
    ledgers.map(([path, bytes]) => [path, sha256(bytes)]),
  ]);
  return cached(await project.cache(), { subject: "diff", inputs }, async () =>
    compare(...(await readSides(...sides))),
  );
}

function compare(before: Side, after: Side): CatalogChanges {
  const lost = after.meanings && !after.unread ? lostEntries(entriesOf(before), entriesOf(after)) : [];
  return {
    changes: describeChanges([...ledgerChanges(before, after), ...lost], entriesOf(before), entriesOf(after)),
    abi: abiStep(before, after),
    abis: new Set([...before.ledgers.keys(), ...after.ledgers.keys()]).size,
    entries: [...after.ledgers.values()].reduce((sum, { rows }) => sum + rows.length, 0),
    ...gapsIn([before, after]),
  };
}

/** What could not be compared. */
function gapsIn(sides: readonly Side[]): Pick<CatalogChanges, "findings" | "notes" | "unread"> {
  const findings = sides.flatMap(({ unread, reader }) => (unread && reader.required ? unverified(unread) : []));
  const notes = sides.flatMap(({ unread, reader }) => (unread && !reader.required ? unread.message : []));
  if (sides.some(({ ledgers, meanings }) => ledgers.size > 0 && !meanings)) {
    notes.push("only the ledger was compared, since one side or both have no catalog");
  }
  return { findings, notes, unread: sides.filter(({ unread }) => unread).length };
}

function currentOf({ ledgers, policy }: Side): Ledger<AbiRow> | undefined {
  return [...ledgers.values()].find(({ path }) => path === policy.ledger);
}

function abiStep(before: Side, after: Side): CatalogChanges["abi"] {
  const [from, to] = [currentOf(before)?.intrinsicAbi, currentOf(after)?.intrinsicAbi];
  return from && to && from !== to ? { from, to } : undefined;
}

function versionOf(side: Side, abi: number): ComparedSide {
  const ledger = side.ledgers.get(abi);
  return { rows: ledger?.rows ?? [], meanings: (ledger === currentOf(side) && side.meanings) || new Map() };
}

function ledgerChanges(before: Side, after: Side): LedgerChange[] {
  const within = ([abi, { path }]: [number, Ledger<AbiRow>]): LedgerChange[] =>
    changesBetween(path, versionOf(before, abi), versionOf(after, abi), after.reader);
  const step = abiStep(before, after);
  if (!step) return [...new Map([...before.ledgers, ...after.ledgers])].flatMap(within);
  // What an older ledger gained on the way shows in the newer one. What it broke does not.
  const older = [...before.ledgers].filter(([abi]) => abi < step.to);
  const broken = older.flatMap(within).filter(({ breaking }) => breaking);
  return [
    ...broken,
    ...changesAcrossAbis(after.policy.ledger, versionOf(before, step.from), versionOf(after, step.to), after.reader),
  ];
}

function entriesOf(side: Side): DescribedSide {
  return { ledger: currentOf(side), entries: (side.meanings ?? new Map()) as ReadonlyMap<string, EntryMeaning> };
}

async function filesOf(project: OpenProject, [source, policy]: Revision): Promise<Files> {
  // A file on disk may be saved meanwhile, and what is read must be what was hashed.
  const snapshot = isGitSnapshot(source) ? source : readOnce(source);
  const { meanings: reader } = project.sourceFor(policy);
  const ledgers: Files["ledgers"] = [];
  for (const { path } of policy.ledgers.filter((ledger) => conductOf(ledger).hasEntries)) {
    const bytes = await snapshot.read(path);
    if (bytes) ledgers.push([path, bytes]);
  }
  const catalog = catalogVersion(reader, snapshot, await filesIn(snapshot, reader.paths), await project.cache());
  return { policy, ledgers, catalog };
}

/** The files that differ are enough, unless a row that has changed has its entry in another. */
async function readSides(older: Files, newer: Files): Promise<[Side, Side]> {
  const before = withLedgers(older);
  const after = withLedgers(newer, currentOf(before));
  const read = async (...[olds, news]: (string[] | undefined)[]): Promise<[Side, Side]> => [
    await withMeanings(before, older.catalog, olds),
    await withMeanings(after, newer.catalog, news),
  ];
  if (abiStep(before, after)) return read();
  const sides = await read(filesNotIn(older.catalog, newer.catalog), filesNotIn(newer.catalog, older.catalog));
  const changed = involvedRows(rowsOf(currentOf(before)), rowsOf(currentOf(after))).flat();
  return changed.every((row) => sides.some(({ meanings }) => meanings?.has(nameKey(row)))) ? sides : read();
}

/** Most of a ledger is as the `known` version has it, and is not parsed again. */
function withLedgers({ policy, ledgers, catalog: { snapshot, reader } }: Files, known?: Ledger<AbiRow>): Side {
  const parsed = ledgers.flatMap(([path, bytes]) => {
    const { ledger, faults } = parseLedger(bytes, path, known);
    const [fault] = faults;
    if (fault) throw new InvalidInput({ ...fault, message: `in ${snapshot.label}: ${fault.message}` });
    return ledger ?? [];
  });
  return { policy, reader, ledgers: new Map(parsed.map((ledger) => [ledger.intrinsicAbi, ledger])) };
}

async function withMeanings(side: Side, catalog: CatalogVersion, paths: string[] | undefined): Promise<Side> {
  if (catalog.files.size === 0) return side;
  const { byKey, fault } = await readPinned(catalog, paths);
  const unread = fault && { ...fault, message: unreadNote(catalog.snapshot, fault) };
  return { ...side, meanings: new Map([...byKey].map(([key, { meaning }]) => [key, meaning])), unread };
}
