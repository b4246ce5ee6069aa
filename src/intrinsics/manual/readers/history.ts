import { cached } from "../../../core/cache.js";
import { runAudit } from "../../../engine/history/audit.js";
import type { Project } from "../../../engine/outputs/project.js";
import type { Policy } from "../../../engine/policy/policy.js";
import type { TimelineStep } from "../../../engine/report/timeline.js";
import { cases } from "../cases.js";
import { type Block, paragraph, type Section, table, type Variant } from "../model.js";

/** One thing that happened to a ledger row. */
export interface LedgerEvent {
  event: string;
  date: string;
  commit: string;
  subject: string;
}

/** What Git remembers of a ledger's rows. */
export interface History {
  /** A string says why there is no history. */
  historyOf(abiId: string): readonly LedgerEvent[] | string;
}

const EVENTS = [
  ["added", "Added"],
  ["changed", "Changed"],
  ["retired", "Retired"],
  ["revived", "Revived"],
  ["removed", "Removed"],
] as const;

export async function readHistory(project: Project, policy: Policy): Promise<History> {
  const steps = await timelineOf(project, policy).catch(() => undefined);
  if (!steps) {
    const repository = await project.repository().catch(() => undefined);
    const shallow = Boolean((await repository?.shallowCuts())?.size);
    const why = shallow ? "Unknown: this is a shallow clone." : "Unknown: no Git history could be read.";
    return { historyOf: () => why };
  }
  const events = new Map<string, LedgerEvent[]>();
  for (const step of steps.filter(({ path }) => path === policy.ledger)) {
    const when = { date: step.date.slice(0, 10), commit: step.commit.slice(0, 10), subject: step.subject };
    for (const [field, event] of EVENTS) {
      for (const abiId of step[field]) events.set(abiId, [...(events.get(abiId) ?? []), { event, ...when }]);
    }
  }
  return {
    historyOf: (abiId) => events.get(abiId) ?? "No commit in the audited history has added or changed its row.",
  };
}

async function timelineOf(project: Project, policy: Policy): Promise<TimelineStep[]> {
  const repository = await project.repository();
  const commits = ["HEAD", policy.history.start].map((name) => name && repository.resolve(name));
  const inputs = [policy, await Promise.all(commits), [...(await repository.shallowCuts())]];
  const audit = async () => (await runAudit(project, { rowsOnly: true })).timeline;
  return cached(await project.cache(), { subject: "timeline", inputs }, audit);
}

export function historySection(members: readonly { variant: Variant }[], history: History): Section {
  const describe = (events: readonly LedgerEvent[] | string): Block[] => {
    if (typeof events === "string") return [paragraph(events)];
    const rows = events.map(({ event, date, commit, subject }) => [[event], [date], [{ code: commit }, ` ${subject}`]]);
    return [table(["Event", "Date", "Commit"], rows)];
  };
  return {
    title: "Ledger history",
    blocks: cases(members, ({ variant }) => history.historyOf(variant.anchor), describe),
  };
}
