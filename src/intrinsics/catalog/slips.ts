import type { Problem } from "../../core/finding.js";
import type { Outline } from "./model.js";
import { placeOf } from "./place.js";

/** The findings for entries that disagree with their own instructions. An entry has an ABI ID if it has a row. */
export function slipProblems(entries: readonly (Outline & { abiId?: string })[]): Problem[] {
  return entries.flatMap((entry) =>
    (entry.slips ?? []).map((slip) => ({
      ...placeOf(entry),
      ...slip,
      message: `${entry.id}: ${slip.message}`,
      // A waiver that lets a new entry take a row must still match once it has one.
      facts: [entry.id, slip.message],
    })),
  );
}
