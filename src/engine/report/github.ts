import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { inertLine, inertText } from "./inert.js";
import { fromGitRoot } from "./paths.js";
import { detailsOf, renderText } from "./text.js";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

/**
 * A workflow command for each finding, which GitHub Actions shows on the line that it names, then the notes and gates
 * for the log. `prefix` leads from Git's root to the repository root, and is empty or ends in a slash.
 */
export function renderGithub(report: Report, prefix = ""): string {
  const findings = report.findings.map((finding) => annotation(finding, prefix) + placeOf(finding, prefix));
  return findings.join("") + renderText({ ...report, findings: [] });
}

/**
 * A runner logs an annotation without its file, and shows only ten for a step, of which other commands may take some.
 */
function placeOf({ path, line, rule, severity }: Finding, prefix: string): string {
  return path ? `${inertLine(`  ${severity}[${rule}] ${fromGitRoot(prefix, path)}${line ? `:${line}` : ""}`)}\n` : "";
}

function annotation(finding: Finding, prefix: string): string {
  const { path, line, rule, severity } = finding;
  const properties = Object.entries({ file: path && fromGitRoot(prefix, path), line: path && line, title: rule })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${encoded(inertLine(String(value)), /[%:,]/g)}`);
  return `::${COMMANDS[severity]} ${properties.join(",")}::${encoded(inertText(detailsOf(finding)), /[%\n]/g)}\n`;
}

function encoded(text: string, reserved: RegExp): string {
  return text.replace(reserved, encodeURIComponent);
}
