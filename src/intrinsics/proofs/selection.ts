import { CannotCheck } from "../../core/errors.js";
import { type Problem, underRule } from "../../core/finding.js";
import { splitList } from "../../core/text.js";
import type { Checkout } from "../../engine/outputs/project.js";
import { readLedger } from "../catalog/load.js";
import type { Definition, Family } from "../catalog/model.js";
import { idsOf, noSuchEntry, requireFamilies } from "../catalog/names.js";
import { loadOverlay, type Overlay } from "../catalog/overlay.js";
import { catalogPathsOf } from "../catalog/shards.js";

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
  const paths = catalogPathsOf(policy);
  const [overlay, { rows }] = await Promise.all([loadOverlay(tree, paths.directory), readLedger(tree, paths)]);
  const names = family === undefined ? undefined : splitList(family);
  const asked = ({ id, key }: Definition): boolean =>
    intrinsic === undefined || intrinsic === id || intrinsic === rows.get(key)?.abiId;
  const families = overlay.families
    .filter(({ name, entries }) => (names?.includes(name) ?? true) && (intrinsic === undefined || entries.some(asked)))
    .map((found) => ({
      ...found,
      entries: found.entries
        .filter((entry) => asked(entry) && rows.get(entry.key)?.status !== "tombstone")
        .map((entry) => ({ abiId: rows.get(entry.key)?.abiId, ...entry })),
    }));

  // An entry that was not found may lie in any shard that has a fault.
  const holders = intrinsic !== undefined && families.length > 0 ? families.map(({ name }) => name) : undefined;
  const selection = { overlay, families, problems: faultsIn(overlay, names ?? holders) };
  if (selection.problems.length > 0) return selection;

  requireFamilies(names, overlay.families);
  if (intrinsic === undefined || selectedEntries(selection).length > 0) return selection;
  if (holders) throw new CannotCheck({ message: `${intrinsic} is retired`, help: "a retired entry is not probed" });
  throw noSuchEntry(
    intrinsic,
    idsOf(overlay.definitions),
    "run: intrinsic-ledger list; for an LLVM name, add --candidate",
  );
}

/** The faults of these families' shards, or of all, and those of every input that is no shard. */
function faultsIn({ faults }: Overlay, families: readonly string[] | undefined): Problem[] {
  const relevant = faults.filter(({ path = "" }) => {
    const shard = /overlay\/(?:.*\/)?([^/]+)\.toml$/.exec(path)?.[1];
    return shard === undefined || families === undefined || families.includes(shard);
  });
  return underRule("catalog/invalid", relevant);
}

export function selectedEntries({ families }: Selection): Provable[] {
  return families.flatMap(({ entries }) => entries);
}

/** The selected families with all their entries, as an evidence file needs them. */
export function wholeFamilies({ overlay, families }: Selection): Family<Definition>[] {
  return overlay.families.filter(({ name }) => families.some((family) => family.name === name));
}
