import { InvalidInput } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ledger, Row } from "./model.js";

/** One way of writing tables of IDs in a file. */
export interface Syntax {
  /** Never throws for the content. `known` is an earlier version, which may spare some of the work. */
  parse(bytes: Uint8Array, path: string, known?: Ledger): ParsedLedger;
  /** The same for a ledger's path, which may be a glob, with the files that it needs; `undefined` if there is no such file. */
  read(files: Snapshot, path: string, known?: Ledger): Promise<ParsedLedger | undefined>;
  /** Where the ledger of the next ABI version would lie, if there are versions. */
  nextVersion(path: string): string | undefined;
}

export interface ParsedLedger<Of extends Row = Row> {
  /** Present exactly when there are no faults. Order and duplicates are for the rules to judge. */
  ledger?: Ledger<Of>;
  faults: readonly Fault[];
  /** The one fault is that the file has no rows. */
  isEmpty?: boolean;
  /** What stands in a table as a counter, each as `TABLE/NAME`. */
  counters?: ReadonlySet<string>;
  /** The tables of other files to which it only adds rows. */
  extended?: ReadonlySet<string>;
  /** What seems to be no row, as the row that it stays if one of its name was published. */
  guessed?: readonly Row[];
  /** What could be read of a file with faults, so that one bad row does not hide the findings in the others. */
  partial?: {
    ledger: Ledger<Of>;
    /** The IDs, names and keys in the rows that could not be read. */
    unread: ReadonlySet<unknown>;
    /** Those rows, each with its text or its place for an ID, if the reader knows that. */
    held?: readonly Row[];
    /** Those of `faults` that are about the value of `schema` or `intrinsic_abi`. */
    headerFaults: readonly Fault[];
  };
}

/** The rows that could be read, even from a file with faults. */
export function readablePart(parsed: ParsedLedger | undefined): Ledger | undefined {
  return parsed?.ledger ?? parsed?.partial?.ledger;
}

/** For a ledger that is no use unless it is whole: throws its first fault. */
export function wholeLedger<Of extends Row>({ ledger, faults }: ParsedLedger<Of>): Ledger<Of> {
  if (!ledger) throw new InvalidInput(faults[0] as Fault);
  return ledger;
}
