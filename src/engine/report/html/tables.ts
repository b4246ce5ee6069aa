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

const keyOf = ({ path, table }: { path?: string; table?: string }): string => `${path}\n${table}`;

/** The tables, those with the most faults that still stand first, and all the findings. */
export function tableStories({ timeline, findings, ids = [] }: TimelineReport): {
  tables: TableStory[];
  faults: Anchored<Finding>[];
} {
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
  const homes = homesOf(tables);
  for (const fault of faults) {
    const { path, table, commit, abi_id } = fault;
    const home =
      homes.get(keyOf({ path, table })) ?? (abi_id === undefined ? undefined : homes.get(`${table}\0${commit}`));
    home?.faults.push(fault);
  }
  const open = (table: TableStory): number => table.faults.filter(stands).length;
  tables.sort((a, b) => open(b) - open(a) || b.faults.length - a.faults.length);
  return { tables, faults };
}

/** A finding of which the audit cannot tell is taken to stand. */
export function stands({ standing }: Finding): boolean {
  return standing?.length !== 0;
}

/**
 * Each table by its file, and by each commit that changed it. A finding names the file as it was called at the time, which
 * need not be its name in the timeline.
 */
function homesOf(tables: readonly TableStory[]): Map<string, TableStory> {
  const keysOf = (story: TableStory): string[] => [
    keyOf(story),
    ...story.steps.map(({ commit }) => `${story.table}\0${commit}`),
  ];
  return new Map(tables.toReversed().flatMap((story) => keysOf(story).map((key) => [key, story])));
}

export function idValue(id: string): bigint {
  return BigInt(id.replace(/^i/, ""));
}
