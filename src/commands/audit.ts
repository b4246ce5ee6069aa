import { gateReport, type Report, runCheck } from "../core/report.js";
import { plural } from "../core/text.js";
import type { Range } from "../engine/git/model.js";
import { resolveRange } from "../engine/git/range.js";
import { type Audit, auditRange, type TimelineStep } from "../engine/history/audit-range.js";
import { type Context, type HistoryOptions, openHistory, trustedContext } from "../engine/history/context.js";
import { policyOf } from "../engine/history/judging-policy.js";
import { noLedger, requireOwnFile } from "../engine/history/ledger-reader.js";
import type { Visitor } from "../engine/history/line.js";
import { meaningPaths } from "../engine/history/meanings.js";
import { judge } from "../engine/policy/judge.js";
import type { Scope } from "../engine/policy/waivers.js";

export type { TimelineStep } from "../engine/history/audit-range.js";

export interface AuditOptions extends HistoryOptions {
  /** A revision, or a range such as `v1.0..main`. Default: all of `HEAD`. */
  range?: string;
}

export interface AuditReport extends Report {
  /** Oldest first. */
  timeline: TimelineStep[];
}

/** Judges every step of published history: the first-parent line of the range. */
export async function auditHistory(options: AuditOptions = {}): Promise<AuditReport> {
  const report = await runCheck("audit", async () => {
    const { context, range, audit } = await runAudit(options);
    const { problems, timeline, notes, commits, rows, ledgers } = audit;
    const findings = judge(problems, context.policy, { rules: context.rules, scope: scopeOf(context, range) });
    const summary = `${plural(rows, "row")} in ${plural(timeline.length, "step")} over ${plural(commits, "commit")}`;
    const checked = { commits, entries: rows, ledgers: ledgers.length, steps: timeline.length };
    return { ...gateReport("audit", summary, { checked, findings, notes }), timeline };
  });
  return { timeline: [], ...report };
}

/** An audit is asked for by the repository's owner, so it takes the policy that they have now. */
export async function runAudit(
  options: AuditOptions,
  visit?: Visitor,
): Promise<{ context: Context; range: Range; audit: Audit }> {
  const repository = await openHistory(options);
  const range = await resolveRange(repository, options.range ?? "HEAD");
  const tip = range.include[0] as string;
  const policy = await policyOf(repository, [repository.workTree, tip], tip, options);
  const context = await trustedContext(repository, policy, options);
  const audit = await auditRange(context, range, visit);
  if (audit.ledgers.length === 0) {
    const paths = policy.ledgers.map(({ path }) => path);
    for (const path of paths) await requireOwnFile(repository, tip, path);
    const onDisk = await Promise.all(paths.map((path) => repository.workTree?.read(path)));
    if (!onDisk.some(Boolean)) throw noLedger(paths, "this history");
    audit.notes.push("no audited commit has a ledger");
  }
  return { context, range, audit };
}

/** Only an audit of everything can tell that a waiver is needed nowhere. */
function scopeOf({ policy, rules }: Context, { exclude }: Range): Scope | undefined {
  if (exclude.length > 0) return undefined;
  const run = rules.map(({ id }) => id).filter((id) => id !== "ledger/draft-changed" && id !== "ledger/id-collision");
  return {
    rules: [...run, ...(meaningPaths(policy).length > 0 ? ["catalog/meaning-changed"] : [])],
    readCommit: () => true,
  };
}
