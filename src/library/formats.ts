import type { Report } from "../core/report.js";
import { allRules } from "../engine/policy/rules/index.js";
import { inertJson } from "../engine/report/inert.js";
import * as sarif from "../engine/report/sarif.js";

export { renderGithub } from "../engine/report/github.js";
export { renderJunit } from "../engine/report/junit.js";
export { renderText } from "../engine/report/text.js";

/** What `--format json` prints. */
export function renderJson(report: Report): string {
  return inertJson(report);
}

/** SARIF 2.1.0. It describes the built-in rules, and any `rules` of the caller's own. */
export function renderSarif(report: Report, { rules = [], ...options }: Partial<sarif.SarifOptions> = {}): string {
  return sarif.renderSarif(report, { ...options, rules: [...allRules, ...rules] });
}
