import { CannotCheck } from "../core/errors.js";
import type { Fault } from "../core/finding.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import type { Visitor } from "../engine/history/account.js";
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
    const { project: audited } = await withTableFile(project, options);
    const { all, visit } = eventRecorder();
    const run = await runAudit(audited, options, visit);
    const rows = rowsNamed(options.id, all);
    const ofRows = all.filter((event) => rows.has(rowOf(event)));
    const events = await withMeaningChanges(ofRows, rows, run);

    const { commits, notes } = run.audit;
    const summary = `${plural(events.length, "event")} over ${plural(commits, "commit")}`;
    return { ...gateReport("log", summary, { checked: { commits }, notes }), events };
  });
  return { events: [], ...report };
}

/** `visit` adds to `all` what each step of an audit did to any row. */
function eventRecorder(): { all: RowEvent[]; visit: Visitor } {
  const all: RowEvent[] = [];
  const gone = new Set<string>();
  const visit: Visitor = ({ id: commit, date, subject }, before, after, path) => {
    const tables = pairTables(before?.rows ?? [], after?.rows ?? []);
    for (const { event, row, details } of tables.flatMap(({ olds, news }) => eventsBetween(olds, news))) {
      const names = { ...tableOf(row), abi_id: row.abiId, catalog_id: row.catalogId };
      const key = rowOf({ path, ...names });
      if (event === "removed") gone.add(key);
      const isBack = event === "added" && gone.delete(key);
      all.push({ commit, date, subject, path, event: isBack ? "restored" : event, ...names, details });
    }
  };
  return { all, visit };
}

/** A name leads to every ID that has had it, and each is followed through any renaming. */
function rowsNamed(id: string, all: readonly RowEvent[]): Set<string> {
  const named = all.filter(({ abi_id, catalog_id }) => id === abi_id || id === catalog_id);
  if (named.length > 0) return new Set(named.map(rowOf));
  const known = new Set(all.map(({ catalog_id }) => catalog_id));
  throw new CannotCheck({
    message: `no commit in this history has a row for ${id}`,
    help: didYouMean(id, known, "for the IDs, run: intrinsic-ledger list"),
  });
}

/** Adds the changes of meaning that the audit found in these rows' entries, each at its commit's place. */
async function withMeaningChanges(
  events: RowEvent[],
  rows: ReadonlySet<string>,
  { context, range, audit }: Awaited<ReturnType<typeof runAudit>>,
): Promise<RowEvent[]> {
  const { ledger: path } = context.policy;
  const problems = audit.problems.filter(
    ({ rule, abi_id }) => rule === "catalog/meaning-changed" && rows.has(rowOf({ path, abi_id })),
  );
  if (problems.length === 0) return events;

  const paths = audit.lines[0]?.layouts.watched() ?? [];
  const line = await context.repository.at("").firstParentChanges(range.include[0] as string, range.exclude, paths);
  const changes = line.flatMap(({ id: commit, date, subject }) =>
    problems
      .filter((problem) => problem.commit === commit)
      .map(({ abi_id = "", catalog_id = "", message, excerpt = [] }): RowEvent => {
        const details = [message, ...excerpt];
        return { commit, date, subject, path, event: "meaning-changed", abi_id, catalog_id, details };
      }),
  );
  const place = ({ commit }: RowEvent): number => line.findIndex(({ id }) => id === commit);
  return [...events, ...changes].sort((a, b) => place(a) - place(b));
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
