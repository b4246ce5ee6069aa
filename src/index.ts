import type { OwnRule } from "./intrinsics/catalog/model.js";

export type { AcceptOptions } from "./commands/accept.js";
export type { AssignOptions, AssignReport } from "./commands/assign.js";
export type { AuditOptions, AuditReport } from "./commands/audit.js";
export type { CheckOptions } from "./commands/check.js";
export type { CheckAbiHistoryOptions } from "./commands/check-abi-history.js";
export type { CheckIntrinsicsOptions } from "./commands/check-intrinsics.js";
export type { CheckStagedOptions } from "./commands/check-staged.js";
export type { DeprecateOptions } from "./commands/deprecate.js";
export type { Change, DiffOptions, DiffReport } from "./commands/diff.js";
export type { ExplainOptions, ExplainReport } from "./commands/explain.js";
export type { GenerateOptions } from "./commands/generate.js";
export type { LintStagedConfig, LintStagedOptions } from "./commands/lint-staged.js";
export type { ListOptions, ListReport } from "./commands/list.js";
export type { ListedRow } from "./commands/list-rows.js";
export type { LogOptions, LogReport, RowEvent } from "./commands/log.js";
export type { ManualOptions, ManualReport } from "./commands/manual.js";
export type { NextAbiOptions } from "./commands/next-abi.js";
export type { ProbeOptions, ProbeReport } from "./commands/probe.js";
export type { ReadLedgerOptions, ReadOptions } from "./commands/read.js";
export type { ReconcileOptions } from "./commands/reconcile.js";
export type { RetireOptions } from "./commands/retire.js";
export type { ScannedFile, ScanOptions, ScanReport } from "./commands/scan.js";
export type { ShowOptions, ShowReport } from "./commands/show.js";
export type { UpdateOptions, UpdateReport } from "./commands/update.js";
export type { Version, VersionsOptions } from "./commands/versions.js";
export { LedgerError } from "./core/errors.js";
export type { Fault, Finding, RuleInfo, Severity } from "./core/finding.js";
export type { Gate, Outcome, Report } from "./core/report.js";
export type { Snapshot } from "./core/snapshot.js";
export type { FileSystem } from "./engine/git/model.js";
export type { Ledger, Row, Signature, Unguarded } from "./engine/ledger/model.js";
export type { Move } from "./engine/merge/model.js";
export type { GenerateReport } from "./engine/outputs/write.js";
export type { LedgerStep } from "./engine/policy/rules/ledger/step.js";
export type { PolicyFile } from "./engine/policy/schema.js";
export type { ReconcileReport } from "./engine/reconcile/mend.js";
export type { DatedCommit, DatedRelease, IdUse, TimelineStep } from "./engine/report/timeline.js";
export { type EmitterTools, type EntryCall, llvmCallOf, targetGateOf } from "./intrinsics/bindings/for-emitters.js";
export type { Catalog, Entry, Family, OwnRule } from "./intrinsics/catalog/model.js";
export {
  type AssemblyOperand,
  type AssemblySyntax,
  type EntryAssembly,
  inlineAssemblyOf,
} from "./intrinsics/ptx/constraints.js";
export type { Effect, Operand, Scalar, Space, ValueType } from "./intrinsics/ptx/operation.js";
export type { Support } from "./intrinsics/ptx/targets.js";
export type { ListedEntry } from "./intrinsics/sources/look-up.js";
export type { Emitter, OutputFile } from "./intrinsics/sources/shards/own-emitter.js";
export * from "./library/commands.js";
export * from "./library/formats.js";
export { renderHtml } from "./library/page.js";
export { type OpenedProject, openProject } from "./library/project.js";
export type { ProjectOptions as CommonOptions } from "./project/open.js";

/** Types a rule of the caller's own, for the `rules` option or a policy's `rule_modules`. */
export function defineRule(rule: OwnRule): OwnRule {
  return rule;
}
