import { withLf } from "../../core/line-ends.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { OutputDifference } from "../policy/rules/generated.js";
import { withoutChecksum } from "./banner.js";
import type { Mismatch } from "./compare.js";
import { firstChange } from "./excerpt.js";

export interface Circumstances {
  /** Whether a person changed this file after it was generated. If not, it is only stale. */
  wasEdited(mismatch: Mismatch, text: string): boolean | Promise<boolean>;
  /** An earlier snapshot, which tells a deleted file from one that was never written. */
  before?: Snapshot;
  /** How many outputs there should be. */
  total: number;
}

/** Says why each file differs, and where. */
export async function explainMismatches(
  mismatches: readonly Mismatch[],
  { wasEdited, before, total }: Circumstances,
): Promise<OutputDifference[]> {
  const present = await Promise.all(
    mismatches.map(async (mismatch): Promise<OutputDifference[]> => {
      const { path, expected, actual } = mismatch;
      if (!actual) return [];
      if (!expected) return [{ path, kind: "orphan", source: "" }];
      const [text, expectedText] = [withLf(actual), withLf(expected.bytes)];
      const [right, wrong] = [withoutChecksum(expectedText), withoutChecksum(text)];
      const [good, bad] = right === wrong ? [expectedText, text] : [right, wrong];
      return (await wasEdited(mismatch, text))
        ? [{ path, kind: "edited", source: expected.source, ...firstChange(good, bad) }]
        : [{ path, kind: "stale", source: expected.source, ...firstChange(bad, good) }];
    }),
  );
  const missing = mismatches.filter(({ actual }) => !actual);
  // With nothing earlier to look at: new inputs also leave some other file stale, unless nothing is written yet.
  const upToDate = missing.length < total && !present.flat().some(({ kind }) => kind === "stale");
  const absent = await Promise.all(
    missing.map(async ({ path, expected }): Promise<OutputDifference> => {
      const deleted = before ? (await before.list(path)).includes(path) : upToDate;
      return { path, kind: deleted ? "deleted" : "unwritten", source: expected?.source ?? "" };
    }),
  );
  return [...present.flat(), ...absent];
}
