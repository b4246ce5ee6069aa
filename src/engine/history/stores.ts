import { isDeepStrictEqual } from "node:util";
import type { Stores } from "../judge/checkpoints.js";
import type { History, Store } from "../judge/model.js";
import { conductOf } from "../ledger/conduct.js";
import type { TableSpec } from "../ledger/table.js";
import { type Context, guardsMeanings } from "./context.js";
import type { TrackedLedger } from "./layouts.js";

/** One for each way in which the commands read a ledger, and a few for other policies. */
const KEPT = 8;

/**
 * What the cache keeps of one ledger, for as long as its versions are found and read in the same way. A team's own rules
 * may depend on anything, so with those it keeps nothing.
 */
export function storesOf(context: Context, ledger: TrackedLedger, unlisted: TableSpec | undefined): History["stores"] {
  const { cache, rules, repository, policy, rowsOnly } = context;
  if (rules.length > 0) return undefined;
  return (withMeanings): Stores => {
    const manner = conductOf(ledger).hasEntries && guardsMeanings(context) && (rowsOnly ? "rows" : { withMeanings });
    const storeOf = <Value>(what: string, ...more: unknown[]): Store<Value> => {
      const inputs = [repository.prefix, ledger.paths, ledger.specs, unlisted, manner, ...more];
      const key = { subject: `${what} of ${ledger.path}`, inputs, kept: KEPT };
      return { read: () => cache.read(key), write: (value) => cache.write(key, value) };
    };
    const pasts: Stores["pasts"] = storeOf("pasts");
    const read = (): ReturnType<typeof pasts.read> => {
      const kept = pasts.read();
      // The judge tells by identity that two versions have one description.
      for (const { listing } of kept?.pasts.values() ?? [])
        if (listing) listing.spec = ledger.specs.find((spec) => isDeepStrictEqual(spec, listing.spec));
      return kept;
    };
    // A table that vanishes is looked for in the policy's other ledgers.
    const others = policy.ledgers.map(({ path, spec }) => [path, spec]);
    return { pasts: { ...pasts, read }, records: storeOf("records", ledger.released, others) };
  };
}
