import { byText } from "../../core/memo.js";
import { type Change, gainedNames } from "../ledger/diff.js";
import { readablePart } from "../ledger/format.js";
import { namesOf } from "../ledger/model.js";
import { asIn } from "../ledger/pairing.js";
import { RowIndex } from "../ledger/row-index.js";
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
  const readingsAt = byText((id) => readingsOf(id, step, history));
  for (const [n, change] of step.conduct.rules.merged ? step.changes.entries() : []) {
    if (change.kind !== "renamed" && change.kind !== "aliased") continue;
    const { before, after, isPayback } = change;
    if (isPayback || after.status === "placeholder" || before.abiId !== after.abiId) continue;
    // Only a merge, or a commit after one, can have a row that was written without the published one in sight.
    const [first = "", ...others] = await history.parentsOf(commit);
    if (others.length === 0 && (lines.published.has(commit) || lines.published.has(first))) break;

    const isPublished = (name: string): boolean => step.account.hasHadName(after, name);
    const namesAt = async (id: string): Promise<string[] | undefined> =>
      (await readingsAt(id))?.flatMap((rows) => rows.at(after).flatMap(namesOf));
    for (const name of gainedNames(change)) {
      if (await leadsTo(isPublished, [commit, name], namesAt, history)) continue;
      told[n] = { ...change, kind: change.kind === "renamed" ? "reused" : "merged" };
    }
  }
  return told;
}

/** A commit's rows, by its own policy and by the published one; `undefined` if neither reads it. */
async function readingsOf(commit: string, step: StepFrom, history: History): Promise<RowIndex[] | undefined> {
  const version = await history.version(commit);
  const readings: RowIndex[] = [];
  for (const listing of new Set([ownListing(version) ?? step.past.listing, step.past.listing])) {
    const own = readablePart(await version.read(listing))?.rows;
    if (own) readings.push(new RowIndex(asIn([...step.account.rows, ...(step.judged ?? [])], own)));
  }
  return version.exists && readings.length === 0 ? undefined : readings;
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
