import { CannotCheck, InvalidInput } from "../core/errors.js";
import type { Fault } from "../core/finding.js";
import { gateReport, type Report, runGate, unverified } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { plural } from "../core/text.js";
import { parseLedger } from "../engine/formats/abi-toml/parse.js";
import type { Repository } from "../engine/git/model.js";
import { fetchCommand, mustResolve } from "../engine/git/repository.js";
import { filesIn } from "../engine/git/snapshot.js";
import { snapshotAt } from "../engine/history/revision.js";
import { catalogVersion, readPinned, unreadNote } from "../engine/judge/catalog.js";
import { conductOf } from "../engine/ledger/conduct.js";
import type { Meaning, MeaningReader } from "../engine/ledger/meaning.js";
import type { AbiRow, Ledger } from "../engine/ledger/model.js";
import { loadPolicy } from "../engine/policy/load.js";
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
import type { OpenProject, RevisionOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";
import { compareTableFiles } from "./diff-tables.js";

export interface DiffOptions extends RevisionOptions, TableOptions {
  /** A revision. With no `to` it may be `A..B`, or `A...B` for what `B` has done since their merge base. */
  from: string;
  /** The default is the work tree, or `HEAD` in a bare repository. */
  to?: string;
}

export type Change = DescribedChange;

export interface DiffReport extends Report {
  /** The commits that were compared; `null` for the work tree, or if the comparison did not start. */
  from: string | null;
  to: string | null;
  changes: Change[];
  /** Where the two sides are of different ABI versions. */
  abi?: { from: number; to: number };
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

/** What changed between two revisions, by meaning. It describes and does not judge: a breaking change still passes. */
export async function diff(project: OpenProject, options: DiffOptions): Promise<DiffReport> {
  const report = await runGate("diff", async () => {
    const { project: compared } = await withTableFile(project, options);
    return compare(compared, options);
  });
  return { from: null, to: null, changes: [], ...report };
}

async function compare(project: OpenProject, options: DiffOptions): Promise<DiffReport> {
  const repository = await project.repository();
  const [from, to] = await endsOf(repository, options);
  const [older, newer] = [await snapshotAt(repository, from), await snapshotAt(repository, to)];
  const before = await readSide(project, older.snapshot, newer.snapshot);
  const after = await readSide(project, newer.snapshot, older.snapshot);
  const tables = await compareTableFiles([older.snapshot, before.policy], [newer.snapshot, after.policy]);
  if (before.ledgers.size + after.ledgers.size + tables.files === 0) {
    throw new CannotCheck({
      message: `neither ${older.snapshot.label} nor ${newer.snapshot.label} has a ledger at ${after.policy.ledger}`,
      help: "check the revisions, or name the file that holds your IDs with --ledger FILE",
    });
  }

  const lost = after.meanings && !after.unread ? lostEntries(entriesOf(before), entriesOf(after)) : [];
  const found = [...ledgerChanges(before, after), ...lost];
  const changes = describeChanges(found, entriesOf(before), entriesOf(after));
  changes.push(...tables.changes);
  const abi = abiStep(before, after);
  const { findings, notes, unread } = gapsIn([before, after]);
  const entries = [...after.ledgers.values()].reduce((sum, { rows }) => sum + rows.length, tables.rows);
  const abis = new Set([...before.ledgers.keys(), ...after.ledgers.keys()]).size;
  const checked = { entries, abis, ...(unread > 0 && { unread }) };
  const report = gateReport("diff", plural(changes.length, "change"), { checked, findings, notes });
  return { ...report, from: older.commit ?? null, to: newer.commit ?? null, changes, ...(abi && { abi }) };
}

/** What could not be compared. `unread` counts the sides whose catalog could not be read. */
function gapsIn(sides: readonly Side[]): Pick<Report, "findings" | "notes"> & { unread: number } {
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

function abiStep(before: Side, after: Side): DiffReport["abi"] {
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

/** `A..B` or `A...B`. Dots in braces, as in `HEAD^{/a..b}`, or in a search such as `:/a..b`, make no range. */
const RANGE = /^(?!:\/)([^{]*?(?:\{[^}]*\}[^{]*?)*?)(\.\.\.?)(.*)$/;

async function endsOf(repository: Repository, { from, to }: DiffOptions): Promise<[string, string | undefined]> {
  const [, left, dots, right] = (to === undefined && RANGE.exec(from)) || [];
  if (!dots) return [from, to];
  const [start, end] = [await mustResolve(repository, left || "HEAD"), await mustResolve(repository, right || "HEAD")];
  const [base] = dots === ".." ? [start] : await repository.mergeBases(start, end);
  if (base) return [base, end];
  const shallow = (await repository.shallowCuts()).size > 0;
  throw new CannotCheck({
    message: `the two sides of ${from} have no merge base${shallow ? " in this shallow clone" : ""}`,
    help: shallow ? `run: ${fetchCommand(true)}` : "compare them directly, with two dots",
  });
}

async function readSide(project: OpenProject, snapshot: Snapshot, other: Snapshot): Promise<Side> {
  const policy = await loadPolicy([snapshot, other], project.choice);
  const { meanings: reader } = project.sourceFor(policy);
  const ledgers = new Map<number, Ledger<AbiRow>>();
  for (const { path } of policy.ledgers.filter((ledger) => conductOf(ledger).hasEntries)) {
    const bytes = await snapshot.read(path);
    const { ledger, faults: [fault] = [] } = bytes ? parseLedger(bytes, path) : {};
    if (fault) throw new InvalidInput({ ...fault, message: `in ${snapshot.label}: ${fault.message}` });
    if (ledger) ledgers.set(ledger.intrinsicAbi, ledger);
  }
  const catalog = catalogVersion(reader, snapshot, await filesIn(snapshot, reader.paths), await project.cache());
  const side = { ledgers, policy, reader };
  if (catalog.files.size === 0) return side;
  const { byKey, fault } = await readPinned(catalog);
  const unread = fault && { ...fault, message: unreadNote(snapshot, fault) };
  return { ...side, meanings: new Map([...byKey].map(([key, { meaning }]) => [key, meaning])), unread };
}
