import type { OwnRule } from "./intrinsics/catalog/own-rule.js";

export { type AuditOptions, type AuditReport, auditHistory, type TimelineStep } from "./commands/audit.js";
export { type CheckOptions, check } from "./commands/check.js";
export { type CheckAbiHistoryOptions, checkAbiHistory } from "./commands/check-abi-history.js";
export { type CheckIntrinsicsOptions, checkIntrinsics } from "./commands/check-intrinsics.js";
export { type CheckStagedOptions, checkStaged } from "./commands/check-staged.js";
export { type DiffOptions, type DiffReport, diff } from "./commands/diff.js";
export { type ExplainOptions, type ExplainReport, explain } from "./commands/explain.js";
export { type GenerateOptions, type GenerateReport, generate } from "./commands/generate.js";
export { type LintStagedConfig, type LintStagedOptions, lintStaged } from "./commands/lint-staged.js";
export { type LogOptions, type LogReport, logId, type RowEvent } from "./commands/log.js";
export { buildManual, type ManualOptions, type ManualReport } from "./commands/manual.js";
export { type ProbeOptions, type ProbeReport, probe } from "./commands/probe.js";
export { type ReadLedgerOptions, type ReadOptions, readCatalog, readLedger } from "./commands/read.js";
export { type ReconcileOptions, type ReconcileReport, reconcile } from "./commands/reconcile.js";
export { type ShowOptions, type ShowReport, show } from "./commands/show.js";
export { LedgerError } from "./core/errors.js";
export type { Fault, Finding, Severity } from "./core/finding.js";
export type { Gate, Outcome, Report } from "./core/report.js";
export type { FileSystem } from "./engine/git/model.js";
export type { Change } from "./engine/history/changes.js";
export type { Move } from "./engine/ledger/merge.js";
export type { Ledger, Row, Signature } from "./engine/ledger/model.js";
export type { RuleInfo } from "./engine/policy/rule.js";
export type { LedgerStep } from "./engine/policy/rules/ledger/step.js";
export type { Catalog, Entry, Family } from "./intrinsics/catalog/model.js";
export type { OwnRule } from "./intrinsics/catalog/own-rule.js";
export type { Effect, Operand, Scalar, Space, ValueType } from "./intrinsics/ptx/operation.js";
export type { Support } from "./intrinsics/ptx/targets.js";
export type { Emitter, OutputFile } from "./intrinsics/sources/shards/own-emitter.js";
export type { ProjectOptions as CommonOptions } from "./project/open.js";

/** Types a rule of the caller's own, for the `rules` option or a policy's `rule_modules`. */
export function defineRule(rule: OwnRule): OwnRule {
  return rule;
}
