import { memoize } from "../../core/memo.js";
import type { CommitSummary } from "../../engine/git/model.js";
import { type Audit, runAudit } from "../../engine/history/audit.js";
import type { Layout, TrackedLedger } from "../../engine/history/layouts.js";
import type { CatalogVersion } from "../../engine/judge/catalog.js";
import { conductOf } from "../../engine/ledger/conduct.js";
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
export interface Step {
  commit: CommitSummary;
  ledger: TrackedLedger;
  before: readonly Row[];
  after: readonly Row[];
  /** What it did to the rows' entries. */
  ofEntries: RowChange[];
  line: Audit["lines"][number];
}

/** The steps of a range's first-parent line, oldest first. Entries are compared only for the IDs of `isWanted` rows. */
export async function readSteps(
  project: OpenProject,
  options: PastOptions,
  isWanted: (row: Row) => boolean = () => true,
): Promise<{ audit: Audit; steps: Step[] }> {
  const { project: audited } = await withTableFile(project, options);
  const seen = new Map<string, Omit<Step, "ofEntries" | "line">[]>();
  const audit = await runAudit(audited, { ...options, rowsOnly: true }, (commit, before, after, ledger) => {
    const others = seen.get(commit.id)?.filter((step) => step.ledger.path !== ledger.path) ?? [];
    seen.set(commit.id, [...others, { commit, ledger, before, after }]);
  });

  const joined = [...seen.values()].flat().filter(({ ledger }) => conductOf(ledger).hasEntries);
  const ids = new Set(
    [...new Set(joined.map(({ after }) => after))].flatMap((rows) => rows.filter(isWanted).map(({ abiId }) => abiId)),
  );
  const wantedIn = memoize((rows: readonly Row[]) => rows.filter(({ abiId }) => ids.has(abiId)));
  const steps: Step[] = [];
  for (const line of audit.lines) {
    // A catalog that cannot be read is passed over, so what its commit did shows at the next.
    let older: CatalogVersion | undefined;
    for (const { id } of line.changes) {
      const layout = line.layouts.known(id);
      let isRead = true;
      for (const step of seen.get(id) ?? []) {
        const catalog = catalogOf(layout, step.ledger);
        const ofEntries = older && catalog ? await entryChanges(wantedIn(step.after), older, catalog) : [];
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

export function catalogOf(layout: Layout, ledger: TrackedLedger): CatalogVersion | undefined {
  return conductOf(ledger).hasEntries && layout.isJoinedTo(ledger) ? layout.catalog() : undefined;
}
