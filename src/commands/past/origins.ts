import { byText } from "../../core/memo.js";
import type { CommitSummary, Repository } from "../../engine/git/model.js";
import { parentsOf } from "../../engine/git/range.js";
import { conductOf } from "../../engine/ledger/conduct.js";
import { asIn } from "../../engine/ledger/pairing.js";
import { catalogAt, entryChanges, rowsAt } from "./entry-changes.js";
import { type RowChange, rowChanges } from "./row-changes.js";
import type { Step } from "./steps.js";

/**
 * Which commit made each change of a step. For a merge, that is the last commit of the merged branch to do the same to a
 * row of that name, or else of that ID. So a draft that was added as `DIV = 4`, and that the merge moved to 5, is still
 * its author's. What no such commit did is the merge's own.
 */
export async function originsIn(repository: Repository, step: Step): Promise<(change: RowChange) => CommitSummary> {
  const made = new Map<string, string>();
  const { ledger, line } = step;
  const rowsIn = byText(async (commit) => rowsAt(await line.layouts.at(commit), ledger));
  for (const [commit, parent] of await mergedEdits(repository, step)) {
    const [was, is] = [parent ? await rowsIn(parent) : [], await rowsIn(commit)];
    const ofRows = rowChanges(asIn(is, was), is, conductOf(ledger).knownBy);
    const catalog = parent ? catalogAt(await line.layouts.at(parent), ledger) : undefined;
    const ofEntries = await entryChanges(catalog, await line.layouts.at(commit), ledger);
    for (const key of [...ofRows, ...(ofEntries ?? [])].flatMap(keysOf)) made.set(key, commit);
  }
  const summaries = await repository.summaries([...new Set(made.values())]);
  return (change) => {
    const origin = keysOf(change).flatMap((key) => made.get(key) ?? [])[0];
    return summaries.find(({ id }) => id === origin) ?? step.commit;
  };
}

/** From the surest to the least sure. */
function keysOf({ event, row: { table, abiId, catalogId } }: RowChange): string[] {
  const kind = event === "restored" ? "added" : event;
  return [`${kind} ${table} name ${catalogId}`, `${kind} ${table} ID ${abiId}`, `${table} name ${catalogId}`];
}

/** The plain commits that a merge brought and that touch the project's files, oldest first, each with its parent. */
async function mergedEdits(repository: Repository, { commit, line }: Step): Promise<[string, string | undefined][]> {
  const [first, ...merged] = await parentsOf(repository, commit.id);
  if (!first || merged.length === 0) return [];
  const layout = line.layouts.known(commit.id);
  const brought = await repository.commits({ include: merged, exclude: [first] });
  const edits = brought.filter(({ parents }) => parents.length < 2);
  const ids = [...new Set(edits.flatMap(({ id, parents }) => [...parents, id]))];
  const listings = await repository.at(layout.folder).filesAt(ids, [...layout.files().keys()]);
  const contents = new Map(ids.map((id, n) => [id, JSON.stringify([...(listings[n] ?? [])].sort())]));
  return edits
    .filter(({ id, parents: [parent = ""] }) => contents.get(id) !== (contents.get(parent) ?? "[]"))
    .map(({ id, parents }) => [id, parents[0]]);
}
