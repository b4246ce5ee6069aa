import { isDeepStrictEqual } from "node:util";
import type { CacheKey } from "../../core/cache.js";
import { sha256 } from "../../core/hash.js";
import { memoize } from "../../core/memo.js";
import type { Store } from "../judge/model.js";
import { conductOf } from "../ledger/conduct.js";
import type { TableSpec } from "../ledger/table.js";
import type { Policy } from "../policy/policy.js";
import { type Context, guardsMeanings } from "./context.js";
import type { TrackedLedger } from "./layout.js";

/** One for each way in which the commands read a ledger, and a few for other policies. */
const KEPT = 8;

/**
 * What the cache keeps of one ledger, for as long as its versions are found and read in the same way. A team's own rules
 * may depend on anything, so with those it keeps nothing.
 */
export function storeOf(
  context: Context,
  ledger: TrackedLedger,
  unlisted: TableSpec | undefined,
): ((withMeanings: boolean) => Store) | undefined {
  const { cache, rules, repository, policy, rowsOnly } = context;
  if (rules.length > 0) return undefined;
  return (withMeanings): Store => {
    const manner = conductOf(ledger).hasEntries && guardsMeanings(context) && (rowsOnly ? "rows" : { withMeanings });
    const inputs = [repository.prefix, ledger.paths, ledger.specs, unlisted, manner];
    const keyOf = (what: string): CacheKey => ({
      subject: `${what} of ${ledger.path}`,
      inputs: what === "records" ? [...inputs, ledger.released, ledgersOf(policy)] : inputs,
      kept: KEPT,
    });
    return {
      read: (what) => cache.read(keyOf(what)),
      write: (what, value) => cache.write(keyOf(what), value),
      originalOf: (copy) => ledger.specs.find((spec) => isDeepStrictEqual(spec, copy)),
    };
  };
}

/** A table that vanishes is looked for in the policy's other ledgers. */
const ledgersOf = memoize(({ ledgers }: Policy) =>
  sha256(JSON.stringify(ledgers.map(({ path, spec }) => [path, spec]))),
);
