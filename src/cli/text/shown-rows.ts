import type { ListedRow } from "../../commands/list-rows.js";
import type { RowEvent } from "../../commands/log.js";
import { describeRow } from "../../engine/ledger/model.js";
import { columns } from "../../engine/report/columns.js";
import { inertLine } from "../../engine/report/inert.js";
import { renderEvents } from "./timeline.js";

/** Each row as it is today, and then its history. */
export function shownRowsText(rows: readonly ListedRow[], events: readonly RowEvent[]): string {
  const today = rows.length > 0 ? rows.map(rowText) : ["No row has it today."];
  return [...today, renderEvents(events)].filter(Boolean).join("\n\n");
}

function rowText({ path, line, table, abi_id, written, catalog_id, aliases, status, fields }: ListedRow): string {
  const facts: [string, string][] = [
    ["in", `${path}:${line}`],
    ["in decimal", written ? abi_id : ""],
    ["aliases", aliases.join(", ")],
    ["status", status],
    ...Object.entries(fields),
  ];
  const cells = facts.filter(([, value]) => value).map((fact) => ["", ...fact.map(inertLine)]);
  return `${inertLine(describeRow({ table, abiId: abi_id, written, catalogId: catalog_id }))}\n${columns(cells)}`;
}
