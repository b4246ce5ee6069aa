import { isDeepStrictEqual } from "node:util";
import type { History } from "../judge/model.js";
import type { PlainPast } from "../judge/past.js";
import { conductOf } from "../ledger/conduct.js";
import type { TableSpec } from "../ledger/table.js";
import type { Context } from "./context.js";
import type { TrackedLedger } from "./layouts.js";

/**
 * The cache's pasts of one ledger, for as long as its versions are found and read in the same way. Meanings and a team's
 * own rules are no plain data, so with either there are none.
 */
export function keptPasts(
  { cache, rules, repository }: Context,
  ledger: TrackedLedger,
  unlistedSpec: TableSpec | undefined,
): History["pasts"] {
  if (rules.length > 0 || conductOf(ledger).hasEntries) return undefined;
  const key = {
    subject: `history of ${ledger.path}`,
    inputs: [repository.prefix, ledger.paths, ledger.specs, unlistedSpec],
  };
  return {
    read() {
      const pasts = cache.read<ReadonlyMap<string, PlainPast>>(key);
      // The judge tells by identity that two versions have one description.
      for (const { listing } of pasts?.values() ?? [])
        if (listing) listing.spec = ledger.specs.find((spec) => isDeepStrictEqual(spec, listing.spec));
      return pasts;
    },
    write: (pasts) => cache.write(key, pasts),
  };
}
