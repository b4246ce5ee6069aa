import type { Finding } from "../../../core/finding.js";
import { groupBy } from "../../../core/group.js";
import { plural } from "../../../core/text.js";
import { html, type Markup } from "./markup.js";
import type { Names } from "./names.js";
import type { Anchored } from "./tables.js";

/** These give an ID another meaning, or a name another ID, so they lead. */
const GRAVEST = ["ledger/renumbered", "ledger/reused", "ledger/diverged"];
/** A rule with more findings is folded, so that the next stays in sight. */
const MOST_UNFOLDED = 8;
const MOST_NAMED = 20;

/** By rule, errors first. Among those, and within each rule, what a release shipped comes first. */
export function faultList(faults: readonly Anchored<Finding>[], names: Names): Markup[] {
  const rank = ({ severity, rule }: Finding): number => (severity !== "error" ? 2 : GRAVEST.includes(rule) ? 0 : 1);
  const isShipped = ({ releases = [] }: Finding): number => Number(releases.length > 0);
  const groups = [...groupBy(faults, ({ severity, rule }) => `${severity} ${rule}`).values()];
  const shipped = (group: readonly Finding[]): number => Number(group.some(isShipped));
  return groups
    .sort((a, b) => rank(a[0]) - rank(b[0]) || shipped(b) - shipped(a) || a.length - b.length)
    .map((group) => {
      const [{ severity, rule }] = group;
      const cards = group
        .toSorted((a, b) => isShipped(b) - isShipped(a))
        .map((fault) => faultCard(fault, names.around(fault)));
      const isOpen = severity === "error" && group.length <= MOST_UNFOLDED;
      return html`<details${isOpen && " open"}><summary><span class="severity ${severity}">${plural(group.length, severity)}</span> <code>${rule}</code></summary>\n${cards}</details>\n`;
    });
}

function faultCard(fault: Anchored<Finding>, names: Names): Markup {
  const { anchor, severity, rule, message, excerpt, commit, abi_id, catalog_id, path, line, help, waiver } = fault;
  const { standing = [], releases = [] } = fault;
  const fact = (name: string, value: Markup | string | undefined | false): Markup | undefined =>
    value ? html`<dt>${name}</dt><dd>${value}</dd>` : undefined;
  const row = [abi_id, catalog_id].filter((part) => part !== undefined).join(" ");
  const more = standing.length > MOST_NAMED && ` and ${standing.length - MOST_NAMED} more`;
  const stillWrong = standing.length > 0 && html`<code>${standing.slice(0, MOST_NAMED).join(", ")}</code>${more}`;
  return html`<article class="fault ${severity}" id="${anchor}">
<p>${message}</p>
<dl>${fact("Commit", commit && names.commitLine(commit))}${fact("Stands", excerpt && stillWrong)}
${fact("Shipped", releases.length > 0 && html`an old value, in ${names.someReleases(releases)}`)}</dl>
<details><summary>Details</summary>${excerpt && html`<pre>${excerpt.join("\n")}</pre>`}
<dl>${fact("Rule", html`<code>${rule}</code>`)}${fact("Row", row && html`<code>${row}</code>`)}${fact("Commit", commit && html`<code>${commit}</code>`)}
${fact("File", path && html`<code>${path}${line ? `:${line}` : ""}</code>`)}${fact("Help", help)}${fact("Waiver", waiver && html`<pre>${waiver}</pre>`)}</dl></details></article>\n`;
}
