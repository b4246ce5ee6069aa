import { type Change, gainedNames } from "../ledger/diff.js";
import { readablePart } from "../ledger/format.js";
import { namesOf, placeKey, type Row } from "../ledger/model.js";
import { asIn } from "../ledger/pairing.js";
import type { Lines } from "./graph.js";
import { type History, ownListing } from "./model.js";
import type { Past } from "./past.js";
import type { Step } from "./soundness.js";

type StepFrom = Step & { past: Past };

/**
 * A new name for an ID is a rename or a synonym only if whoever wrote it had the old row before them. Say that main
 * gives 4 to REM while a branch gives it to DIV. A merge that keeps DIV reuses the ID, and one that keeps both has a
 * duplicate. This gives each of a step's changes as that, or else as it is.
 */
export async function byLineage(step: StepFrom, commit: string, history: History, lines: Lines): Promise<Change[]> {
  const told = [...step.changes];
  for (const [n, change] of step.conduct.rules.merged ? step.changes.entries() : []) {
    if (change.kind !== "renamed" && change.kind !== "aliased") continue;
    const { before, after, isPayback } = change;
    if (isPayback || after.status === "placeholder" || before.abiId !== after.abiId) continue;
    // Only a merge, or a commit after one, can have a row that was written without the published one in sight.
    const [first = "", ...others] = await history.parentsOf(commit);
    if (others.length === 0 && (lines.published.has(commit) || lines.published.has(first))) break;

    const isPublished = (name: string): boolean => step.account.hasHadName(after, name);
    for (const name of gainedNames(change)) {
      if (await leadsTo(isPublished, [commit, name], (id) => namesAt(after, id, step, history), history)) continue;
      told[n] = { ...change, kind: change.kind === "renamed" ? "reused" : "merged" };
    }
  }
  return told;
}

/** The names that a row's ID has in a commit, by its own policy or the published one; `undefined` if neither reads it. */
async function namesAt(row: Row, commit: string, step: StepFrom, history: History): Promise<string[] | undefined> {
  const version = await history.version(commit);
  let names = version.exists ? undefined : ([] as string[]);
  for (const listing of new Set([ownListing(version) ?? step.past.listing, step.past.listing])) {
    const own = readablePart(await version.read(listing))?.rows;
    const atId =
      own && asIn([...step.account.rows, ...(step.judged ?? [])], own).filter((one) => placeKey(one) === placeKey(row));
    if (atId) names = [...(names ?? []), ...atId.flatMap(namesOf)];
  }
  return names;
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
