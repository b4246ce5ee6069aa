import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { runAudit } from "../engine/history/audit.js";
import { changedFields, diffRows, type RowPair } from "../engine/ledger/diff.js";
import { describeSignature, type Row } from "../engine/ledger/model.js";
import type { OpenProject } from "../project/open.js";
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
      project,
      options,
      ({ id: commit, date, subject }, before, after, path) => {
        const note = (event: RowEvent["event"], row: Row, details: string[] = []): void => {
          all.push({ commit, date, subject, path, event, abi_id: row.abiId, catalog_id: row.catalogId, details });
        };
        const { added, changed, retired, revived, removed } = diffRows(before?.rows ?? [], after?.rows ?? []);
        for (const row of added) {
          note(gone.delete(`${path} ${row.abiId}`) ? "restored" : "added", row, [
            row.operationKey,
            describeSignature(row.signature),
          ]);
        }
        for (const pair of changed) note("changed", pair.after, differences(pair));
        for (const pair of retired) note("retired", pair.after);
        for (const pair of revived) note("revived", pair.after);
        for (const row of removed) {
          gone.add(`${path} ${row.abiId}`);
          note("removed", row);
        }
      },
    );

    // A name leads to every ID that has had it, and each is followed through any renaming.
    const named = all.filter(({ abi_id, catalog_id }) => options.id === abi_id || options.id === catalog_id);
    const rows = new Set(named.map(({ path, abi_id }) => `${path} ${abi_id}`));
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
      ({ rule, abi_id }) => rule === "catalog/meaning-changed" && rows.has(`${path} ${abi_id}`),
    );
    const events = all.filter(({ path, abi_id }) => rows.has(`${path} ${abi_id}`));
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

function differences(pair: RowPair): string[] {
  return changedFields(pair).map(({ field, before, after }) => `${field}: ${before} => ${after}`);
}
