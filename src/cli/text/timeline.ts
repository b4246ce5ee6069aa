import type { RowEvent } from "../../commands/log.js";
import { groupBy } from "../../core/group.js";
import { listSome, plural } from "../../core/text.js";
import { shortId } from "../../engine/git/model.js";
import { idRuns } from "../../engine/ledger/abi-id.js";
import { describeId, UNNAMED_TABLE } from "../../engine/ledger/model.js";
import { columns } from "../../engine/report/columns.js";
import { inertLine } from "../../engine/report/inert.js";
import { CHANGE_KINDS, type TimelineStep } from "../../engine/report/timeline.js";

const [MOST_RUNS, MOST_TABLES] = [3, 8];

/**
 * One line a step: `6a9a637  2026-07-18  818 rows  37 added (i0782-i0818)  Add dp2a`. A commit that changes many of a
 * file's tables, as its first does, has one line for them all.
 */
export function renderTimeline(timeline: readonly TimelineStep[]): string {
  const several = new Set(timeline.map(({ path }) => path)).size > 1;
  const hasNames = timeline.some(({ table = UNNAMED_TABLE }) => table !== UNNAMED_TABLE);
  const lines = [...groupBy(timeline, ({ commit, path }) => `${commit} ${path}`).values()].flatMap((steps) =>
    steps.length > MOST_TABLES ? [steps] : steps.map((step): typeof steps => [step]),
  );
  return columns(
    lines.map((steps) => {
      const [{ commit, date, path, table = "", subject }, isFolded] = [steps[0], steps.length > 1];
      const changes = CHANGE_KINDS.flatMap((kind) => {
        const ids = steps.flatMap((step) => step[kind]);
        return ids.length > 0 ? `${ids.length} ${kind}${isFolded ? "" : ` (${runs(ids)})`}` : [];
      });
      const rows = steps.reduce((sum, step) => sum + step.rows, 0);
      return [
        shortId(commit),
        date.slice(0, 10),
        ...(several ? [path] : []),
        ...(hasNames ? [isFolded ? plural(steps.length, "table") : table] : []),
        plural(rows, "row"),
        changes.join(", "),
        subject,
      ];
    }),
  );
}

export function renderEvents(events: readonly RowEvent[]): string {
  const several = new Set(events.map(({ path }) => path)).size > 1;
  const heads = columns(
    events.map(({ commit, date, path, event, table, abi_id, written = abi_id, catalog_id, subject }) => [
      shortId(commit),
      date.slice(0, 10),
      ...(several ? [path] : []),
      `${describeId(table, written)} (${catalog_id}) ${event.replace("-", " ")}`,
      subject,
    ]),
  ).split("\n");
  const below = (event: RowEvent): string[] =>
    [...event.details, creditOf(event)].map((line) => `    ${inertLine(line)}`);
  return events.flatMap((event, n) => [heads[n], ...below(event)]).join("\n");
}

/** `by Ada in 6a9a637; first released in v1.2` */
function creditOf({ commit, author, origin, release }: RowEvent): string {
  const shipped = release ? `first released in ${release}` : "in no release";
  return `by ${author}${origin === commit ? "" : ` in ${shortId(origin)}`}; ${shipped}`;
}

function runs(ids: readonly string[]): string {
  const all = idRuns(ids).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return listSome(all, MOST_RUNS);
}

export function renderPolicyUsed(policy: string | undefined): string {
  return policy
    ? `\n\n# The policy that was used. \`intrinsic-ledger init\`, with the same flags, starts from it.\n${policy}`
    : "";
}
