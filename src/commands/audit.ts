import { basename } from "node:path";
import { cached } from "../core/cache.js";
import { gateReport, type Report, runCheck } from "../core/report.js";
import { plural } from "../core/text.js";
import type { Range } from "../engine/git/model.js";
import { type Audit, runAudit } from "../engine/history/audit.js";
import { type Context, findingsIn, guardsMeanings } from "../engine/history/context.js";
import { withDates } from "../engine/history/releases.js";
import type { Unguarded } from "../engine/ledger/model.js";
import { tableLedgers } from "../engine/policy/policy.js";
import { meaningRules } from "../engine/policy/rules/catalog/meaning-changed.js";
import { ledgerRules } from "../engine/policy/rules/index.js";
import type { Scope } from "../engine/policy/waivers.js";
import type { DatedCommit, DatedRelease, IdUse, TimelineStep } from "../engine/report/timeline.js";
import type { OpenProject, RevisionOptions, RuleOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";
import { IdUses } from "./past/id-uses.js";
import { describeUnguarded, unguardedIn } from "./unguarded.js";

export interface AuditOptions extends RevisionOptions, RuleOptions, TableOptions {
  /** A revision, or a range such as `v1.0..main`. Default: all of `HEAD`. */
  range?: string;
}

export interface AuditReport extends Report {
  /** Oldest first. */
  timeline: TimelineStep[];
  /** Those that `history.releases` names, in the order of their names. */
  releases: DatedRelease[];
  /** The name of the project's folder. This and the next two are absent if the audit could not be made. */
  project?: string;
  /** The range's end, and then the commits of the findings. */
  commits?: DatedCommit[];
  /** Each name that each ID has had. */
  ids?: IdUse[];
  /** At the range's end. */
  unguarded: Unguarded[];
  /** With `ledger`: the policy that was worked out, as TOML. */
  policy?: string;
}

/** Judges every step of published history: the first-parent line of the range. */
export async function auditHistory(project: OpenProject, options: AuditOptions = {}): Promise<AuditReport> {
  const report = await runCheck("audit", async () => {
    const { project: judged, policy } = await withTableFile(project, options);
    const uses = new IdUses();
    const audit = await runAudit(judged, options, uses.visit);
    const { context, range, releases, problems, timeline, notes, commits, ledgers } = audit;
    const rows = audit.lines.at(-1)?.rows ?? 0;
    const findings = findingsIn(context, problems, { scope: scopeOf(context, range), isPublished: true });
    const summary = `${plural(rows, "row")} in ${plural(timeline.length, "step")} over ${plural(commits, "commit")}`;
    const checked = { commits, entries: rows, ledgers: ledgers.size, steps: timeline.length };
    const { repository } = context;
    const unguarded = await unguardedAtEnd(audit);
    const named = await repository.summaries([
      ...new Set([...range.include, ...findings.flatMap(({ commit }) => commit ?? [])]),
    ]);
    return {
      ...gateReport("audit", summary, { checked, findings, notes: [...notes, ...describeUnguarded(unguarded)] }),
      project: basename(repository.root.replace(/[/\\]?\.git$/, "")),
      commits: named.map(({ id, date, subject }) => ({ commit: id, date, subject })),
      ids: uses.of(audit),
      ...(policy && { policy }),
      timeline,
      releases: await withDates(repository, releases),
      unguarded,
    };
  });
  return { timeline: [], releases: [], unguarded: [], ...report };
}

async function unguardedAtEnd({ context: { repository, policy, cache }, range, lines }: Audit): Promise<Unguarded[]> {
  const tip = range.include[0] as string;
  if (tableLedgers(policy).length === 0) return [];
  const layout = await lines[0]?.layouts.at(tip);
  const key = { subject: "unguarded", inputs: [policy.ledgers, layout?.folder, [...(layout?.files() ?? [])]] };
  return cached(cache, key, () => unguardedIn(repository.snapshot(tip), policy));
}

/** Only an audit of everything can tell that a waiver is needed nowhere. */
function scopeOf(context: Context, { exclude }: Range): Scope | undefined {
  if (exclude.length > 0) return undefined;
  const run = [...ledgerRules, ...context.rules]
    .map(({ id }) => id)
    .filter((id) => id !== "ledger/draft-changed" && id !== "ledger/id-collision");
  return {
    rules: [...run, ...(guardsMeanings(context) ? meaningRules.map(({ id }) => id) : [])],
    readCommit: () => true,
  };
}
