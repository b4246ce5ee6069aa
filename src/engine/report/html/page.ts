import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Finding } from "../../../core/finding.js";
import { packagePath } from "../../../core/package.js";
import { plural } from "../../../core/text.js";
import type { TimelineReport } from "../timeline.js";
import { chart } from "./chart.js";
import { releaseList, stepList } from "./details.js";
import { faultList } from "./faults.js";
import { html, Markup } from "./markup.js";
import { Names } from "./names.js";
import { stands, type TableStory, tableStories } from "./tables.js";
import { TimeAxis } from "./time-axis.js";
import { useList } from "./uses.js";

const VERDICTS = { pass: "Passed", fail: "Failed", unverified: "Could not check" };
/** The tables after these are folded. */
const MOST_OPEN = 2;

const LEGEND = html`<ul class="legend"><li class="active">in use</li><li class="retired">retired</li>
<li class="removed">removed</li><li class="changed">row changed</li><li class="release">release</li>
<li class="error">error</li><li class="warning">warning</li><li class="error past">no longer stands</li></ul>`;

const LOOK_UP = html`<search hidden><label>Look up an ID or a name <input type="search" autocomplete="off" autocapitalize="off" spellcheck="false"></label>
<div id="found" aria-live="polite"></div></search>
<noscript><p class="aside">To look up an ID or a name, open its table below, and then its list of IDs.</p></noscript>`;

/** A browser hashes a script after it has made all line ends alike. */
function asset(name: string): Markup {
  return new Markup(readFileSync(packagePath(`assets/audit/${name}`), "utf8").replaceAll("\r\n", "\n"));
}

/** An audit as one page, which loads nothing. Only its search box needs a script. */
export function renderHtml(report: TimelineReport): string {
  const { outcome, notes, project = "ID audit", releases = [], ids = [], commits: [tip] = [] } = report;
  const { tables, faults } = tableStories(report);
  const [names, script] = [Names.of(report, tables), asset("look-up.js")];
  const [standing, past] = [faults.filter(stands), faults.filter((fault) => !stands(fault))];
  const files = [...new Set(tables.map(({ path }) => path))];
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${createHash("sha256").update(script.source).digest("base64")}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ID audit${report.project && `: ${project}`}</title>
<style>${asset("page.css")}</style>
</head>
<body>
<header><h1>${project} <span class="verdict ${outcome}">${VERDICTS[outcome]}</span></h1>
${tip && html`<p>The IDs in ${files.length === 1 ? html`<code>${files}</code>` : plural(files.length, "file")}, at ${names.commitLine(tip.commit)}</p>`}
${tables.length > 0 && totals(report, tables, standing, past)}
${ids.length > 0 && LOOK_UP}</header>
<main>
<section id="standing"><h2>What still stands</h2>${standing.length > 0 ? faultList(standing, names) : html`<p>Nothing.</p>`}</section>
${past.length > 0 && html`<section id="past"><h2>What no longer stands</h2><details><summary>${plural(past.length, "finding")}, put back or gone since</summary>${faultList(past, names)}</details></section>`}
${tables.length > 0 && tableList(report, tables, names)}
<section><h2>What was read</h2>${releases.length > 0 ? releaseList(releases) : html`<p>The policy lists no release that exists.</p>`}
${notes.map((note) => html`<p class="aside">${note}</p>`)}<p class="aside">Dates are when a commit was committed, in UTC.</p></section>
</main>
<script>${script}</script>
</body>
</html>
`.source;
}

function totals(
  { checked, releases = [] }: TimelineReport,
  tables: readonly TableStory[],
  standing: readonly Finding[],
  past: readonly Finding[],
): Markup {
  const count = (severity: Finding["severity"]): number => standing.filter((one) => one.severity === severity).length;
  const total = (text: string, tone?: string | false): Markup => {
    const [number, ...words] = text.split(" ");
    return html`<li class="${tone}"><strong>${number}</strong> ${words.join(" ")}</li>`;
  };
  const [errors, warnings] = [count("error"), count("warning")];
  return html`<ul class="totals">${[
    total(plural(errors, "error stands", "errors stand"), errors > 0 ? "error" : "pass"),
    warnings > 0 && total(plural(warnings, "warning stands", "warnings stand"), "warning"),
    past.length > 0 && total(plural(past.length, "no longer stands", "no longer stand")),
    total(plural(checked.entries ?? 0, "row")),
    total(plural(tables.filter((table) => rowCount(table) > 0).length, "table")),
    total(plural(checked.commits ?? 0, "commit")),
    total(plural(releases.length, "release")),
  ]}</ul>`;
}

function tableList(report: TimelineReport, tables: readonly TableStory[], names: Names): Markup {
  const [axis, { releases = [] }] = [new TimeAxis(report), report];
  const quiet = tables.filter(({ faults }) => faults.length === 0);
  const story = (table: TableStory, isOpen: boolean): Markup => {
    const { anchor, name, path, steps, faults } = table;
    const [first] = steps;
    const open = faults.filter(stands).length;
    const isPartial = first && first.rows > first.added.length;
    return html`<details class="table" id="${anchor}"${isOpen && " open"}><summary><strong>${name}</strong>
<span class="aside">${plural(rowCount(table), "row")}${faults.length > 0 && `, ${plural(faults.length, "finding")}`}</span>
${open > 0 && html`<span class="severity error">${plural(open, "stands", "stand")}</span>`}</summary>
<p class="aside">${name !== path && html`In <code>${path}</code>.`} ${isPartial && "Rows that are older than the audit are drawn only if it saw them change."}</p>
${first && (isOpen || steps.length + faults.length > 1) && html`<figure>${chart(table, releases, axis)}</figure>`}${first && stepList(steps)}
${useList(table, names.within(table), releases.length > 0)}</details>\n`;
  };
  const folded = quiet.map((table) => story(table, tables.length === 1));
  return html`<section id="tables"><h2>Tables</h2>${LEGEND}
${tables.filter(({ faults }) => faults.length > 0).map((table, n) => story(table, n < MOST_OPEN))}
${quiet.length > 1 ? html`<details><summary>${plural(quiet.length, "table")} with no finding</summary>${folded}</details>` : folded}</section>`;
}

function rowCount({ uses }: TableStory): number {
  return uses.filter(({ today }) => today !== "gone").length;
}
