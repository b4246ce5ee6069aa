import type { Fault } from "../../core/finding.js";
import { once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { losslessBytes, losslessText } from "../../core/text.js";
import { type ParsedLedger, readablePart, type Syntax, wholeLedger } from "../ledger/format.js";
import type { Ledger, Row } from "../ledger/model.js";
import type { LedgerFile } from "../ledger/table.js";
import type { TableLayout, TableLedger } from "../readers/layout.js";
import { nextVersion, parseLedger, readAbiLedger } from "./abi-toml/parse.js";
import { rowPlaces } from "./abi-toml/places.js";
import { readTableFiles } from "./tables/files.js";
import { parseTables } from "./tables/parse.js";

/** The format of cuda-oxide's ledger, which is ours too: a TOML file of `[[entry]]` rows for each ABI version. */
const ABI_TOML: Syntax = {
  parse: parseLedger,
  read: readAbiLedger,
  nextVersion,
} as Syntax;

export function syntaxOf({ spec }: Pick<LedgerFile, "spec">): Syntax {
  if (!spec) return ABI_TOML;
  return {
    parse: (bytes, path, known) => parseTables(bytes, path, spec, known),
    read: (files, path, known) => readTableFiles(files, path, spec, known),
    nextVersion: () => undefined,
  };
}

/** The rows that can be read at a ledger's path. `known` is another version, of which little need be read again. */
export async function readRows(file: LedgerFile, files: Snapshot, known?: Ledger): Promise<Ledger | undefined> {
  return readablePart(await syntaxOf(file).read(files, file.path, known));
}

/** One version of one file, as a merge needs it. */
export interface StoredLedger extends LedgerFile {
  /** As `losslessText` gives it. */
  text: string;
  rows: readonly Row[];
  /** Those of single items, which leave the other rows readable. */
  faults: readonly Fault[];
  layout(): TableLayout;
  /** Another version of the file, beside the same included files. */
  reread(text: string): StoredLedger;
}

/** Throws `InvalidInput` for a file whose rows cannot be told. A file of tables may have none. */
export function storedLedger(
  file: LedgerFile,
  bytes: Uint8Array,
  parsed: ParsedLedger = syntaxOf(file).parse(bytes, file.path),
): StoredLedger {
  const text = losslessText(bytes);
  const ledger = parsed.isEmpty ? undefined : parsed.partial?.held ? parsed.partial.ledger : wholeLedger(parsed);
  const tables = file.spec && (ledger as TableLedger | undefined);
  const rows = ledger?.rows ?? [];
  return {
    ...file,
    text,
    rows,
    faults: ledger ? parsed.faults : [],
    layout: once(
      () => tables?.layout() ?? { rows: ledger ? rowPlaces(text, rows.length) : [], counters: [], marks: [] },
    ),
    reread: (other) => storedLedger(file, losslessBytes(other), tables?.reread(losslessBytes(other))),
  };
}

/** The same for the file among others, which it may include; `undefined` if it is absent or has no bytes. */
export async function readStored(
  file: LedgerFile,
  files: Omit<Snapshot, "label" | "list">,
): Promise<StoredLedger | undefined> {
  const bytes = await files.read(file.path);
  const snapshot = { ...files, label: "a side", list: async () => [] };
  return bytes?.length ? storedLedger(file, bytes, await syntaxOf(file).read(snapshot, file.path)) : undefined;
}

/** Its text, with spaces in the place of each ID that it gives. */
export function withoutIds({ text, layout }: StoredLedger): string {
  const cells = text.split("");
  const { rows, counters, marks } = layout();
  for (const { id } of [...rows, ...counters, ...marks]) {
    if (id.kind === "written") cells.fill(" ", id.span.start, id.span.end);
  }
  return cells.join("");
}

/** Throws the first fault of a bad file. */
export function mustParse(file: LedgerFile, bytes: Uint8Array): Ledger {
  return wholeLedger(syntaxOf(file).parse(bytes, file.path));
}
