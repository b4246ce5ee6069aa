import * as z from "zod";
import type { Report } from "../core/report.js";
import { allRules } from "../engine/policy/rules/index.js";
import * as github from "../engine/report/github.js";
import { inertJson } from "../engine/report/inert.js";
import * as junit from "../engine/report/junit.js";
import * as sarif from "../engine/report/sarif.js";
import * as plain from "../engine/report/text.js";
import { checkArgument, flag, optionsOrWarn, reportSchema, ruleInfo, text } from "./options.js";

function checked(report: Report): Report {
  checkArgument("report", report, reportSchema);
  return report;
}

/** What `--format text` prints. */
export function renderText(report: Report, options?: plain.TextOptions): string {
  return plain.renderText(checked(report), optionsOrWarn<plain.TextOptions>(options, { color: flag, verbose: flag }));
}

/** What `--format json` prints. */
export function renderJson(report: Report): string {
  return inertJson(checked(report));
}

/** What `--format github` prints. `prefix` leads from Git's root to the project, with a final slash. */
export function renderGithub(report: Report, prefix?: string): string {
  checkArgument("prefix", prefix, text);
  return github.renderGithub(checked(report), prefix);
}

/** What `--format junit` prints. */
export function renderJunit(report: Report): string {
  return junit.renderJunit(checked(report));
}

/** SARIF 2.1.0. It describes the built-in rules, and any `rules` of the caller's own. */
export function renderSarif(report: Report, options?: Partial<sarif.SarifOptions>): string {
  const shape = { rules: z.array(ruleInfo).optional(), version: text, prefix: text };
  const { rules = [], ...rest } = optionsOrWarn<Partial<sarif.SarifOptions>>(options, shape);
  return sarif.renderSarif(checked(report), { ...rest, rules: [...allRules, ...rules] });
}
