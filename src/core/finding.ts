export type Severity = "error" | "warning" | "note";

/** What is wrong, where, and what to do about it. */
export interface Fault {
  message: string;
  help: string;
  /** Relative to the repository root, with forward slashes. */
  path?: string;
  line?: number;
  abi_id?: string;
  catalog_id?: string;
  /** The full ID of the commit that made the fault. */
  commit?: string;
  /** Lines shown under the message, such as a diff or a tool's own words. */
  excerpt?: string[];
}

/** A fault under a rule, before the policy has given it a severity or waived it. */
export interface Problem extends Fault {
  rule: string;
}

export interface Finding extends Problem {
  severity: Severity;
}
