import { runsOf } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import { shortId } from "../../git/model.js";
import { CHANGE_KINDS, type DatedRelease, type TimelineStep } from "../timeline.js";
import { spanOf } from "./chart.js";
import { html, type Markup } from "./markup.js";
import { day } from "./names.js";
import { type Anchored, idValue } from "./tables.js";

export function stepList(steps: readonly Anchored<TimelineStep>[]): Markup {
  const rows = steps.map(
    (
      step,
    ) => html`<tr id="${step.anchor}"><td class="short"><code title="${step.commit}">${shortId(step.commit)}</code></td>
<td class="short">${day(step.date)}</td><td class="short">${plural(step.rows, "row")}</td><td>${changedIds(step)}</td><td>${step.subject}</td></tr>\n`,
  );
  return html`<details><summary>${plural(steps.length, "commit")}</summary><table class="steps">
<thead><tr><th>Commit</th><th>Date</th><th>Size</th><th>IDs</th><th>Subject</th></tr></thead><tbody>${rows}</tbody></table></details>`;
}

function changedIds(step: TimelineStep): Markup[] {
  return CHANGE_KINDS.filter((kind) => step[kind].length > 0).map((kind) => {
    const runs = runsOf(step[kind], (id, previous) => idValue(id) === idValue(previous) + 1n);
    const spans = runs.map((run, n) => html`${n > 0 && ", "}<code class="short">${spanOf(run)}</code>`);
    return html`<div>${step[kind].length} ${kind}: ${spans}</div>`;
  });
}

export function releaseList(releases: readonly DatedRelease[]): Markup {
  const rows = releases.map(
    ({ name, commit, date }) =>
      html`<tr><td class="short">${name}</td><td class="short">${day(date)}</td><td class="short"><code title="${commit}">${shortId(commit)}</code></td></tr>\n`,
  );
  return html`<details><summary>${plural(releases.length, "release")}</summary><table class="releases">
<thead><tr><th>Release</th><th>Date</th><th>Commit</th></tr></thead><tbody>${rows}</tbody></table></details>`;
}
