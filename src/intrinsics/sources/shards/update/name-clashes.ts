import { type AbiRow, describeRow } from "../../../../engine/ledger/model.js";
import { takenNames } from "../../../catalog/clashes.js";
import { correctionOf } from "../../../catalog/corrections.js";
import type { Definition } from "../../../catalog/model.js";
import { withdraw } from "../../../catalog/shard/withdraw.js";

/** A shipped entry that needs a name which the team has already used. */
export interface NameClash {
  id: string;
  /** Says who has the name, and how to have both. */
  note: string;
}

/** The clashes of the entries that are new to a catalog, with its other entries and with its rows. */
export function nameClashes(
  arriving: readonly Definition[],
  others: readonly Definition[],
  rows: readonly AbiRow[],
): NameClash[] {
  if (arriving.length === 0) return [];
  const owners = new Map(others.flatMap((other) => takenNames(other).map((name) => [name, other] as const)));
  const rowsByName = new Map(
    rows.flatMap((row) => [row.catalogId, row.operationKey].map((name) => [name, row] as const)),
  );
  const holderOf = (entry: Definition): string | undefined => {
    const owner = takenNames(entry)
      .map((name) => owners.get(name))
      .find(Boolean);
    if (owner) return `your ${owner.id}, at ${owner.source.path}:${owner.source.line()}`;
    const row = rowsByName.get(entry.id) ?? rowsByName.get(entry.key);
    return row && correctionOf(row, entry) && `your row ${describeRow(row)}`;
  };
  return arriving.flatMap((entry) => {
    const { id, source } = entry;
    const holder = holderOf(entry);
    if (!holder) return [];
    const note =
      `the shipped ${id} needs a name that is already taken by ${holder}; yours is kept, and ${source.path} lists the ` +
      "shipped one under `withdrawn`. To have both, take it off that list, give it another `id` and run: intrinsic-ledger sync";
    return { id, note };
  });
}

export function withoutClashes(shard: string, clashes: readonly NameClash[]): string {
  return clashes.reduce((text, { id }) => withdraw(text, id), shard);
}
