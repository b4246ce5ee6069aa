import { applyChanges } from "../core/apply.js";
import { LedgerError } from "../core/errors.js";
import type { Problem } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import type { BaseOptions } from "../engine/history/base.js";
import { frozenTest, rowsToKeep } from "../engine/history/drafts.js";
import { type AbiRow, describeRow } from "../engine/ledger/model.js";
import { judge } from "../engine/policy/judge.js";
import { currentLedger, type Policy } from "../engine/policy/policy.js";
import { type Assignment, refuse } from "../intrinsics/catalog/assignment.js";
import type { IsPublished } from "../intrinsics/sources/authoring.js";
import { openAuthoring } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface AssignOptions extends ProjectOptions, BaseOptions {
  /** First delete each draft row that no longer agrees with an entry. */
  redraft?: boolean;
}

export interface AssignReport extends Report {
  assigned?: { abi_id: string; id: string }[];
}

const MOST_LISTED = 20;

/** Appends a ledger row for each entry that has none. */
export function assign(project: OpenProject, options: AssignOptions = {}): Promise<AssignReport> {
  return runGate("assign", async () => {
    const [checkout, authoring] = await openAuthoring(project, "assign");
    const { root, policy } = checkout;
    const isPublished = await redraftTest(project, policy, options);
    return withLock(root, async () => {
      const planned = await authoring.planRows(checkout, isPublished);
      const lost = await lostRows(project, policy, planned, options);
      const { changes, rows, deleted, problems } = lost.length > 0 ? refuse(lost) : planned;
      const isRefused = problems.length > 0;
      if (!isRefused) await applyChanges(root, changes);
      const done =
        rows.length > 0 ? `${plural(rows.length, "row")} added to ${policy.ledger}` : "every entry has a row";
      const summary = isRefused ? "nothing was assigned" : done;
      const notes = [
        ...listed("corrected", isRefused ? [] : planned.corrected),
        ...listed("deleted the draft", deleted),
        ...listed("assigned", rows),
        ...planned.notes,
      ];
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

/** With `redraft`, the test that tells a published row from a draft. */
export async function redraftTest(
  project: OpenProject,
  policy: Policy,
  options: AssignOptions,
): Promise<IsPublished | undefined> {
  return options.redraft ? frozenTest(project, currentLedger(policy), options) : undefined;
}

/** An entry whose published row was deleted looks new, and must not get a second ID. */
async function lostRows(
  project: OpenProject,
  policy: Policy,
  { rows }: Assignment,
  options: BaseOptions,
): Promise<Problem[]> {
  if (rows.length === 0 || !currentLedger(policy).released) return [];
  // Assigning needs no history. Where there is none to read, the history gate is the one that says so.
  const kept = await rowsToKeep(project, currentLedger(policy), options).catch((error) => {
    if (error instanceof LedgerError && options.baseRef === undefined) return [];
    throw error;
  });
  const newIds = new Map(rows.map((row) => [row.operationKey, row.abiId]));
  const lost = kept.filter(({ operationKey = "", abiId }) => (newIds.get(operationKey) ?? abiId) !== abiId);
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

function listed(verb: string, rows: readonly AbiRow[]): string[] {
  const [first, last] = [rows[0], rows.at(-1)];
  if (first && last && rows.length > MOST_LISTED) return [`${verb} ${describeRow(first)} to ${describeRow(last)}`];
  return rows.map((row) => `${verb} ${describeRow(row)}`);
}
