import type { Account } from "../ledger/account.js";
import { type Change, gainedNames } from "../ledger/diff.js";
import { readablePart } from "../ledger/format.js";
import { namesOf, type Row } from "../ledger/model.js";
import { asIn } from "../ledger/pairing.js";
import type { History } from "./model.js";

/**
 * A new name for an ID is a rename or a synonym only if whoever wrote it had the old row before them. Say that main
 * gives 4 to REM while a branch gives it to DIV. A merge that keeps DIV reuses the ID, and one that keeps both has a
 * duplicate. This gives the change as that, or else as it is.
 */
export async function byLineage(
  change: Change,
  commit: string,
  account: Account,
  rows: readonly Row[],
  history: History,
): Promise<Change> {
  if (change.kind !== "renamed" && change.kind !== "aliased") return change;
  const { before, after } = change;
  if (!history.conduct.rules.merged || change.isPayback || after.status === "placeholder") return change;
  if (before.abiId !== after.abiId) return change;
  const isPublished = (name: string): boolean => account.hasHadName(after, name);
  /** The names that the ID has in a commit; `undefined` if that cannot be read. */
  const namesIn = async (id: string): Promise<string[] | undefined> => {
    const { listing, read, exists } = await history.version(id);
    const own = readablePart(await read(typeof listing === "object" ? listing : undefined))?.rows;
    if (!own) return exists ? undefined : [];
    return asIn(rows, own).flatMap((row) =>
      row.table === after.table && row.abiId === after.abiId ? namesOf(row) : [],
    );
  };

  for (const name of gainedNames(change)) {
    if (!(await leadsTo(isPublished, [commit, name], namesIn, history)))
      return { ...change, kind: change.kind === "renamed" ? "reused" : "merged" };
  }
  return change;
}

/** Follows a name back to the commit that wrote it, and from there the names that it replaced or joined. */
async function leadsTo(
  isPublished: (name: string) => boolean,
  start: [commit: string, name: string],
  namesIn: (commit: string) => Promise<string[] | undefined>,
  history: History,
): Promise<boolean> {
  const trail = new Map([[`${start}`, start]]);
  const follow = (commit: string, name: string) => trail.set(`${commit},${name}`, [commit, name]);
  for (const [commit, name] of trail.values()) {
    if (isPublished(name)) return true;
    const parents: [string, string[]][] = [];
    for (const parent of await history.parentsOf(commit)) parents.push([parent, (await namesIn(parent)) ?? [name]]);
    const holders = parents.filter(([, names]) => names.includes(name));
    for (const [parent] of holders) follow(parent, name);
    if (holders.length > 0) continue;
    if ((await namesIn(commit))?.some(isPublished)) return true;
    for (const [parent, names] of parents) for (const earlier of names) follow(parent, earlier);
  }
  return false;
}
