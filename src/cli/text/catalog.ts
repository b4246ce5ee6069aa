import type { CoverageReport } from "../../commands/coverage.js";
import type { ExtractReport } from "../../commands/extract.js";
import type { ListReport } from "../../commands/list.js";
import type { ListedRow } from "../../commands/list-rows.js";
import { memoize } from "../../core/memo.js";
import type { Report } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { columns } from "../../engine/report/columns.js";
import type { ChangeGroup } from "../../intrinsics/catalog/llvm/record-changes.js";
import { describeTargets, type TargetTable } from "../../intrinsics/ptx/targets.js";

const MOST_LEFT = 20;
const MOST_GROUPS = 25;
const MOST_NAMED = 3;

export function listText(report: ListReport, table?: TargetTable): string | undefined {
  if (!report.entries) return undefined;
  const described = memoize((targets: readonly string[]) => describeTargets(targets, table).padEnd(8));
  const rows = report.entries.map(
    ({ abi_id, id, targets, summary }) => `${abi_id}  ${id.padEnd(32)}  ${described(targets)}  ${summary}`,
  );
  return sections(report, rows.join("\n"));
}

export function rowsText(rows: readonly ListedRow[]): string {
  const several = rows.some(({ path }) => path !== rows[0]?.path);
  return columns(
    rows.map(({ path, table, abi_id, written = abi_id, catalog_id, aliases, status }) => [
      ...(several ? [path] : []),
      table,
      written,
      [catalog_id, ...aliases].join(", ") + (status === "active" ? "" : ` (${status})`),
    ]),
  );
}

/** With `verbose`, every entry is named. */
export function extractText(report: ExtractReport, verbose: boolean): string | undefined {
  const { groups = [], changed } = report;
  if (groups.length === 0) return undefined;
  const abiIds = new Map(changed?.map(({ id, abi_id }) => [id, abi_id]));
  const first = (items: string[], most: number): string[] =>
    verbose || items.length <= most ? items : [...items.slice(0, most), `and ${items.length - most} more (--verbose)`];
  const describe = ({ what, change, ids }: ChangeGroup): string => {
    const entries = first(
      ids.map((id) => `${abiIds.get(id)} (${id})`),
      MOST_NAMED,
    );
    return `${what}: ${change}\n    ${plural(ids.length, "entry")}: ${entries.join(", ")}`;
  };
  const listed = (matters: boolean): string[] =>
    first(groups.filter((group) => group.matters === matters).map(describe), MOST_GROUPS);
  return sections(
    report,
    titled("Changes to review", listed(true)),
    titled("Hints to LLVM's optimiser, which change no entry", listed(false)),
  );
}

export function coverageText(report: CoverageReport): string | undefined {
  if (!report.coverage) return undefined;
  const { families, excluded, left, routes } = report.coverage;
  const counts = families.map(({ family, entries, records, plain_ptx }) => [family, entries, records, plain_ptx]);
  const more = left.length > MOST_LEFT ? [`and ${left.length - MOST_LEFT} more, which --format json lists`] : [];
  return sections(
    report,
    columns([["family", "entries", "records", "plain PTX"], ...counts]),
    titled(
      "Excluded",
      excluded.map(({ symbol, reason, note }) => `${symbol} (${reason}): ${note}`),
    ),
    columns([
      ["route", "passed", "listed", "unrecorded"],
      ...routes.map(({ route, passed, listed, unrecorded }) => [route, passed, listed.length, unrecorded]),
    ]),
    ...routes.map(({ route, listed }) =>
      titled(
        `Not on the ${route} route`,
        listed.map(({ abi_id, id, reason }) => `${abi_id} (${id}): ${reason}`),
      ),
    ),
    titled("Left", [...left.slice(0, MOST_LEFT), ...more]),
  );
}

function titled(title: string, lines: string[]): string {
  return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)].join("\n") : "";
}

function sections({ gates }: Report, ...parts: string[]): string {
  return [...parts, ...gates.map(({ summary }) => summary)].filter(Boolean).join("\n\n");
}
