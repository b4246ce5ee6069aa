import { readToml } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import { withLineEndsOf } from "../../core/line-ends.js";
import { Disagreement, mapSides, type Sides, winner } from "../../core/merge/sides.js";
import { mergeToml } from "../../core/merge/toml.js";
import { mergeLines } from "../git/conflicts.js";
import { publishedCommit } from "./past.js";
import type { StoppedMerge } from "./stopped-merge.js";

export interface MergedFile {
  text: string | undefined;
  /** Present for a conflict, whose text then has markers. */
  why?: string;
}

/** What Git would make of a file. There is no text if a side deleted it. */
export async function mergeAsLines(
  texts: Sides<string | undefined>,
): Promise<{ text: string | undefined; clean: boolean }> {
  const side = winner(texts);
  if (side) return { text: texts[side], clean: true };
  if (texts.ours === undefined || texts.theirs === undefined) return { text: undefined, clean: false };
  return mergeLines(mapSides(texts, (text) => text ?? ""));
}

/** Merges one input: by lines where Git could, and else by what the file means. */
export async function mergeFile(
  merge: StoppedMerge,
  path: string,
  saved: Sides<string | undefined>,
): Promise<MergedFile> {
  const versions = mapSides(saved, (text) => text && withLineEndsOf(saved.ours, text));
  const side = winner(versions);
  if (side) return { text: saved[side] };
  const lines = await mergeAsLines(versions);
  if (lines.text === undefined) return { text: undefined, why: "one side changed this file, and the other deleted it" };

  const texts = mapSides(versions, (text) => text ?? "");
  // The side whose rows come first in the ledger comes first here too, whichever way the merge goes.
  const publishedFirst = async (): Promise<Sides<string>> =>
    (await theirsIsPublished(merge)) ? { ...texts, ours: texts.theirs, theirs: texts.ours } : texts;
  const asText = async (derived: readonly string[]): Promise<string> => {
    if (lines.clean) return lines.text as string;
    if (!path.endsWith(".toml")) throw new Disagreement("both sides changed the same lines");
    for (const version of Object.values(texts).filter(Boolean)) readToml(Buffer.from(version), path);
    return mergeToml(await publishedFirst(), derived);
  };
  const merger = merge.source.mergerOf(path);
  try {
    if (!merger) return { text: await asText([]) };
    return { text: await merger.merge(texts, { asText, publishedFirst, staged: merge.staged }) };
  } catch (error) {
    if (error instanceof Disagreement || error instanceof InvalidInput) return { text: lines.text, why: error.message };
    throw error;
  }
}

async function theirsIsPublished({ repository, operation, published }: StoppedMerge): Promise<boolean> {
  const trunk = publishedCommit(published);
  if (!operation || !trunk) return false;
  return (await repository.mergeBases(operation.theirs, trunk)).includes(operation.theirs);
}
