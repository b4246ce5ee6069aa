import { applyChanges } from "../core/apply.js";
import { LedgerError } from "../core/errors.js";
import type { Problem } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import type { Changes, Snapshot } from "../core/snapshot.js";
import { plural, rawText } from "../core/text.js";
import { type DraftOptions, publishedTest, rowsToKeep } from "../engine/history/drafts.js";
import { nextAbiNumber } from "../engine/ledger/abi-id.js";
import { appendRows, deleteRow, newLedger } from "../engine/ledger/formats/abi-toml/edit.js";
import { describeRow, type Row } from "../engine/ledger/model.js";
import { judge } from "../engine/policy/judge.js";
import type { Policy } from "../engine/policy/policy.js";
import { rowsFor } from "../intrinsics/catalog/rows.js";
import { loadOwned, openOwned, refuseExcused, unreadable } from "../intrinsics/catalog/shards.js";
import type { Project } from "../project/open.js";

export interface AssignOptions extends DraftOptions {
  /** First delete each draft row that no longer agrees with an entry. */
  redraft?: boolean;
}

export interface AssignReport extends Report {
  assigned?: { abi_id: string; id: string }[];
}

export interface Assignment {
  changes: Changes;
  /** The new rows. */
  rows: Row[];
  deleted: Row[];
  /** Where there is any, there are no changes. */
  problems: Problem[];
}

const MOST_LISTED = 20;

/** Appends a ledger row for each entry that has none. */
export function assign(options: AssignOptions = {}): Promise<AssignReport> {
  return runGate("assign", async () => {
    const project = await openOwned("assign", options);
    const { root, policy, tree } = project;
    const isPublished = options.redraft ? await frozenTest(project, options) : undefined;
    return withLock(root, async () => {
      const planned = await planAssignment(tree, policy, isPublished);
      const lost = await lostRows(project, planned, options);
      const { changes, rows, deleted, problems } = lost.length > 0 ? refuse(lost) : planned;
      await applyChanges(root, changes);
      const done =
        rows.length > 0 ? `${plural(rows.length, "row")} added to ${policy.ledger}` : "every entry has a row";
      const summary = problems.length > 0 ? "nothing was assigned" : done;
      const notes = [...listed("deleted the draft", deleted), ...listed("assigned", rows)];
      return {
        ...gateReport("assign", summary, {
          checked: { assigned: rows.length },
          findings: judge(problems, policy),
          notes,
        }),
        assigned: rows.map(({ abiId, catalogId }) => ({ abi_id: abiId, id: catalogId })),
      };
    });
  });
}

/** With `isPublished`, the drafts that disagree with their entries are deleted first, and so get new rows. */
export async function planAssignment(
  snapshot: Snapshot,
  policy: Policy,
  isPublished?: (row: Row) => boolean,
): Promise<Assignment> {
  const loaded = await loadOwned(snapshot, policy);
  const broken = unreadable(loaded);
  refuseExcused({ problems: broken }, policy);
  if (broken.length > 0) return refuse(broken);

  // A renamed entry looks like a new one beside a row with no entry; a row for it would hide that mistake.
  const mismatches = loaded.problems.filter(({ rule }) => rule === "catalog/ledger-mismatch");
  const mismatched = new Set(mismatches.map(({ abi_id }) => abi_id));
  const old = loaded.ledger?.rows ?? [];
  const deleted = old.filter((row) => isPublished && mismatched.has(row.abiId) && !isPublished(row));
  const left = mismatches.filter(({ abi_id }) => !deleted.some(({ abiId }) => abiId === abi_id));
  if (left.length > 0) return refuse(left);

  const bytes = await snapshot.read(policy.ledger);
  const kept = old.filter((row) => !deleted.includes(row));
  const keys = new Set(kept.map((row) => row.operationKey));
  const rows = rowsFor(
    loaded.overlay.definitions.filter(({ key }) => !keys.has(key)),
    nextAbiNumber(kept),
  );
  if (rows.length + deleted.length === 0) return refuse([]);
  const before = deleted.reduce(
    (text, { abiId }) => deleteRow(text, abiId),
    bytes ? rawText(bytes) : newLedger(loaded.overlay.intrinsicAbi),
  );
  return { changes: new Map([[policy.ledger, appendRows(before, rows)]]), rows, deleted, problems: [] };
}

/** Tells the rows that `--redraft` must keep. An unreleased ledger has none, even on the published branch. */
async function frozenTest(project: Project, options: DraftOptions): Promise<(row: Row) => boolean> {
  return project.policy.ledgers.at(-1)?.released ? publishedTest(project, options) : () => false;
}

function refuse(problems: Problem[]): Assignment {
  return { changes: new Map(), rows: [], deleted: [], problems };
}

/** An entry whose published row was deleted looks new, and must not get a second ID. */
async function lostRows(project: Project, { rows }: Assignment, options: DraftOptions): Promise<Problem[]> {
  const { policy } = project;
  if (rows.length === 0 || !policy.ledgers.at(-1)?.released) return [];
  // Assigning needs no history. Where there is none to read, the history gate is the one that says so.
  const kept = await rowsToKeep(project, options).catch((error) => {
    if (error instanceof LedgerError && options.baseRef === undefined) return [];
    throw error;
  });
  const newIds = new Map(rows.map((row) => [row.operationKey, row.abiId]));
  const lost = kept.filter(({ operationKey, abiId }) => (newIds.get(operationKey) ?? abiId) !== abiId);
  const problems = lost.map((row) => ({
    rule: "ledger/entry-removed",
    path: policy.ledger,
    abi_id: row.abiId,
    catalog_id: row.catalogId,
    message: `${describeRow(row)} is published and its row is gone, so the entry would get a second ID`,
    help: "restore the row from the published branch, then run the command again",
  }));
  return judge(problems, policy).some(({ severity }) => severity === "error") ? problems : [];
}

function listed(verb: string, rows: readonly Row[]): string[] {
  const [first, last] = [rows[0], rows.at(-1)];
  if (first && last && rows.length > MOST_LISTED) return [`${verb} ${describeRow(first)} to ${describeRow(last)}`];
  return rows.map((row) => `${verb} ${describeRow(row)}`);
}
