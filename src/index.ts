export type { Catalog, Entry, Family } from "./catalog/model.js";
export type { Finding, Severity } from "./core/finding.js";
export type { Outcome, Report } from "./core/report.js";
export type { Ledger, Row } from "./ledger/model.js";
