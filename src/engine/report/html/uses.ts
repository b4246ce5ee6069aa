import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import type { IdUse } from "../timeline.js";
import { html, type Markup } from "./markup.js";
import type { Names } from "./names.js";
import type { TableStory } from "./tables.js";

/** Each name that each ID of a table has had. The page's script finds its answers in these rows. */
export function useList({ name, uses }: TableStory, names: Names, hasReleases: boolean): Markup | false {
  const today = todayIn(uses);
  const rows = uses.map((use) => {
    const { abi_id, written = abi_id, catalog_id, aliases, since, until, releases } = use;
    return html`<tr data-id="${abi_id}"><td class="short"><code>${written}</code></td><td><code class="name">${catalog_id}</code>${aliases.map((alias) => html`, <code class="name">${alias}</code>`)}</td>
<td data-label="Today">${today(use)}</td>${hasReleases && html`<td data-label="In">${names.releaseRuns(releases)}</td>`}<td>${since && html`from ${names.commit(since)}`}${until && html` until ${names.commit(until)}`}</td></tr>\n`;
  });
  const count = new Set(uses.map(({ abi_id }) => abi_id)).size;
  return (
    count > 0 &&
    html`<details><summary>${plural(count, "ID")}</summary><table class="uses" data-name="${name}">
<thead><tr><th>ID</th><th>Name</th><th>Today</th>${hasReleases && html`<th>Releases</th>`}<th>Commits</th></tr></thead><tbody>${rows}</tbody></table></details>`
  );
}

const STATES: Record<string, string> = { active: "in use", tombstone: "retired" };

/** For a use that is gone, it says what has become of the name and of the ID. */
function todayIn(uses: readonly IdUse[]): (use: IdUse) => Markup {
  const current = uses.filter(({ today }) => today !== "gone");
  const byId = groupBy(current, ({ abi_id }) => abi_id);
  const byName = new Map(current.flatMap((use) => [...use.aliases, use.catalog_id].map((name) => [name, use])));
  return ({ today, abi_id, catalog_id }) => {
    if (today !== "gone") return html`${STATES[today] ?? today}`;
    const [named, [holder] = []] = [byName.get(catalog_id), byId.get(abi_id)];
    if (named?.abi_id === abi_id) return html`an alias of <code>${named.catalog_id}</code>`;
    const moved = named ? html`moved to <code class="short">${named.written ?? named.abi_id}</code>` : "gone";
    return html`<strong>${moved}</strong>${holder && html`; the ID is <code>${holder.catalog_id}</code>`}`;
  };
}
