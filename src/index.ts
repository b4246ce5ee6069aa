import type { OwnRule } from "./policy/own-rule.js";

export type { Change } from "./catalog/changes.js";
export type { Catalog, Entry, Family } from "./catalog/model.js";
export { LedgerError } from "./core/errors.js";
export type { Fault, Finding, Severity } from "./core/finding.js";
export type { Gate, Outcome, Report } from "./core/report.js";
export type { Emitter, OutputFile } from "./emit/own-emitter.js";
export type { FileSystem } from "./git/model.js";
export type { Move } from "./ledger/merge.js";
export type { Ledger, Row, Signature } from "./ledger/model.js";
export type { OwnRule } from "./policy/own-rule.js";
export type { RuleInfo } from "./policy/rule.js";
export type { LedgerStep } from "./policy/rules/ledger/step.js";
export type { Effect, Operand, Scalar, Space, ValueType } from "./ptx/operation.js";
export type { Support } from "./ptx/targets.js";
export { type AuditOptions, type AuditReport, auditHistory, type TimelineStep } from "./workflows/audit.js";
export { type CheckOptions, check } from "./workflows/check.js";
export { type CheckAbiHistoryOptions, checkAbiHistory } from "./workflows/check-abi-history.js";
export { type CheckIntrinsicsOptions, checkIntrinsics } from "./workflows/check-intrinsics.js";
export { type CheckStagedOptions, checkStaged } from "./workflows/check-staged.js";
export { type DiffOptions, type DiffReport, diff } from "./workflows/diff.js";
export { type ExplainOptions, type ExplainReport, explain } from "./workflows/explain.js";
export { type GenerateOptions, type GenerateReport, generate } from "./workflows/generate.js";
export { type LintStagedConfig, type LintStagedOptions, lintStaged } from "./workflows/hooks/lint-staged.js";
export { type LogOptions, type LogReport, logId, type RowEvent } from "./workflows/log.js";
export { buildManual, type ManualOptions, type ManualReport } from "./workflows/manual.js";
export { type ProbeOptions, type ProbeReport, probe } from "./workflows/probe.js";
export type { ProjectOptions as CommonOptions } from "./workflows/project/open.js";
export { type ReadLedgerOptions, type ReadOptions, readCatalog, readLedger } from "./workflows/read.js";
export { type ReconcileOptions, type ReconcileReport, reconcile } from "./workflows/reconcile.js";
export { type ShowOptions, type ShowReport, show } from "./workflows/show.js";

/** Types a rule of the caller's own, for the `rules` option or a policy's `rule_modules`. */
export function defineRule(rule: OwnRule): OwnRule {
  return rule;
}
