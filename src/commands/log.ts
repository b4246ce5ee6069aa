import { CannotCheck } from "../core/errors.js";
import type { Fault } from "../core/finding.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { runAudit } from "../engine/history/audit.js";
import { changedFields, diffRows, type RowPair } from "../engine/ledger/diff.js";
import { describeSignature, type Row } from "../engine/ledger/model.js";
import { isTableRow, pairTables, placeKeyOf, tableOf } from "../engine/ledger/table.js";
import type { OpenProject } from "../project/open.js";
import { withTableFile } from "../project/table-file.js";
import type { AuditOptions } from "./audit.js";

export interface LogOptions extends AuditOptions {
  /** An ABI ID or a catalog ID. */
  id: string;
}

/** One thing that a published commit did to a row. */
export interface RowEvent {
  commit: string;
  date: string;
  subject: string;
  path: string;
  /** `meaning-changed` is about the row's entry, and the rest are about the row itself. */
  event: "added" | "changed" | "retired" | "revived" | "removed" | "restored" | "meaning-changed";
  /** For another project's file. */
  table?: string;
  abi_id: string;
  catalog_id: string;
  /** The key and signature that it arrived with, or what changed. */
  details: string[];
}

export interface LogReport extends Report {
  /** Oldest first. */
  events: RowEvent[];
}

/** One ID's life on the first-parent line. It tells what happened, and leaves judging to `auditHistory`. */
export async function logId(project: OpenProject, options: LogOptions): Promise<LogReport> {
  const report = await runGate("log", async () => {
    const all: RowEvent[] = [];
    const gone = new Set<string>();
    const { context, range, audit } = await runAudit(
      (await withTableFile(project, options)).project,
      options,
      ({ id: commit, date, subject }, before, after, path) => {
        for (const { olds, news } of pairTables(before?.rows ?? [], after?.rows ?? [])) {
          for (const { event, row, details } of eventsBetween(olds, news)) {
            const found = {
              commit,
              date,
              subject,
              path,
              event,
              ...tableOf(row),
              abi_id: row.abiId,
              catalog_id: row.catalogId,
              details,
            };
            if (event === "removed") gone.add(rowOf(found));
            all.push(event === "added" && gone.delete(rowOf(found)) ? { ...found, event: "restored" } : found);
          }
        }
      },
    );

    // A name leads to every ID that has had it, and each is followed through any renaming.
    const named = all.filter(({ abi_id, catalog_id }) => options.id === abi_id || options.id === catalog_id);
    const rows = new Set(named.map(rowOf));
    if (rows.size === 0) {
      throw new CannotCheck({
        message: `no commit in this history has a row for ${options.id}`,
        help: didYouMean(
          options.id,
          new Set(all.map(({ catalog_id }) => catalog_id)),
          "for the IDs, run: intrinsic-ledger list",
        ),
      });
    }
    const { ledger: path } = context.policy;
    const meanings = audit.problems.filter(
      ({ rule, abi_id }) => rule === "catalog/meaning-changed" && rows.has(rowOf({ path, abi_id })),
    );
    const events = all.filter((event) => rows.has(rowOf(event)));
    if (meanings.length > 0) {
      const paths = audit.lines[0]?.layouts.watched() ?? [];
      const line = await context.repository.at("").firstParentChanges(range.include[0] as string, range.exclude, paths);
      for (const { id: commit, date, subject } of line) {
        for (const { abi_id = "", catalog_id = "", message, excerpt = [] } of meanings.filter(
          (found) => found.commit === commit,
        )) {
          events.push({
            commit,
            date,
            subject,
            path,
            event: "meaning-changed",
            abi_id,
            catalog_id,
            details: [message, ...excerpt],
          });
        }
      }
      const place = ({ commit }: RowEvent): number => line.findIndex(({ id }) => id === commit);
      events.sort((a, b) => place(a) - place(b));
    }
    const summary = `${plural(events.length, "event")} over ${plural(audit.commits, "commit")}`;
    return { ...gateReport("log", summary, { checked: { commits: audit.commits }, notes: audit.notes }), events };
  });
  return { events: [], ...report };
}

function rowOf(place: Pick<Fault, "path" | "table" | "abi_id">): string {
  return `${place.path} ${placeKeyOf(place)}`;
}

function eventsBetween(
  before: readonly Row[],
  after: readonly Row[],
): (Pick<RowEvent, "event" | "details"> & { row: Row })[] {
  const { added, changed, retired, revived, removed } = diffRows(before, after);
  const arrivedWith = (row: Row): string[] =>
    isTableRow(row) ? [...row.signature.arguments] : [row.operationKey, describeSignature(row.signature)];
  return [
    ...added.map((row) => ({ event: "added" as const, row, details: arrivedWith(row) })),
    ...changed.map((pair) => ({ event: "changed" as const, row: pair.after, details: differences(pair) })),
    ...retired.map((pair) => ({ event: "retired" as const, row: pair.after, details: [] })),
    ...revived.map((pair) => ({ event: "revived" as const, row: pair.after, details: [] })),
    ...removed.map((row) => ({ event: "removed" as const, row, details: [] })),
  ];
}

function differences(pair: RowPair): string[] {
  return changedFields(pair).map(({ field, before, after }) => `${field}: ${before} => ${after}`);
}
