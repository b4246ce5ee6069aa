import { below } from "../core/files.js";
import { packageVersion } from "../core/package.js";
import type { Report } from "../core/report.js";
import { findGitFolder } from "../core/state.js";
import { inertJson, inertText } from "../engine/report/inert.js";
import { renderText } from "../engine/report/text.js";
import type { Result } from "./command.js";
import { clearProgress } from "./progress.js";

export const FORMATS: readonly string[] = ["text", "json", "sarif", "github", "junit"];

export interface PrintOptions {
  format: string;
  verbose?: boolean;
  repoRoot?: string;
}

export async function print({ report, text, preface }: Result, options: PrintOptions): Promise<void> {
  clearProgress();
  if (options.format !== "text" && FORMATS.includes(options.format)) {
    process.stdout.write(await forMachines(report, options));
    return;
  }
  const show = (stream: NodeJS.WriteStream, shown: Report): void => {
    const rendered = renderText(shown, { color: wantsColor(stream), verbose: options.verbose });
    if (rendered) stream.write(rendered);
  };
  if (preface) process.stdout.write(`${inertText(preface).trimEnd()}\n\n`);
  if (text === undefined) {
    const stopped = report.gates.length <= 1 && report.outcome === "unverified";
    show(stopped || options.format !== "text" ? process.stderr : process.stdout, report);
    return;
  }
  // An answer stands alone on stdout, so that it can be piped or saved.
  if (text) process.stdout.write(inertText(text.endsWith("\n") ? text : `${text}\n`));
  const gates = report.gates.filter(({ outcome }) => outcome !== "pass");
  if (gates.length + report.findings.length + report.notes.length > 0) show(process.stderr, { ...report, gates });
}

async function forMachines(report: Report, { format, repoRoot }: PrintOptions): Promise<string> {
  if (format === "json") return inertJson(report);
  if (format === "junit") return (await import("../engine/report/junit.js")).renderJunit(report);
  const prefix = await pathFromGitRoot(repoRoot);
  if (format === "github") return (await import("../engine/report/github.js")).renderGithub(report, prefix);
  const { renderSarif } = await import("../engine/report/sarif.js");
  const { allRules } = await import("../engine/policy/rules/index.js");
  return renderSarif(report, { rules: allRules, version: packageVersion(), prefix });
}

/** Code hosts take paths from Git's root, which in a monorepo lies above ours. */
async function pathFromGitRoot(repoRoot: string | undefined): Promise<string> {
  const { findRoot } = await import("../project/root.js");
  try {
    const root = findRoot(repoRoot);
    const folder = below(findGitFolder(root)?.top ?? root, root);
    if (folder) return `${folder}/`;
  } catch {
    // The report already says that there is no such root, and has no paths below it.
  }
  return "";
}

function wantsColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return Boolean(stream.isTTY) && TERM !== "dumb";
}
