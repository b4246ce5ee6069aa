import { errorCode, LedgerError } from "./errors.js";
import { type Fault, type Finding, toFinding } from "./finding.js";

export type Outcome = "pass" | "fail" | "unverified";

/** The rule of a finding that says why something could not be checked. No policy can lower or waive it. */
export const UNVERIFIED = "check/unverified";

/** The rule of a warning that a public function was given an option which it does not have. */
export const UNKNOWN_OPTION = "check/unknown-option";

/** One part of a job, and one line of its text output. */
export interface Gate {
  name: string;
  outcome: Outcome;
  /** What was checked or done, such as "857 rows over 12 commits". */
  summary: string;
}

export interface Report {
  schema: 1;
  outcome: Outcome;
  /** Counts of what was read, such as `commits` and `entries`. */
  checked: Record<string, number>;
  findings: Finding[];
  gates: Gate[];
  /** Facts that the reader needs and that are no fault: which base was taken, which tool did not run. */
  notes: string[];
}

function outcomeOf(findings: readonly Finding[]): Outcome {
  const errors = findings.filter((finding) => finding.severity === "error");
  if (errors.some((finding) => finding.rule !== UNVERIFIED)) return "fail";
  return errors.length > 0 ? "unverified" : "pass";
}

export function unverified(fault: Fault): Finding {
  return toFinding({ rule: UNVERIFIED, ...fault }, "error");
}

export function gateReport(
  name: string,
  summary: string,
  { checked = {}, findings = [], notes = [] }: Partial<Pick<Report, "checked" | "findings" | "notes">> = {},
): Report {
  const outcome = outcomeOf(findings);
  return { schema: 1, outcome, checked, findings, gates: [{ name, outcome, summary }], notes };
}

/** One report for several gates. A finding or a note that two of them share stands once. */
export function combineReports(reports: readonly Report[]): Report {
  const all = reports.flatMap((report) => report.findings);
  const identity = ({ key, commit, line, severity }: Finding): string => [key, commit, line, severity].join();
  const findings = [...new Map(all.map((finding) => [identity(finding), finding])).values()];
  const checked: Report["checked"] = {};
  // A gate that read nothing does not hide what another read.
  for (const [name, count] of reports.flatMap((report) => Object.entries(report.checked)))
    checked[name] = count || (checked[name] ?? 0);
  return {
    schema: 1,
    outcome: outcomeOf(findings),
    checked,
    findings,
    gates: reports.flatMap((report) => report.gates),
    notes: [...new Set(reports.flatMap((report) => report.notes))],
  };
}

/** Runs a gate. Whatever stops it becomes an `unverified` report, so a gate that cannot decide never passes. */
export async function runGate<R extends Report>(name: string, run: () => Promise<R>): Promise<R | Report> {
  try {
    return await run();
  } catch (error) {
    return stoppedReport(name, error);
  }
}

/** `runGate` for work that waits for nothing. */
export function runSyncGate<R extends Report>(name: string, run: () => R): R | Report {
  try {
    return run();
  } catch (error) {
    return stoppedReport(name, error);
  }
}

function stoppedReport(name: string, error: unknown): Report {
  return gateReport(name, "did not finish", { findings: [unverified(faultOf(error))] });
}

/** `runGate` for a checking command. */
export async function runCheck<R extends Report>(name: string, run: () => Promise<R>): Promise<R | Report> {
  return withCounts(await runGate(name, run));
}

/** A checking command's report has `commits` and `entries`, even where it read none. */
export function withCounts<R extends Report>(report: R): R {
  return { ...report, checked: { commits: 0, entries: 0, ...report.checked } };
}

export function faultOf(error: unknown): Fault {
  if (error instanceof LedgerError) return error.fault;
  const message = error instanceof Error ? error.message : String(error);
  if (errorCode(error) === "ENOSPC")
    return { message: `the disk is full (${message})`, help: "free some space, then run the command again" };
  if (errorCode(error)?.match(/^E[A-Z]+$/)) {
    return { message, help: "check the path, its permissions and the free disk space, then run the command again" };
  }
  if (process.env.INTRINSIC_LEDGER_DEBUG) throw error;
  return {
    message: `internal error: ${message}`,
    help: "this is a bug in intrinsic-ledger; set INTRINSIC_LEDGER_DEBUG=1 for a stack trace, and report it",
  };
}
