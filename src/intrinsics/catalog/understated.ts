import type { Problem } from "../../core/finding.js";
import type { Outline } from "./model.js";
import { placeOf } from "./place.js";

/** An entry, with its ABI ID if it has a row. */
type Claimant = Outline & { abiId?: string };

/** The findings for entries that claim less than their instructions imply. */
export function understatementProblems(entries: readonly Claimant[]): Problem[] {
  return entries.flatMap((entry) =>
    (entry.understatements ?? []).map(({ message, help }) => ({
      ...placeOf(entry),
      rule: "catalog/claims-too-little",
      message: `${entry.id}: ${message}`,
      help,
    })),
  );
}

export function unknownOpcodeProblems(entries: readonly Claimant[]): Problem[] {
  return entries
    .filter(({ unknownInstructions }) => unknownInstructions?.length)
    .map((entry) => ({
      ...placeOf(entry),
      rule: "catalog/unknown-opcode",
      message: `${entry.id}: nothing is known of ${entry.unknownInstructions?.join(" or ")}, so its effects and state spaces are taken as stated`,
      help: "check them against the PTX ISA",
    }));
}
