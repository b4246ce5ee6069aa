import { CannotCheck } from "../core/errors.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import type { Row } from "../engine/ledger/model.js";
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
    const { hasId, hasName } = queryOf(options.id);
    const { audit, steps } = await readSteps(project, options, (row) => hasId(row) || hasName(row));
    const changes = changesOf(options.id, steps);
    const events = await (await historianOf(audit)).eventsOf(changes);

    const { commits, notes } = audit;
    const summary = `${plural(events.length, "event")} over ${plural(commits, "commit")}`;
    return { ...gateReport("log", summary, { checked: { commits }, notes }), events };
  });
  return { events: [], ...report };
}

/** An ID is followed through any renaming. So is a name, and in a table through any renumbering too. */
function changesOf(id: string, steps: readonly Step[]): LifeChange[] {
  const livesWith = (all: readonly LifeChange[], matches: (row: Row) => boolean): LifeChange[] => {
    const lives = new Set(all.filter(({ row, was = row }) => matches(row) || matches(was)).map(({ life }) => life));
    return all.filter(({ life }) => lives.has(life));
  };
  const [{ hasId, hasName }, byId] = [queryOf(id), steps.flatMap(livesBy("id"))];
  const ofId = livesWith(byId, hasId);
  const changes = ofId.length > 0 ? ofId : livesWith(steps.flatMap(livesBy("name")), hasName);
  if (changes.length > 0) return changes;
  throw new CannotCheck({
    message: `no commit in this history has a row for ${id}`,
    help: didYouMean(id, new Set(byId.map(({ row }) => row.catalogId)), "for the IDs, run: intrinsic-ledger list"),
  });
}
