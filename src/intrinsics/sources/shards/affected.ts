import { posix } from "node:path";
import { isWithin } from "../../../core/snapshot.js";
import type { CheckRequest } from "../../../engine/outputs/source.js";
import { isInput } from "../../../engine/policy/resolve.js";
import type { Catalog, Family } from "../../catalog/model.js";

/**
 * The families that a change cannot have touched. A family's files depend on its shard and its rows alone, apart from
 * the inputs that all share, so a change to any of those leaves no family untouched.
 */
export async function untouchedFamilies(request: CheckRequest, catalog: Catalog): Promise<Family[]> {
  const { policy, changed } = request;
  if (!changed) return [];
  const [shards = "", evidence = ""] = ["overlay", "evidence"].map((name) =>
    posix.join(policy.catalog.directory, name),
  );
  const inputs = changed.filter((path) => isInput(path, policy) && path !== policy.ledger);
  if (inputs.some((path) => !isWithin(path, shards) && !isWithin(path, evidence))) return [];
  const newIds = changed.includes(policy.ledger) ? await appendedIds(request) : new Set();
  if (!newIds) return [];
  const stems = new Set(inputs.map((path) => posix.parse(path).name));
  return catalog.families.filter(
    ({ name, path, entries }) =>
      !inputs.includes(path) && !stems.has(name) && !entries.some(({ abiId }) => newIds.has(abiId)),
  );
}

/** The IDs in the text that was added at the ledger's end; `undefined` if it changed in any other way. */
async function appendedIds({ policy, snapshot, parents }: CheckRequest): Promise<Set<string> | undefined> {
  const [before, after] = await Promise.all([parents?.[0]?.read(policy.ledger), snapshot.read(policy.ledger)]);
  if (!before || !after || Buffer.compare(before, after.subarray(0, before.length)) !== 0) return undefined;
  const added = Buffer.from(after.subarray(before.length)).toString();
  // An escape could spell an ID that the pattern misses, and a row that arrives retired is in no family's entries.
  return /\\|tombstone/.test(added) ? undefined : new Set(added.match(/i\d+/g));
}
