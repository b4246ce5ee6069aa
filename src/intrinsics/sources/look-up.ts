import { memoize } from "../../core/memo.js";
import { compareAbiIds } from "../../engine/ledger/abi-id.js";
import type { AbiRow } from "../../engine/ledger/model.js";
import type { Definition, Entry } from "../catalog/model.js";
import type { Manual, Topic } from "../manual/model.js";
import type { ShownEntry } from "../manual/shown-entry.js";
import type { TargetTable } from "../ptx/targets.js";

/** A catalog that was read to be described: what `list`, `show`, `coverage` and `manual` ask of it. */
export interface LookUp {
  targetTable?: TargetTable;
  /** Those that `--family` can name. One may have no entry yet. */
  families: readonly { name: string }[];
  /** What a reader should know of the catalog as a whole, such as that it is out of date. */
  notes: string[];
  /** The active ones, by ABI ID. */
  entries(): Promise<ListedEntry[]>;
  /** The row of the one entry that has this name. Throws if there is none, or several. */
  find(name: string): Promise<AbiRow>;
  page(row: AbiRow): Promise<{ entry: ShownEntry; topic: Topic }>;
  /** Of one family, or of all. */
  coverage(family?: string): Promise<Coverage>;
  manual(): Promise<Manual>;
}

export interface ListedEntry {
  id: string;
  abi_id: string;
  family: string;
  summary: string;
  /** Without overload suffixes; `null` for plain PTX. */
  llvm_symbol: string | null;
  instruction: string;
  minimum_ptx: string;
  targets: string[];
}

export interface Coverage {
  imported: number;
  catalogued: number;
  families: FamilyCoverage[];
  excluded: readonly { symbol: string; family: string; reason: string; note: string }[];
  /** The records that are neither catalogued nor excluded. They belong to no family, so `family` does not narrow them. */
  left: string[];
  routes: RouteCoverage[];
}

interface FamilyCoverage {
  family: string;
  entries: number;
  /** The LLVM records that its entries call. */
  records: number;
  /** Its entries that have no LLVM record. */
  plain_ptx: number;
}

export interface RouteCoverage {
  route: string;
  passed: number;
  /** The entries that have no current evidence on this route. */
  unrecorded: number;
  /** Those that a tool refused, in its own words, and those that their shard leaves out. */
  listed: { abi_id: string; id: string; status: "refused" | "omitted"; reason: string }[];
}

/** What a catalog has made of LLVM's records. */
interface Decisions {
  imported: readonly string[];
  families: readonly { name: string; entries: readonly Definition[] }[];
  excluded: Coverage["excluded"];
}

/** Whether `coverage` counts a family, when it was asked for `only` one or for all. */
export function isCovered(family: string, only: string | undefined): boolean {
  return only === undefined || family === only;
}

export function countRecords(
  { imported, families, excluded }: Decisions,
  only: string | undefined,
): Omit<Coverage, "routes"> {
  const symbolsOf = (some: Decisions["families"]): Set<string> =>
    new Set(some.flatMap(({ entries }) => entries.flatMap(({ llvm }) => llvm?.symbol ?? [])));
  const wanted = families.filter(({ name, entries }) => isCovered(name, only) && entries.length > 0);
  const decided = new Set([...symbolsOf(families), ...excluded.map(({ symbol }) => symbol)]);
  return {
    imported: imported.length,
    catalogued: symbolsOf(wanted).size,
    families: wanted.map((family) => ({
      family: family.name,
      entries: family.entries.length,
      records: symbolsOf([family]).size,
      plain_ptx: family.entries.filter(({ llvm }) => !llvm).length,
    })),
    excluded: excluded.filter(({ family }) => isCovered(family, only)),
    left: imported.filter((symbol) => !decided.has(symbol)),
  };
}

export function listEntries(entries: readonly Entry[]): ListedEntry[] {
  // Thousands of entries share a few lists of targets.
  const targetsOf = memoize((support: Entry["support"]) => support.map(({ target }) => target));
  return entries
    .toSorted((a, b) => compareAbiIds(a.abiId, b.abiId))
    .map(({ id, abiId, family, summary, llvm, instruction, minimumPtx, support }) => ({
      id,
      abi_id: abiId,
      family,
      summary,
      llvm_symbol: llvm?.symbol ?? null,
      instruction,
      minimum_ptx: minimumPtx,
      targets: targetsOf(support),
    }));
}
