import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { type Audit, runAudit } from "../engine/history/audit.js";
import type { OpenProject } from "../project/open.js";
import { withTableFile } from "../project/table-file.js";
import type { AuditOptions } from "./audit.js";
import { EventRecorder, type LifeEvent, type RowEvent, rowOf } from "./log-events.js";

export type { RowEvent };

export interface LogOptions extends AuditOptions {
  /** An ABI ID or a catalog ID. */
  id: string;
}

export interface LogReport extends Report {
  /** Oldest first. */
  events: RowEvent[];
}

/** One ID's life on the first-parent line. It tells what happened, and leaves judging to `auditHistory`. */
export async function logId(project: OpenProject, options: LogOptions): Promise<LogReport> {
  const report = await runGate("log", async () => {
    const { project: audited } = await withTableFile(project, options);
    const recorder = new EventRecorder();
    const run = await runAudit(audited, options, recorder.visit);
    const events = withMeaningChanges(eventsOf(options.id, recorder), run);

    const { commits, notes } = run;
    const summary = `${plural(events.length, "event")} over ${plural(commits, "commit")}`;
    return { ...gateReport("log", summary, { checked: { commits }, notes }), events };
  });
  return { events: [], ...report };
}

/** An ID is followed through any renaming. So is a name, and in a table through any renumbering too. */
function eventsOf(id: string, { byId, byName }: EventRecorder): RowEvent[] {
  const livesWith = (all: readonly LifeEvent[], field: "abi_id" | "catalog_id"): RowEvent[] => {
    const lives = new Set(all.filter(({ event }) => event[field] === id).map(({ life }) => life));
    return all.filter(({ life }) => lives.has(life)).map(({ event }) => event);
  };
  const ofId = livesWith(byId, "abi_id");
  const events = ofId.length > 0 ? ofId : livesWith(byName, "catalog_id");
  if (events.length > 0) return events;
  const known = new Set(byId.map(({ event }) => event.catalog_id));
  throw new CannotCheck({
    message: `no commit in this history has a row for ${id}`,
    help: didYouMean(id, known, "for the IDs, run: intrinsic-ledger list"),
  });
}

/** Adds the changes of meaning that the audit found in these rows' entries, each at its commit's place. */
function withMeaningChanges(events: RowEvent[], audit: Audit): RowEvent[] {
  const { ledger: path } = audit.context.policy;
  const rows = new Set(events.map(rowOf));
  const problems = audit.problems.filter(
    ({ rule, abi_id }) => rule === "catalog/meaning-changed" && rows.has(rowOf({ path, abi_id })),
  );
  if (problems.length === 0) return events;

  const line = audit.changes;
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
