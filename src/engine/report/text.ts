import pc from "picocolors";
import type { Finding } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { type Report, UNVERIFIED } from "../../core/report.js";
import { plural } from "../../core/text.js";
import { shortId } from "../git/model.js";
import { inertLine, inertText } from "./inert.js";
import { describeReleases } from "./timeline.js";

type Colors = ReturnType<typeof pc.createColors>;

export interface TextOptions {
  color?: boolean;
  /** Show every finding in full, however many are of one kind. */
  verbose?: boolean;
}

/** Of more findings of one kind than this, the first is shown in full and the rest in a line each. */
const IN_FULL = 3;
const IN_BRIEF = 10;
const EXCERPT_LINES = 20;
const EXCERPT_WIDTH = 400;

/** Findings, then notes, then a line for each gate. */
export function renderText(report: Report, { color = false, verbose = false }: TextOptions = {}): string {
  const colors = pc.createColors(color);
  const blocks = groupsOf(report.findings).flatMap((group) =>
    verbose || group.length <= IN_FULL
      ? group.map((finding) => inFull(finding, colors, verbose))
      : inBrief(group, colors),
  );
  const marks = { pass: colors.green("ok"), fail: colors.red("failed"), unverified: colors.yellow("unverified") };
  const closing = [
    ...report.notes.map((note) => `${colors.cyan("note:")} ${indented(note)}`),
    ...report.gates.map(({ name, outcome, summary }) => `${marks[outcome]} ${name}: ${inertLine(summary)}`),
    ...(report.gates.length > 0 ? tally(report.findings) : []),
  ];
  const text = [...blocks, closing.join("\n")].filter(Boolean).join("\n\n");
  return text && `${text}\n`;
}

/** `catalog/abi-v1.toml:218, in commit 1a2b3c4`. */
export function describePlace({ path, line, commit }: Finding): string {
  const file = path && (line ? `${path}:${line}` : path);
  return [file, commit && `in commit ${shortId(commit)}`].filter(Boolean).join(", ");
}

/** The message, excerpt and help as plain text, for formats that show the rule and the place by other means. */
export function detailsOf({ message, excerpt = [], commit, help }: Finding): string {
  return [message, ...excerpt, ...(commit ? [`commit: ${commit}`] : []), `help: ${help}`].join("\n");
}

function groupsOf(findings: readonly Finding[]): Finding[][] {
  // Each reason why something was not checked has its own remedy.
  const kindOf = ({ severity, rule, help }: Finding): string => [severity, rule, rule === UNVERIFIED && help].join();
  // What an audit finds still standing comes first.
  const parts = [false, true].map((isOver) => findings.filter(({ standing }) => (standing?.length === 0) === isOver));
  return parts.flatMap((part) => [...groupBy(part, kindOf).values()]);
}

function inFull(finding: Finding, colors: Colors, verbose: boolean): string {
  const paint = { error: colors.red, warning: colors.yellow, note: colors.cyan }[finding.severity];
  const title = colors.bold(paint(`${finding.severity}[${inertLine(finding.rule)}]`));
  const lines = finding.excerpt?.flatMap((text) => text.split(/\r?\n/)) ?? [];
  // Waiving is the usual way to correct a meaning. Any other fault is better mended.
  const isWaivable = ["catalog/meaning-changed", "update/skipped"].includes(finding.rule);
  const isInHelp = finding.help.includes(finding.waiver?.trimEnd() ?? "");
  const waiver = (verbose || isWaivable) && !isInHelp && finding.waiver;
  const shown = verbose ? lines : lines.slice(0, EXCERPT_LINES).map(shortened);
  if (shown.length < lines.length) shown.push(`… and ${plural(lines.length - shown.length, "more line")}`);
  return [
    `${title} ${inertLine(describePlace(finding))}`.trimEnd(),
    indented(finding.message),
    ...shown.map((line) => (line[0] === "-" ? colors.red : line[0] === "+" ? colors.green : String)(inertText(line))),
    ...(finding.releases?.length
      ? [`${colors.bold("shipped:")} the old value is in ${inertLine(describeReleases(finding.releases))}`]
      : []),
    `${colors.bold("help:")} ${indented(finding.help)}`,
    ...(waiver
      ? [
          `${colors.bold("waiver:")} for the policy`,
          ...waiver
            .trimEnd()
            .split("\n")
            .map((line) => `  ${inertText(line)}`),
        ]
      : []),
  ].join("\n  ");
}

function inBrief([first, ...rest]: Finding[], colors: Colors): string {
  const lines = rest.slice(0, IN_BRIEF).map((finding) => {
    const line = [describePlace(finding), finding.message.split("\n")[0]].filter(Boolean).join(": ");
    return `  ${inertLine(shortened(line))}`;
  });
  const left = rest.length - lines.length;
  return [
    inFull(first as Finding, colors, false),
    colors.bold(`and ${plural(rest.length, "more finding")} of this kind:`),
    ...lines,
    ...(left > 0 ? [colors.dim(`  … and ${plural(left, "other")}; --verbose shows them all`)] : []),
  ].join("\n  ");
}

function tally(findings: readonly Finding[]): string[] {
  const counts = ["error", "warning"].flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [plural(count, severity)] : [];
  });
  const over = findings.filter(({ standing }) => standing?.length === 0).length;
  return counts.length > 0 && findings.length > 1
    ? [counts.join(", ") + (over > 0 ? `; ${over} put right since` : "")]
    : [];
}

function indented(text: string): string {
  return inertText(text).replaceAll("\n", "\n  ");
}

function shortened(line: string): string {
  return line.length > EXCERPT_WIDTH ? `${line.slice(0, EXCERPT_WIDTH)}…` : line;
}
