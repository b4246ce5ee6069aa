import type { Finding } from "../../../core/finding.js";
import { groupBy } from "../../../core/group.js";
import type { TimelineReport, TimelineStep } from "../timeline.js";

/** Anchors are numbered, so that no user's text is part of a link. */
export type Anchored<T> = T & { anchor: string };

/** One table's part of the page. A ledger of our own is one table. */
export interface TableStory {
  anchor: string;
  name: string;
  path: string;
  steps: Anchored<TimelineStep>[];
  faults: Anchored<Finding>[];
}

/** The tables, those with the most errors first, and the findings that are about none of them. */
export function tableStories({ timeline, findings }: TimelineReport): {
  tables: TableStory[];
  others: Anchored<Finding>[];
} {
  const steps = timeline.map((step, n) => ({ ...step, anchor: `step-${n + 1}` }));
  const tables = [...groupBy(steps, ({ path, table }) => `${path}\n${table}`).values()].map((own, n): TableStory => {
    const { path, table } = own[0];
    return { anchor: `table-${n + 1}`, name: table || path, path, steps: own, faults: [] };
  });
  const others: Anchored<Finding>[] = [];
  for (const [n, finding] of findings.entries())
    (tableOf(finding, tables)?.faults ?? others).push({ ...finding, anchor: `fault-${n + 1}` });
  tables.sort((a, b) => countOf(b, "error") - countOf(a, "error") || b.faults.length - a.faults.length);
  return { tables, others };
}

export function countOf({ faults }: TableStory, severity: Finding["severity"]): number {
  return faults.filter((fault) => fault.severity === severity).length;
}

/** A finding names the file as it was called at the time, which need not be its name in the timeline. */
function tableOf({ path, table, commit, abi_id }: Finding, tables: readonly TableStory[]): TableStory | undefined {
  const named = tables.filter(({ steps }) => steps[0]?.table === table);
  const changedThere = ({ steps }: TableStory): boolean => steps.some((step) => step.commit === commit);
  return named.find((story) => story.path === path) ?? (abi_id === undefined ? undefined : named.find(changedThere));
}

export function idValue(id: string): bigint {
  return BigInt(id.replace(/^i/, ""));
}
