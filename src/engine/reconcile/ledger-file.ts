import { InvalidInput, unlessInvalid } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { losslessBytes } from "../../core/text.js";
import { readStored, type StoredLedger } from "../formats/index.js";
import type { LedgerFile } from "../ledger/table.js";
import { type LedgerMerge, mergeLedger } from "../merge/index.js";
import type { MergeOptions } from "../merge/model.js";
import { mergeAsLines } from "./file.js";
import { readText } from "./mentions.js";
import { type Files, withFile } from "./past.js";

export type FileMerge = LedgerMerge & {
  /** A version that cannot be read is absent. */
  versions: Sides<StoredLedger | undefined>;
};

const RESHAPED_HELP =
  "if one side changed the file's shape, settle the conflict by hand, stage the file, and run: intrinsic-ledger reconcile";

/**
 * Merges one file of a ledger. Where that fails, Git's own merge of lines will do, if it passes the same check. `later`
 * is the file as the other side's policy describes it.
 */
export async function mergeSides(
  file: LedgerFile,
  sides: Sides<Files>,
  options: MergeOptions,
  later = file,
): Promise<FileMerge> {
  const { path } = file;
  const faults: Fault[] = [];
  const read = (files: Files, side: string): Promise<StoredLedger | undefined> =>
    readStored(file, files).catch((error) => {
      if (!(error instanceof InvalidInput)) throw error;
      faults.push({ ...error.fault, message: `in the version "${side}", ${error.message}`, help: RESHAPED_HELP });
      return undefined;
    });
  const versions = await awaitSides(mapSides(sides, read));
  const { base, ours, theirs } = versions;
  if (base?.rows.length && (ours?.rows.length === 0 || theirs?.rows.length === 0))
    faults.push({ path, message: "one side has none of the tables that the policy describes", help: RESHAPED_HELP });
  const input = ours && theirs && faults.length === 0 && { base, ours, theirs };
  const deleted = { path, message: "one side deleted the ledger", help: "restore it on that side" };
  const own: LedgerMerge = input ? mergeLedger(input, options) : { conflict: faults[0] ?? deleted };
  if (own.merged) return { ...own, versions };

  const { text, clean } = await mergeAsLines(await awaitSides(mapSides(sides, (files) => readText(files, path))));
  if (!clean || text === undefined) return { ...own, versions };
  const alone = (described: LedgerFile): Promise<LedgerMerge | undefined> =>
    mergeWithItself(described, withText(sides.ours, path, text), options).catch(unlessInvalid);
  const checks = input ? [mergeLedger(input, options, text)] : [await alone(file), await alone(later)];
  const [checked = own, ...others] = checks.filter((check) => check !== undefined);
  return { ...([checked, ...others].every(({ merged }) => merged?.text === text) ? checked : own), versions };
}

/** That renumbers any draft which has a published ID. */
export async function mergeWithItself(
  file: LedgerFile,
  files: Files,
  options: MergeOptions,
): Promise<LedgerMerge | undefined> {
  const stored = await readStored(file, files);
  return stored && mergeLedger({ base: stored, ours: stored, theirs: stored }, options);
}

export function withText(files: Files, path: string, text: string | undefined): Files {
  return text === undefined ? files : withFile(files, path, losslessBytes(text));
}
