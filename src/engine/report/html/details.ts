import type { Finding } from "../../../core/finding.js";
import { runsOf } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import { shortId } from "../../git/model.js";
import { CHANGE_KINDS, type DatedRelease, type TimelineStep } from "../timeline.js";
import { spanOf } from "./chart.js";
import { html, type Markup } from "./markup.js";
import { type Anchored, idValue } from "./tables.js";

/** What a fault's commit is known from. */
export interface Commits {
  steps: readonly Anchored<TimelineStep>[];
  releases: readonly DatedRelease[];
}

/** Past this many, the warnings of one table are folded, so that its errors and the next table stay in sight. */
const MOST_WARNINGS_SHOWN = 3;

export function faultList(faults: readonly Anchored<Finding>[], commits: Commits): Markup {
  const cards = (isError: boolean): Markup[] =>
    faults.filter(({ severity }) => (severity === "error") === isError).map((fault) => faultCard(fault, commits));
  const lesser = cards(false);
  if (lesser.length <= MOST_WARNINGS_SHOWN) return html`${cards(true)}${lesser}`;
  return html`${cards(true)}<details><summary>${plural(lesser.length, "warning or note", "warnings and notes")}</summary>${lesser}</details>`;
}

function faultCard(fault: Anchored<Finding>, commits: Commits): Markup {
  const { anchor, severity, rule, message, excerpt, commit, abi_id, catalog_id, path, line, help, waiver } = fault;
  const fact = (name: string, value: Markup | string | undefined | false): Markup | undefined =>
    value ? html`<dt>${name}</dt><dd>${value}</dd>` : undefined;
  const row = [abi_id, catalog_id].filter((part) => part !== undefined).join(" ");
  return html`<article class="fault ${severity}" id="${anchor}">
<h3><span class="severity">${severity}</span> <code>${rule}</code></h3>
<p>${message}</p>${excerpt && html`<pre>${excerpt.join("\n")}</pre>`}
<dl>${fact("Commit", commit && commitLine(commit, commits))}${fact("Row", row && html`<code>${row}</code>`)}
${fact("File", path && html`<code>${path}${line ? `:${line}` : ""}</code>`)}${fact("Help", help)}</dl>
${waiver && html`<details><summary>Waiver</summary><pre>${waiver}</pre></details>`}</article>\n`;
}

function commitLine(commit: string, { steps, releases }: Commits): Markup {
  const step = steps.find((candidate) => candidate.commit === commit);
  if (step)
    return html`<a href="#${step.anchor}"><code>${commit}</code></a><br>${step.date.slice(0, 10)} · ${step.subject}`;
  const names = releases.filter((release) => release.commit === commit).map(({ name }) => name);
  return html`<code>${commit}</code> ${names.join(", ")}`;
}

export function stepList(steps: readonly Anchored<TimelineStep>[]): Markup {
  const rows = steps.map(
    (step) => html`<tr id="${step.anchor}"><td><code title="${step.commit}">${shortId(step.commit)}</code></td>
<td class="short">${step.date.slice(0, 10)}</td><td class="number">${step.rows}</td><td>${changedIds(step)}</td><td>${step.subject}</td></tr>\n`,
  );
  return html`<details><summary>${plural(steps.length, "commit")}</summary><table>
<tr><th>Commit</th><th>Date</th><th class="number">Rows</th><th>IDs</th><th>Subject</th></tr>${rows}</table></details>`;
}

function changedIds(step: TimelineStep): Markup[] {
  return CHANGE_KINDS.filter((kind) => step[kind].length > 0).map((kind) => {
    const runs = runsOf(step[kind], (id, previous) => idValue(id) === idValue(previous) + 1n);
    return html`<div>${step[kind].length} ${kind}: <code>${runs.map(spanOf).join(", ")}</code></div>`;
  });
}

export function releaseList(releases: readonly DatedRelease[]): Markup {
  const rows = releases.map(
    ({ name, commit, date }) =>
      html`<tr><td>${name}</td><td class="short">${date.slice(0, 10)}</td><td><code>${commit}</code></td></tr>\n`,
  );
  return html`<details><summary>${plural(releases.length, "release")}</summary><table>
<tr><th>Release</th><th>Date</th><th>Commit</th></tr>${rows}</table></details>`;
}
