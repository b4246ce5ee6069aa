import type { CommitSummary } from "../../engine/git/model.js";
import { type Audit, runAudit } from "../../engine/history/audit.js";
import type { TrackedLedger } from "../../engine/history/layout.js";
import type { CatalogVersion } from "../../engine/judge/catalog.js";
import type { RowStep } from "../../engine/judge/record.js";
import type { Row } from "../../engine/ledger/model.js";
import type { OpenProject, RevisionOptions } from "../../project/open.js";
import { type TableOptions, withTableFile } from "../../project/table-file.js";
import { entryChanges } from "./entry-changes.js";
import type { RowChange } from "./row-changes.js";

export interface PastOptions extends RevisionOptions, TableOptions {
  /** A revision, or a range such as `v1.0..main`. Default: all of `HEAD`. */
  range?: string;
}

/** One published commit, as one ledger saw it. */
export interface Step extends RowStep {
  commit: CommitSummary;
  ledger: TrackedLedger;
  /** All that it left, if those were asked for. */
  rows?: readonly Row[];
  /** What it did to the rows' entries. */
  ofEntries: RowChange[];
  line: Audit["lines"][number];
}

/** The steps of a range's first-parent line, oldest first. */
export async function readSteps(
  project: OpenProject,
  options: PastOptions & { showsAllRows?: boolean },
): Promise<{ audit: Audit; steps: Step[] }> {
  const { project: audited } = await withTableFile(project, options);
  const seen = new Map<string, Omit<Step, "ofEntries" | "line">[]>();
  const audit = await runAudit(audited, { ...options, rowsOnly: true }, (commit, step, ledger, rows) => {
    const others = seen.get(commit.id)?.filter((other) => other.ledger.path !== ledger.path) ?? [];
    seen.set(commit.id, [...others, { ...step, commit, ledger, rows }]);
  });

  const steps: Step[] = [];
  for (const line of audit.lines) {
    // A catalog that cannot be read is passed over, so what its commit did shows at the next.
    let older: CatalogVersion | undefined;
    for (const { id } of line.changes) {
      const layout = line.layouts.known(id);
      let isRead = true;
      for (const step of seen.get(id) ?? []) {
        const ofEntries = await entryChanges(older, layout, step.ledger);
        isRead &&= ofEntries !== undefined;
        steps.push({ ...step, line, ofEntries: ofEntries ?? [] });
      }
      // The lines of several tips run together where they meet.
      seen.delete(id);
      if (isRead) older = layout.catalog();
    }
  }
  return { audit, steps };
}
