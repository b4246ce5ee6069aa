import { CannotCheck } from "../../core/errors.js";
import type { Problem } from "../../core/finding.js";
import { didYouMean } from "../../core/near.js";
import type { Checkout } from "../../engine/outputs/project.js";
import type { Definition, Family } from "../catalog/model.js";
import { requireFamilies } from "../catalog/names.js";
import type { Overlay } from "../catalog/overlay.js";
import { loadShards } from "../catalog/shards.js";

/** An entry can be probed before it has a row. */
export type Provable = Definition & { abiId?: string };

export interface SelectionOptions {
  all?: boolean;
  /** A catalog ID or an ABI ID. */
  intrinsic?: string;
  /** One name, or several separated by commas. */
  family?: string;
}

export interface Selection {
  overlay: Overlay;
  /** The families asked for, each with only the entries asked for. */
  families: Family<Provable>[];
  /** The faults of the inputs that these depend on. */
  problems: Problem[];
}

/** Every entry that is not retired, or those that the options name. */
export async function select({ tree, policy }: Checkout, { intrinsic, family }: SelectionOptions): Promise<Selection> {
  const { overlay, ledger } = await loadShards(tree, policy);
  const rows = new Map(ledger?.rows.map((row) => [row.operationKey, row]));
  const names = family?.split(",").map((name) => name.trim());
  const asked = ({ id, key }: Definition): boolean =>
    intrinsic === undefined || intrinsic === id || intrinsic === rows.get(key)?.abiId;
  const families = overlay.families
    .filter(({ name, entries }) => (names?.includes(name) ?? true) && (intrinsic === undefined || entries.some(asked)))
    .map((found) => ({
      ...found,
      entries: found.entries
        .filter((entry) => asked(entry) && rows.get(entry.key)?.status !== "tombstone")
        .map((entry) => ({ ...entry, abiId: rows.get(entry.key)?.abiId })),
    }));

  const wanted =
    names ?? (intrinsic !== undefined && families.length > 0 ? families.map(({ name }) => name) : undefined);
  const problems = overlay.faults
    .filter(({ path = "" }) => {
      const shard = /overlay\/(?:.*\/)?([^/]+)\.toml$/.exec(path)?.[1];
      return shard === undefined || (wanted?.includes(shard) ?? true);
    })
    .map((fault) => ({ rule: "catalog/invalid", ...fault }));
  if (problems.length > 0) return { overlay, families, problems };

  requireFamilies(names, overlay.families);
  if (intrinsic !== undefined && families.every(({ entries }) => entries.length === 0)) {
    const otherwise = "run: intrinsic-ledger list; for an LLVM name, add --candidate";
    throw new CannotCheck(
      families.length > 0
        ? { message: `${intrinsic} is retired`, help: "a retired entry is not probed" }
        : {
            message: `there is no entry ${intrinsic}`,
            help: didYouMean(
              intrinsic,
              overlay.definitions.map(({ id }) => id),
              otherwise,
            ),
          },
    );
  }
  return { overlay, families, problems };
}
