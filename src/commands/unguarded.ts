import { groupBy } from "../core/group.js";
import type { Snapshot } from "../core/snapshot.js";
import { listSome, plural } from "../core/text.js";
import { readRows } from "../engine/formats/index.js";
import type { Unguarded } from "../engine/ledger/model.js";
import { type Policy, tableLedgers } from "../engine/policy/policy.js";

/** What could hold an ID in the policy's files of tables, and is not guarded. */
export async function unguardedIn(files: Snapshot, policy: Policy): Promise<Unguarded[]> {
  const ledgers = await Promise.all(tableLedgers(policy).map((file) => readRows(file, files)));
  return ledgers.flatMap((ledger) => ledger?.unguarded?.() ?? []);
}

const [MOST_NAMED, MOST_APART] = [8, 3];

/** One note for each reason in each file; with many files, one for each reason. */
export function describeUnguarded(unguarded: readonly Unguarded[]): string[] {
  const filesOf = (some: readonly Unguarded[]): number => new Set(some.map(({ path }) => path)).size;
  const areMany = filesOf(unguarded) > MOST_APART;
  return [...groupBy(unguarded, ({ path, why }) => (areMany ? why : `${path}\n${why}`)).values()].map((own) => {
    const [{ path, line, why }, names] = [own[0], [...new Set(own.flatMap((one) => one.names))]];
    const others = filesOf(own) > 1 ? ` and ${plural(filesOf(own) - 1, "other file")}` : "";
    const all = names.length > MOST_NAMED ? ` (${plural(names.length, "name")}; --format json lists them)` : "";
    return `unguarded in ${path}:${line}${others}, ${why}: ${listSome(names, MOST_NAMED)}${all}`;
  });
}
