import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report } from "../core/report.js";
import { plural } from "../core/text.js";
import { queryOf } from "../engine/ledger/query.js";
import type { Policy } from "../engine/policy/policy.js";
import type { OpenProject } from "../project/open.js";
import { type ListedRow, listRows } from "./list-rows.js";
import { logId, type RowEvent } from "./log.js";

export interface ShownRows extends Report {
  /** The rows of the tables that have that ID or name today. */
  rows: ListedRow[];
  /** What `log` gives for it. */
  events: RowEvent[];
}

/** A draft has no events, and a row that was removed has nothing else. */
export async function showRows(project: OpenProject, policy: Policy, id: string): Promise<ShownRows> {
  const [listed, past] = [await listRows(project, policy), await logId(project, { id })];
  const { hasId, hasName } = queryOf(id);
  const rows = listed.rows.filter(({ abi_id: abiId, catalog_id: catalogId, ...rest }) =>
    [hasId, hasName].some((matches) => matches({ abiId, catalogId, ...rest })),
  );
  const { events } = past;
  if (rows.length + events.length === 0) {
    const { path, line, why } = listed.unguarded.find(({ names }) => names.includes(id)) ?? {};
    const names = listed.rows.flatMap(({ catalog_id, aliases }) => [catalog_id, ...aliases]);
    const message = why ? `${id} is not guarded: ${why}` : `no table has a row for ${id}`;
    const help = "for the rows, run: intrinsic-ledger list";
    throw new CannotCheck({ path, line, message, help: why ? help : didYouMean(id, names, help) });
  }
  const [checked, notes] = [{ entries: rows.length }, past.findings.map(({ message }) => message)];
  return {
    ...gateReport("show", plural(rows.length, "row"), { checked, findings: listed.findings, notes }),
    rows,
    events,
  };
}
