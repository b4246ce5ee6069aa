import { readFileSync } from "node:fs";
import { packagePath } from "../../../core/package.js";
import { plural } from "../../../core/text.js";
import type { DatedRelease, TimelineReport } from "../timeline.js";
import { chart } from "./chart.js";
import { faultList, releaseList, stepList } from "./details.js";
import { html, Markup } from "./markup.js";
import { countOf, type TableStory, tableStories } from "./tables.js";
import { TimeAxis } from "./time-axis.js";

const VERDICTS = { pass: "Passed", fail: "Failed", unverified: "Could not check" };

const LEGEND = html`<ul class="legend"><li class="active">in use</li><li class="retired">retired</li>
<li class="removed">removed</li><li class="changed">row changed</li><li class="release">release</li>
<li class="error">error</li><li class="warning">warning</li></ul>`;

/** An audit as one page, which has no script and loads nothing. */
export function renderHtml(report: TimelineReport): string {
  const { outcome, gates, notes, releases = [] } = report;
  const { tables, others } = tableStories(report);
  const axis = new TimeAxis(report);
  const style = new Markup(readFileSync(packagePath("assets/audit/page.css"), "utf8"));
  const files = [...new Set(tables.map(({ path }) => path))];
  const steps = tables.flatMap((table) => table.steps);
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>ID audit${files.length === 1 && `: ${files[0]}`}</title>
<style>${style}</style>
</head>
<body>
<header><h1>ID audit <span class="verdict ${outcome}">${VERDICTS[outcome]}</span></h1>
${gates.map(({ summary }) => html`<p>${summary}</p>`)}${notes.map((note) => html`<p class="aside">${note}</p>`)}
${releases.length > 0 && releaseList(releases)}</header>
<main>
${tables.length > 1 && overview(tables)}
${others.length > 0 && html`<section><h2>Findings outside the tables</h2>${faultList(others, { steps, releases })}</section>`}
${tables.map((table) => section(table, releases, axis))}</main>
</body>
</html>
`.source;
}

function overview(tables: readonly TableStory[]): Markup {
  const items = tables.map((table) => {
    const counts = (["error", "warning"] as const).map((severity) => {
      const count = countOf(table, severity);
      return count > 0 && html` <span class="severity ${severity}">${plural(count, severity)}</span>`;
    });
    return html`<li><a href="#${table.anchor}">${table.name}</a> <span class="aside">${rowCount(table)}</span>${counts}</li>\n`;
  });
  return html`<nav aria-label="Tables"><ul>${items}</ul></nav>`;
}

function section(table: TableStory, releases: readonly DatedRelease[], axis: TimeAxis): Markup {
  const { anchor, name, path, steps, faults } = table;
  const [first] = steps;
  const isPartial = first && first.rows > first.added.length;
  return html`<section id="${anchor}"><h2>${name}</h2>
<p class="aside">${rowCount(table)}${name !== path && html` in <code>${path}</code>`}.
${isPartial && "Rows that are older than the audit are drawn only if it saw them change."}</p>
<figure>${chart(table, releases, axis)}${LEGEND}</figure>
${faultList(faults, { steps, releases })}${stepList(steps)}</section>\n`;
}

function rowCount({ steps }: TableStory): string {
  return plural(steps.at(-1)?.rows ?? 0, "row");
}
