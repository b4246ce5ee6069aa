import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { inertLine, inertText } from "./inert.js";
import { detailsOf, renderText } from "./text.js";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

/** A runner keeps this many annotations of a step, and logs none with its file. Past it, the log lists every place. */
const SHOWN = 10;

/**
 * A workflow command for each finding, which GitHub Actions shows on the line that it names, then the notes and gates
 * for the log. `prefix` leads from Git's root to the repository root, and is empty or ends in a slash.
 */
export function renderGithub(report: Report, prefix = ""): string {
  const annotations = report.findings.map((finding) => annotation(finding, prefix));
  const places = annotations.length > SHOWN ? report.findings.flatMap((finding) => placeOf(finding, prefix)) : [];
  return [...annotations, ...places].join("") + renderText({ ...report, findings: [] });
}

function placeOf({ path, line, rule, severity }: Finding, prefix: string): string[] {
  return path ? [`${inertLine(`${severity}[${rule}] ${prefix}${path}${line ? `:${line}` : ""}`)}\n`] : [];
}

function annotation(finding: Finding, prefix: string): string {
  const { path, line, rule, severity } = finding;
  const properties = Object.entries({ file: path && prefix + path, line: path && line, title: rule })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${encoded(inertLine(String(value)), /[%:,]/g)}`);
  return `::${COMMANDS[severity]} ${properties.join(",")}::${encoded(inertText(detailsOf(finding)), /[%\n]/g)}\n`;
}

function encoded(text: string, reserved: RegExp): string {
  return text.replace(reserved, encodeURIComponent);
}
