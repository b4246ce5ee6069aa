import type { AbiRow } from "../../engine/ledger/model.js";
import type { Entry, Notice } from "../catalog/model.js";
import { fullDescription } from "../catalog/notes.js";
import { type Position, positionsOf, UNSPECIFIED } from "../ptx/layout.js";
import { type Effect, type Operand, publicArgs, rustType } from "../ptx/operation.js";
import type { Listing } from "./model.js";
import { type Records, syntaxOf } from "./readers/entry-sections.js";
import type { History, LedgerEvent } from "./readers/history.js";
import type { EvidenceStage } from "./readers/stages.js";

type ShownOperand = Pick<
  Operand,
  "name" | "space" | "format" | "immediate" | "inout" | "range" | "values" | "description"
> & {
  type: string;
};

interface ShownRow {
  id: string;
  abi_id: string;
  key: string;
  status: AbiRow["status"];
  /** `null` where Git's history says nothing of it. */
  history: readonly LedgerEvent[] | null;
}

/** The fields that `list` also has are named as there. */
interface ShownDescription {
  family: string;
  operation: string;
  summary: string;
  description: string;
  safety: string | null;
  deprecated?: Notice;
  /** Why it was retired. */
  retired?: Notice;
  better_name?: string;
  llvm_symbol: string | null;
  instruction: string;
  /** By `ptx`, `rust`, `cuda`, `llvm` and, unless it is plain PTX, `nvvm`. */
  syntax: Record<string, string>;
  args: ShownOperand[];
  results: ShownOperand[];
  /** By operand: for each thread, where each of its elements lies, in register order. Absent if none is specified. */
  layouts?: Record<string, Position[][]>;
  effects: readonly Effect[];
  minimum_ptx: string;
  targets: string[];
  /** The PTX that llc gave; `null` with no current evidence. */
  emitted: readonly string[] | null;
  evidence: readonly EvidenceStage[];
}

/** A retired entry that no shard describes has only its row's fields. */
export type ShownEntry = ShownRow & Partial<ShownDescription> & Pick<Entry, "recorded">;

export function shownEntry(row: AbiRow, entry: Entry | undefined, records: Records): ShownEntry {
  const { history, ...names } = shownRow(row, records);
  if (!entry) return { ...names, history };
  const parts = { syntax: syntaxOf(entry), emitted: records.emittedBy(entry), evidence: records.stagesOf(entry) };
  return { ...names, ...shownFacts(entry, parts), history };
}

export function shownRow({ catalogId, abiId, operationKey, status }: AbiRow, { historyOf }: History): ShownRow {
  const events = historyOf(abiId);
  return {
    id: catalogId,
    abi_id: abiId,
    key: operationKey,
    status,
    history: typeof events === "string" ? null : events,
  };
}

/** What an entry does not itself hold. */
interface PageParts extends Pick<ShownDescription, "evidence"> {
  syntax: readonly Listing[];
  emitted?: readonly string[];
}

export function shownFacts(entry: Entry, { syntax, emitted, evidence }: PageParts): ShownDescription {
  const { family, operation, summary, safety, instruction, effects } = entry;
  return {
    family,
    operation,
    summary,
    description: fullDescription(entry),
    safety,
    ...(entry.deprecation && { deprecated: entry.deprecation }),
    ...(entry.retirement && { retired: entry.retirement }),
    ...(entry.betterName && { better_name: entry.betterName }),
    llvm_symbol: entry.llvm?.symbol ?? null,
    instruction,
    syntax: Object.fromEntries(syntax.map(({ label, code }) => [label.toLowerCase(), code])),
    args: publicArgs(entry).map(shownOperand),
    results: entry.results.map(shownOperand),
    ...shownLayouts(entry),
    effects,
    minimum_ptx: entry.minimumPtx,
    targets: entry.support.map(({ target }) => target),
    emitted: emitted ?? null,
    evidence,
  };
}

function shownLayouts({ layouts = {} }: Entry): Pick<ShownDescription, "layouts"> {
  const specified = Object.entries(layouts).flatMap(([operand, layout]) =>
    layout === UNSPECIFIED ? [] : [[operand, positionsOf(layout)] as const],
  );
  return specified.length > 0 ? { layouts: Object.fromEntries(specified) } : {};
}

function shownOperand(operand: Operand): ShownOperand {
  const { name, type, space, format, immediate, inout, range, values, description } = operand;
  return { name, type: rustType(type), space, format, immediate, inout, range, values, description };
}
