import { InvalidInput, unlessInvalid } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { losslessBytes } from "../../core/text.js";
import { readStored, type StoredLedger } from "../ledger/formats/index.js";
import { type LedgerMerge, mergeLedger } from "../ledger/merge/index.js";
import { BY_HAND, type MergeOptions } from "../ledger/merge/model.js";
import type { LedgerFile } from "../ledger/table.js";
import { mergeAsLines } from "./file.js";
import { readText } from "./mentions.js";
import type { Files } from "./past.js";

export type FileMerge = LedgerMerge & {
  /** A version that cannot be read is absent. */
  versions: Sides<StoredLedger | undefined>;
};

/** Merges one file of a ledger. Where that fails, Git's own merge of lines will do, if it passes the same check. */
export async function mergeSides(file: LedgerFile, sides: Sides<Files>, options: MergeOptions): Promise<FileMerge> {
  const faults: Fault[] = [];
  const read = (files: Files, side: string): Promise<StoredLedger | undefined> =>
    readStored(file, files).catch((error) => {
      if (!(error instanceof InvalidInput)) throw error;
      const message = `in ${side === "base" ? "the merge base" : `${side.slice(0, -1)} version`}, ${error.message}`;
      faults.push({ ...error.fault, message, help: `if one side changed the file's shape, ${BY_HAND}` });
      return undefined;
    });
  const versions = await awaitSides(mapSides(sides, read));
  const { base, ours, theirs } = versions;
  const input = ours && theirs && faults.length === 0 && { base, ours, theirs };
  const deleted = { path: file.path, message: "one side deleted the ledger", help: "restore it on that side" };
  const own: LedgerMerge = input ? mergeLedger(input, options) : { conflict: faults[0] ?? deleted };
  if (own.merged) return { ...own, versions };

  const { text, clean } = await mergeAsLines(await awaitSides(mapSides(sides, (files) => readText(files, file.path))));
  if (!clean || text === undefined) return { ...own, versions };
  const checked = input
    ? mergeLedger(input, options, text)
    : await mergeWithItself(file, withText(sides.ours, file.path, text), options).catch(unlessInvalid);
  return { ...(checked?.merged?.text === text ? checked : own), versions };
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
  return { read: async (own) => (own === path && text !== undefined ? losslessBytes(text) : files.read(own)) };
}
