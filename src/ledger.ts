// `intrinsic-ledger/ledger`: ledgers as plain values, with no Git and no file system.
export { LedgerError } from "./core/errors.js";
export type { Fault, Finding, RuleInfo, Severity } from "./core/finding.js";
export type { Gate, Outcome, Report } from "./core/report.js";
export type { RowChanges, RowPair } from "./engine/ledger/diff.js";
export type { Ledger, Row, Signature } from "./engine/ledger/model.js";
export type { Move } from "./engine/merge/model.js";
export type { LedgerStep } from "./engine/policy/rules/ledger/step.js";
export * from "./library/formats.js";
export * from "./library/ledgers.js";
