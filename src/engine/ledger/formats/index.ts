import type { Snapshot } from "../../../core/snapshot.js";
import { rawText } from "../../../core/text.js";
import { readablePart, type Syntax, wholeLedger } from "../format.js";
import type { StoredLedger } from "../merge.js";
import type { Ledger } from "../model.js";
import type { LedgerFile } from "../table.js";
import { mergeLedgers } from "./abi-toml/merge.js";
import { nextVersion, parseLedger } from "./abi-toml/parse.js";
import { readTableFiles } from "./tables/files.js";
import { mergeTables } from "./tables/merge/index.js";
import { parseTables } from "./tables/parse.js";

/** The format of cuda-oxide's ledger, which is ours too: a TOML file of `[[entry]]` rows for each ABI version. */
const ABI_TOML: Syntax = {
  parse: parseLedger,
  async read(files, path, known) {
    const bytes = await files.read(path);
    return bytes && ABI_TOML.parse(bytes, path, known);
  },
  merge: mergeLedgers,
  isFreeForm: false,
  nextVersion,
} as Syntax;

export function syntaxOf({ spec }: Pick<LedgerFile, "spec">): Syntax {
  if (!spec) return ABI_TOML;
  return {
    parse: (bytes, path, known) => parseTables(bytes, path, spec, known),
    read: (files, path, known) => readTableFiles(files, path, spec, known),
    merge: (versions, options = {}) => mergeTables(versions, options, spec),
    isFreeForm: true,
    nextVersion: () => undefined,
  };
}

/** The rows that can be read at a ledger's path. */
export async function readRows(file: LedgerFile, files: Snapshot): Promise<Ledger | undefined> {
  return readablePart(await syntaxOf(file).read(files, file.path));
}

/** The ledger with its text; `undefined` for a file that is absent or empty. Throws `InvalidInput` for a bad one. */
export function storedLedger(file: LedgerFile, bytes: Uint8Array | undefined): StoredLedger | undefined {
  return bytes?.length ? { text: rawText(bytes), ledger: mustParse(file, bytes) } : undefined;
}

/** Throws the first fault of a bad file. */
export function mustParse(file: LedgerFile, bytes: Uint8Array): Ledger {
  return wholeLedger(syntaxOf(file).parse(bytes, file.path));
}
