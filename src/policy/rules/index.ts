import type { Severity } from "../../core/finding.js";

export const allRules: readonly { id: string; severity: Severity; why: string }[] = [];
