import type { Finding } from "../../../core/finding.js";
import { groupBy } from "../../../core/group.js";
import type { IdUse, TimelineReport, TimelineStep } from "../timeline.js";

/** What a table is called if its file gives it no name. */
const UNNAMED = "ids";

/** Anchors are numbered, so that no user's text is part of a link. */
export type Anchored<T> = T & { anchor: string };

/** One table's part of the page. A ledger of our own is one table. */
export interface TableStory {
  anchor: string;
  table: string | undefined;
  name: string;
  path: string;
  steps: Anchored<TimelineStep>[];
  faults: Anchored<Finding>[];
  uses: readonly IdUse[];
}

/** The tables, those with the most faults that still stand first, and all the findings. */
export function tableStories({ timeline, findings, ids = [] }: TimelineReport): {
  tables: TableStory[];
  faults: Anchored<Finding>[];
} {
  const keyOf = ({ path, table }: { path: string; table?: string }): string => `${path}\n${table}`;
  const steps = groupBy(
    timeline.map((step, n) => ({ ...step, anchor: `step-${n + 1}` })),
    keyOf,
  );
  const uses = groupBy(ids, keyOf);
  const tables = [...new Map<string, [TimelineStep | IdUse, ...unknown[]]>([...steps, ...uses])].map(
    ([key, [{ path, table }]], n): TableStory => {
      const own = { steps: steps.get(key) ?? [], uses: uses.get(key) ?? [], faults: [] };
      return { anchor: `table-${n + 1}`, table, name: table && table !== UNNAMED ? table : path, path, ...own };
    },
  );
  const faults = findings.map((finding, n) => ({ ...finding, anchor: `fault-${n + 1}` }));
  for (const fault of faults) tableOf(fault, tables)?.faults.push(fault);
  const open = (table: TableStory): number => table.faults.filter(stands).length;
  tables.sort((a, b) => open(b) - open(a) || b.faults.length - a.faults.length);
  return { tables, faults };
}

/** A finding of which the audit cannot tell is taken to stand. */
export function stands({ standing }: Finding): boolean {
  return standing?.length !== 0;
}

/** A finding names the file as it was called at the time, which need not be its name in the timeline. */
function tableOf({ path, table, commit, abi_id }: Finding, tables: readonly TableStory[]): TableStory | undefined {
  const named = tables.filter((story) => story.table === table);
  const changedThere = ({ steps }: TableStory): boolean => steps.some((step) => step.commit === commit);
  return named.find((story) => story.path === path) ?? (abi_id === undefined ? undefined : named.find(changedThere));
}

export function idValue(id: string): bigint {
  return BigInt(id.replace(/^i/, ""));
}
