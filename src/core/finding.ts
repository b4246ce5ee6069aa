import { digest } from "./hash.js";

export type Severity = "error" | "warning" | "note";

/** What is wrong, where, and what to do about it. */
export interface Fault {
  message: string;
  help: string;
  /** Relative to the repository root, with forward slashes. */
  path?: string;
  line?: number;
  /** For another project's table: its name. `abi_id` is then the published ID in decimal, and `catalog_id` the row's name. */
  table?: string;
  abi_id?: string;
  catalog_id?: string;
  /** The full ID of the commit that made the fault. */
  commit?: string;
  /** Lines shown under the message, such as a diff or a tool's own words. */
  excerpt?: string[];
  /** The values that tell it from the rule's other faults, such as an ID and what became of it. They make its key. */
  facts?: readonly (string | number)[];
  /** Where something changed: what it was, and what it is. The finding's waiver names them. */
  values?: { before: string; after: string };
}

/** A fault under a rule, before the policy has given it a severity or waived it. */
export interface Problem extends Fault {
  rule: string;
  /** In an audit: the names that are still wrong today. None, if all was put right since. */
  standing?: string[];
  /** In an audit: the releases that shipped the old value. */
  releases?: string[];
}

export interface Finding extends Omit<Problem, "facts" | "values"> {
  severity: Severity;
  /** TOML to paste into the policy. It excuses this one change, and no other. */
  waiver?: string;
  /** Equal for two findings of one fault, whichever gate, commit or line each was found at. */
  key: string;
}

/**
 * What tells a fault from the others in its file. The line is no part of it, since rows above may come and go. A fault
 * that states no facts, as a caller's own rule may not, has only its words to be known by.
 */
export function faultKey(problem: Problem): string {
  const { rule, facts, abi_id, catalog_id, message, excerpt } = problem;
  return JSON.stringify([rule, facts ?? [abi_id, catalog_id, message, excerpt]]);
}

export function toFinding(problem: Problem, severity: Severity): Finding {
  const { rule, facts: _facts, values: _values, ...fault } = problem;
  return { rule, ...fault, severity, key: findingKey(problem) };
}

export function findingKey(problem: Problem): string {
  return digest(`${problem.path}\n${faultKey(problem)}`);
}

/** The faults, each under one rule. */
export function underRule(rule: string, faults: readonly Fault[]): Problem[] {
  return faults.map((fault) => ({ rule, ...fault }));
}

/** What `explain`, the SARIF rule list and the rules page say of a rule. */
export interface RuleInfo {
  /** `group/name`, such as `ledger/entry-removed`. */
  id: string;
  /** The default; a policy can set another. */
  severity: Severity;
  /** When it fires, in one sentence. */
  summary: string;
  why: string;
  /** How to mend a finding. */
  fix: string;
}
