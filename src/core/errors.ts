import type { Fault } from "./finding.js";

/** A failure that is the user's to mend. It is reported as a finding, never as a stack trace. */
export class LedgerError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
    this.name = new.target.name;
  }
}

/** A file was read, and its content is wrong. Its reader decides which rule that breaks. */
export class InvalidInput extends LedgerError {}

/** The work could not be done: bad usage, missing history or a missing tool. */
export class CannotCheck extends LedgerError {}

/** The `code` of a failed system call, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** For `catch`, where the work can do without what could not be had. */
export function unlessCannotCheck(error: unknown): undefined {
  if (error instanceof CannotCheck) return undefined;
  throw error;
}

/** For `catch`, where a file that is wrong counts as absent. */
export function unlessInvalid(error: unknown): undefined {
  if (error instanceof InvalidInput) return undefined;
  throw error;
}
