import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { nameKey, type Row } from "../engine/ledger/model.js";
import { queryOf } from "../engine/ledger/query.js";
import type { OpenProject } from "../project/open.js";
import type { AuditOptions } from "./audit.js";
import { historianOf, type RowEvent } from "./past/events.js";
import { type LifeChange, livesBy } from "./past/lives.js";
import { readSteps, type Step } from "./past/steps.js";

export type { RowEvent };

export interface LogOptions extends AuditOptions {
  /** An ID, a name or an alias. Its table may stand before it. */
  id: string;
}

export interface LogReport extends Report {
  /** Oldest first. */
  events: RowEvent[];
}

/** One ID's life on the first-parent line. It tells what happened, and leaves judging to `auditHistory`. */
export async function logId(project: OpenProject, options: LogOptions): Promise<LogReport> {
  const report = await runGate("log", async () => {
    const { audit, steps } = await readSteps(project, options);
    const changes = changesOf(options.id, steps);
    const events = await (await historianOf(audit)).eventsOf(changes);

    const { commits, notes } = audit;
    const summary = `${plural(events.length, "event")} over ${plural(commits, "commit")}`;
    return { ...gateReport("log", summary, { checked: { commits }, notes }), events };
  });
  return { events: [], ...report };
}

/** An ID is followed through any renaming. So is a name, and in a table through any renumbering too. */
function changesOf(id: string, everyStep: readonly Step[]): LifeChange[] {
  const { hasId, hasName } = queryOf(id);
  const steps = withoutBystanders(everyStep, (row) => hasId(row) || hasName(row));
  const livesWith = (all: readonly LifeChange[], matches: (row: Row) => boolean): LifeChange[] => {
    const lives = new Set(all.filter(({ row, was = row }) => matches(row) || matches(was)).map(({ life }) => life));
    return all.filter(({ life }) => lives.has(life));
  };
  const ofId = livesWith(steps.flatMap(livesBy("id")), hasId);
  const changes = ofId.length > 0 ? ofId : livesWith(steps.flatMap(livesBy("name")), hasName);
  if (changes.length > 0) return changes;
  const names = new Set(everyStep.flatMap(({ after }) => after.map(({ catalogId }) => catalogId)));
  throw new CannotCheck({
    message: `no commit in this history has a row for ${id}`,
    help: didYouMean(id, names, "for the IDs, run: intrinsic-ledger list"),
  });
}

/** Most rows are added and left alone. Such a one has a part only in the life of its own ID or name. */
function withoutBystanders(steps: readonly Step[], isSought: (row: Row) => boolean): Step[] {
  const rows = steps.flatMap(({ before, after }) =>
    before.length > 0 ? before.concat(after) : after.filter(isSought),
  );
  const [ids, names] = [new Set(rows.map(({ abiId }) => abiId)), new Set(rows.map(nameKey))];
  const mayMatter = (row: Row): boolean => ids.has(row.abiId) || names.has(nameKey(row));
  return steps.map((step) => ({ ...step, after: step.after.filter(mayMatter) }));
}
