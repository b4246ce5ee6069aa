import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import type { LedgerMerge, MergeInput, MergeOptions } from "./merge.js";
import type { Ledger, Row } from "./model.js";

/**
 * One way of writing a table of IDs in a file. An edit takes the text as it was saved, BOM and line ends included, and
 * keeps every byte that it need not change.
 */
export interface LedgerFormat {
  /** Never throws for the content. `known` is an earlier version, which may spare some of the work. */
  parse(bytes: Uint8Array, path: string, known?: Ledger): ParsedLedger;
  /** The text of a new ledger, which is valid once it has a row. */
  start(abi: number): string;
  append(text: string, rows: readonly Row[]): string;
  retire(text: string, abiId: string): string;
  remove(text: string, abiId: string): string;
  /** Gives the row with this ID another name, key and signature. Absent where rows are only ever added. */
  correct?(text: string, row: Row): string;
  /** A published row keeps its ID and its bytes, and the drafts follow. */
  merge(versions: MergeInput, options?: MergeOptions): LedgerMerge;
  /** Where the ledger of the next ABI version would lie, if the format has versions. */
  nextVersion(path: string): string | undefined;
}

export interface ParsedLedger {
  /** Present exactly when there are no faults. Order and duplicates are for the rules to judge. */
  ledger?: Ledger;
  faults: readonly Fault[];
  /** What could be read of a file with faults, so that one bad row does not hide the findings in the others. */
  partial?: {
    ledger: Ledger;
    /** The IDs, names and keys in the rows that could not be read. */
    unread: ReadonlySet<unknown>;
    /** Those of `faults` that are about the value of `schema` or `intrinsic_abi`. */
    headerFaults: readonly Fault[];
  };
}

/** For a ledger that is no use unless it is whole: throws its first fault. */
export function wholeLedger({ ledger, faults }: ParsedLedger): Ledger {
  if (!ledger) throw new InvalidInput(faults[0] as Fault);
  return ledger;
}
