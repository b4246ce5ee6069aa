import type { Fault, Problem } from "../../../../core/finding.js";
import { once } from "../../../../core/memo.js";
import { plural } from "../../../../core/text.js";
import { describeRow } from "../../../ledger/model.js";
import { namesOf, type TableRow, tablesOf } from "../../../ledger/table.js";
import { TableIndex } from "../../../ledger/table-changes.js";
import { historyOf } from "../../../ledger/table-history.js";
import { asPublished } from "../../../ledger/table-names.js";
import { mentionTable } from "../../../ledger/table-words.js";
import type { Symptom } from "../../rule.js";
import type { LedgerStep } from "../ledger/step.js";
import { renumbered } from "./renumbered.js";
import { changesOf, describeTableRow, withCause } from "./step.js";

// The checks, for another project's tables, of rules that our own format has too.

const RECONCILE = "merge or rebase onto the published branch, then run: intrinsic-ledger reconcile";

const SHARED_ID =
  "give it a free ID (during a merge: intrinsic-ledger reconcile); once both rows are published, that is a renumbering, " +
  "so land its waiver first; if both name one thing, set `shared_ids = true` in the policy";

export function removedRows(step: LedgerStep): Fault[] {
  if (step.spec?.removal) return [];
  const { removed, renumbered: moves } = changesOf(step);
  // Closing the gap that a row leaves is one mistake, and the renumbering tells of it.
  const shifts = moves.length > 1 ? (renumbered.check?.(step) as Symptom[]) : [];
  const faults = removed.map((row) => ({
    ...step.at(row),
    facts: [row.table, row.abiId, row.catalogId],
    values: { before: `${row.catalogId} = ${row.abiId}`, after: "removed" },
    message: `${describeTableRow(row)} was removed`,
    help: "restore it; if this project removes rows and leaves their IDs unused, set `removal = true` in the policy",
  }));
  const shiftOf = ({ table, abi_id }: Fault): Problem | undefined =>
    moves.some(({ after }) => after.table === table && after.abiId === abi_id)
      ? shifts.find((shift) => shift.table === table)?.cause
      : undefined;
  const alone = withCause(
    faults.filter((fault) => !shiftOf(fault)),
    "ledger/entry-removed",
    (all) => ({
      message: `${plural(all.length, "published row")}${mentionTable("of", all[0].table)} were removed`,
      excerpt: all.map(({ abi_id, catalog_id }) => `- ${catalog_id} = ${abi_id}`),
    }),
  );
  return [...alone, ...faults.filter(shiftOf).map((fault) => ({ ...fault, cause: shiftOf(fault) }))];
}

export function repeatedRows(step: LedgerStep): Fault[] {
  const faults: Fault[] = [];
  const report = (row: TableRow, what: string, owner: TableRow, help: string): void => {
    const facts = [row.table, what, ...[row, owner].map(({ abiId, catalogId }) => `${abiId} ${catalogId}`).sort()];
    faults.push({
      ...step.at(row),
      facts,
      message: `${describeTableRow(row)} repeats the ${what} of ${describeRow(owner)}`,
      help,
    });
  };
  const all = (step.ledger?.rows ?? []) as readonly TableRow[];
  // Once a file has a field for aliases in use, a second row is no longer its way to give one.
  const mayShare = step.spec?.shared_ids && !(step.spec.aliases && all.some(({ aliases }) => aliases.length > 0));
  for (const rows of tablesOf(all).values()) {
    const [ids, names] = [new Map<string, TableRow>(), new Map<string, TableRow>()];
    for (const row of rows) {
      if (row.standing === "placeholder") continue;
      const sharer = ids.get(row.abiId);
      const namesake = namesakeOf(row, names);
      if (namesake) report(row, "name", namesake, "delete one of the two, or give it a name of its own");
      else if (sharer && !mayShare) {
        report(row, "ID", sharer, SHARED_ID);
      }
      if (!sharer) ids.set(row.abiId, row);
      if (!names.has(row.catalogId)) names.set(row.catalogId, row);
      for (const alias of row.aliases) if (!names.has(alias)) names.set(alias, row);
    }
  }
  return [...faults, ...draftsAgainstTip(step, "name")];
}

/** An alias may also stand as a row of its own, under the same ID. */
function namesakeOf(row: TableRow, owners: ReadonlyMap<string, TableRow>): TableRow | undefined {
  for (const name of namesOf(row)) {
    const owner = owners.get(name);
    if (owner && (owner.abiId !== row.abiId || owner.catalogId === row.catalogId)) return owner;
  }
  return undefined;
}

export function collidingRows(step: LedgerStep): Fault[] {
  return draftsAgainstTip(step, "ID");
}

/** A draft clashes by its ID if the tip has given that to another name, and else by its name if that has another ID. */
function draftsAgainstTip(step: LedgerStep, by: "ID" | "name"): Fault[] {
  if (!step.tip) return [];
  const tables = new Map(
    [...tablesOf(step.tip.rows)].map(([table, rows]) => [table, once(() => new TableIndex(rows))]),
  );
  const named = asPublished(step.tip, step.ledger?.rows ?? []);
  return changesOf(step).added.flatMap((draft) => {
    const landed = named(draft) as TableRow;
    const tip = tables.get(landed.table)?.();
    if (!tip || namesOf(draft).some((name) => tip.namesAt(draft.abiId).includes(name))) return [];
    const [holder] = tip.byId.get(draft.abiId) ?? [];
    // A row that the tip once had is a backport, unless the tip has since moved it and given its ID away.
    const isDisplaced = holder !== undefined && tip.byName.has(draft.catalogId);
    if (!isDisplaced && historyOf(step.tip)?.hasHeld(landed)) return [];
    const [owner] = by === "ID" ? [holder] : holder ? [] : (tip.byName.get(draft.catalogId) ?? []);
    if (!owner) return [];
    const clash = by === "ID" ? `has given ${draft.abiId} to ${owner.catalogId}` : `already has it as ${owner.abiId}`;
    return {
      ...step.at(draft),
      facts: [draft.table, draft.abiId, draft.catalogId, owner.abiId, owner.catalogId],
      message: `${describeTableRow(draft)} is a draft, and the published branch ${clash}`,
      help: RECONCILE,
    };
  });
}

/** Only where the policy says in so many words that IDs are given out in order. A placeholder's ID may be taken. */
export function lowRows(step: LedgerStep): Fault[] {
  if (step.spec?.allocate !== "next") return [];
  const published = tablesOf(step.published?.rows ?? []);
  const history = historyOf(step.published);
  return changesOf(step).added.flatMap((row) => {
    const rows = published.get(row.table) ?? [];
    const above = rows.find(({ abiId, standing }) => standing === undefined && BigInt(abiId) > BigInt(row.abiId));
    const isKnown =
      rows.some(({ abiId }) => abiId === row.abiId) ||
      history?.formerNames(row.table, row.abiId) ||
      history?.hasHeld(row);
    if (!above || isKnown) return [];
    return {
      ...step.at(row),
      facts: [row.table, row.abiId, row.catalogId],
      message: `${describeTableRow(row)} is new, and not above the published ${above.abiId}`,
      help: 'give it the next ID after the highest; if IDs may be sparse, set `allocate = "any"` in the policy',
    };
  });
}
