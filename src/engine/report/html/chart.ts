import type { DatedRelease, TimelineStep } from "../timeline.js";
import { bandsOf, neighbours, rankIds } from "./bands.js";
import { MARK, type Mark, placeMarks } from "./marks.js";
import { html, type Markup } from "./markup.js";
import { stands, type TableStory } from "./tables.js";
import type { TimeAxis } from "./time-axis.js";

const WIDTH = 1000;
const MARGIN = { left: 84, right: 16, top: 34, bottom: 26 };
const LABEL = { characterWidth: 6.5, digitWidth: 7, spacing: 28, longest: 24 };
/** A band of one ID among thousands must still show. */
const THINNEST = 1.75;
/** Of the faults that share a mark, in its tooltip. */
const MOST_TOLD = 10;

/** Where things lie in one table's chart. */
class Plot {
  readonly ranks: ReadonlyMap<string, number>;
  readonly height: number;
  readonly bottom: number;

  constructor(
    steps: readonly TimelineStep[],
    readonly axis: TimeAxis,
  ) {
    this.ranks = rankIds(steps);
    this.height = Math.round(Math.min(360, 14 * Math.sqrt(this.ranks.size) + 10));
    this.bottom = MARGIN.top + this.height;
  }

  x(share: number): number {
    return rounded(MARGIN.left + share * (WIDTH - MARGIN.left - MARGIN.right));
  }

  /** The middle of an ID's band. */
  y(id: string | undefined): number | undefined {
    const rank = this.ranks.get(id ?? "");
    return rank === undefined ? undefined : rounded(this.bottom - ((rank + 0.5) * this.height) / this.ranks.size);
  }

  /** The attributes `y` and `height` of a rectangle that covers neighbouring IDs. */
  extent(ids: readonly string[]): Markup {
    const middle = ((this.y(ids[0]) as number) + (this.y(ids.at(-1)) as number)) / 2;
    const height = Math.max(THINNEST, (ids.length * this.height) / this.ranks.size);
    return html`y="${rounded(middle - height / 2)}" height="${rounded(height)}"`;
  }
}

/** Time runs to the right and IDs run upward. Each ID is a band from the commit that gave it out. */
export function chart(table: TableStory, releases: readonly DatedRelease[], axis: TimeAxis): Markup {
  const plot = new Plot(table.steps, axis);
  // A fault with no ID lies at the top, and one with no commit at the end.
  const marks = placeMarks(
    table.faults,
    ({ commit, abi_id }) => ({ x: plot.x(Math.max(0, plot.axis.at(commit) ?? 1)), y: plot.y(abi_id) ?? MARGIN.top }),
    plot.bottom,
  );
  const top = rounded(marks.reduce((least, { y }) => Math.min(least, y + MARK / 2 - MARGIN.top), 0));
  // The label of a 64-bit flag is wider than the margin.
  const longest = [...plot.ranks.keys()].reduce((most, id) => Math.max(most, id.length), 0);
  const left = Math.min(0, MARGIN.left - 10 - longest * LABEL.digitWidth);
  return html`<svg viewBox="${left} ${top} ${WIDTH - left} ${rounded(plot.bottom + MARGIN.bottom - top)}" aria-label="The IDs of ${table.name} over time">
${scales(plot)}${bands(table, plot)}${changes(table, plot)}${releaseLines(releases, plot, top, marks.length > 0)}${marks.map(faultMark)}</svg>`;
}

function scales(plot: Plot): Markup {
  const ids = [...plot.ranks.keys()];
  const gaps = Math.max(1, Math.floor(plot.height / LABEL.spacing) - 1);
  const labelled = new Set(Array.from({ length: gaps + 1 }, (_, n) => ids[Math.round((n * (ids.length - 1)) / gaps)]));
  const idLabels = [...labelled].map(
    (id) => html`<text class="id" x="${MARGIN.left - 10}" y="${plot.y(id)}">${id}</text>`,
  );
  const dates = plot.axis.ticks().map(({ at, label }) => {
    const x = plot.x(at);
    return html`<path class="rule" d="M${x} ${plot.bottom}v5"/><text class="date" x="${x}" y="${plot.bottom + 18}">${label}</text>`;
  });
  return html`<path class="rule" d="M${plot.x(0)} ${MARGIN.top}V${plot.bottom}H${plot.x(1)}"/>${idLabels}${dates}\n`;
}

function bands({ steps }: TableStory, plot: Plot): Markup[] {
  const all = bandsOf(steps, plot.ranks);
  // The rare states are drawn last, or their neighbours would cover them.
  const ordered = all.toSorted((a, b) => Number(a.state !== "active") - Number(b.state !== "active"));
  return ordered.map(({ state, ids, from, to }) => {
    const [left, right] = [plot.x(plot.axis.at(from?.commit) ?? 0), plot.x(plot.axis.at(to?.commit) ?? 1)];
    const since = from ? `since ${from.date.slice(0, 10)}: ${from.subject}` : "before the audit";
    const title = html`<title>${spanOf(ids)} ${state} ${since}</title>`;
    return html`<rect class="${state}" x="${left}" width="${rounded(Math.max(0, right - left))}" ${plot.extent(ids)}>${title}</rect>\n`;
  });
}

function changes({ steps }: TableStory, plot: Plot): Markup[] {
  return steps.flatMap(({ commit, changed, subject }) =>
    neighbours(changed, plot.ranks).map((ids) => {
      const x = rounded(plot.x(plot.axis.at(commit) ?? 0) - 1.5);
      return html`<rect class="changed" x="${x}" width="3" ${plot.extent(ids)}><title>${spanOf(ids)} changed: ${subject}</title></rect>\n`;
    }),
  );
}

/**
 * From the newest back, each release has a label if there is room for one. The others have lines only where `all` are
 * wanted, since a header can have a thousand quiet tables and hundreds of releases.
 */
function releaseLines(releases: readonly DatedRelease[], plot: Plot, top: number, all: boolean): (Markup | false)[] {
  const placed = releases.map((release) => ({ ...release, at: plot.axis.at(release.commit) ?? -1 }));
  let free = WIDTH;
  return placed
    .filter(({ at }) => at >= 0)
    .sort((a, b) => a.at - b.at)
    .reverse()
    .map(({ name, date, at }) => {
      const x = plot.x(at);
      const label = name.length > LABEL.longest ? `${name.slice(0, LABEL.longest - 1)}…` : name;
      const start = x - label.length * LABEL.characterWidth;
      const fits = x < free && start >= 0;
      if (fits) free = start - 8;
      else if (!all) return false;
      const text = fits && html`<text x="${x - 3}" y="${top + 16}">${label}</text>`;
      const line = html`<path d="M${x} ${fits ? top + 6 : MARGIN.top - 8}V${plot.bottom}"/>`;
      return html`<g class="release"><title>${name}, ${date.slice(0, 10)}</title>${line}${text}</g>\n`;
    });
}

function faultMark({ x, y, faults }: Mark): Markup {
  const [{ anchor, severity }, ...others] = faults;
  const told = faults.slice(0, MOST_TOLD).map(({ rule, message }) => `${rule}: ${message}`);
  const shape =
    severity === "error"
      ? html`<circle cx="${x}" cy="${rounded(y)}" r="7"/>`
      : html`<path d="M${x} ${rounded(y)}m0 -7l7 7l-7 7l-7 -7z"/>`;
  const count =
    others.length > 0 && html`<text x="${x}" y="${rounded(y)}">${others.length < 9 ? faults.length : "+"}</text>`;
  return html`<a class="mark ${severity}${!stands(faults[0]) && " past"}" href="#${anchor}"><title>${told.join("\n")}</title>${shape}${count}</a>\n`;
}

export function spanOf(ids: readonly string[]): string {
  return ids.length > 1 ? `${ids[0]}–${ids.at(-1)}` : ids.join();
}

function rounded(length: number): number {
  return Math.round(length * 100) / 100;
}
