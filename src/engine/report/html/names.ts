import { runsOf } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import { plural } from "../../../core/text.js";
import { shortId } from "../../git/model.js";
import type { DatedCommit, IdUse, TimelineReport } from "../timeline.js";
import { html, type Markup } from "./markup.js";
import type { Anchored, TableStory } from "./tables.js";

type Commits = ReadonlyMap<string, DatedCommit>;

const byCommit = (commits: readonly DatedCommit[]): Commits => new Map(commits.map((one) => [one.commit, one]));
const ownCommits = memoize(({ steps }: TableStory) => byCommit(steps));

/** How the page names commits and releases. */
export class Names {
  private constructor(
    /** Of two that know a commit, the first counts. */
    private readonly known: readonly Commits[],
    private readonly places: ReadonlyMap<string, number>,
    private readonly tables: ReadonlyMap<string, TableStory>,
  ) {}

  static of({ commits = [], releases = [] }: TimelineReport, tables: readonly TableStory[]): Names {
    const all = byCommit([...commits, ...tables.flatMap(({ steps }) => steps)]);
    const homes = tables.flatMap((table) => table.faults.map(({ anchor }) => [anchor, table] as const));
    return new Names([all], new Map(releases.map(({ name }, n) => [name, n])), new Map(homes));
  }

  /** The same, with each commit linked to its row in one table. */
  within(table: TableStory | undefined): Names {
    return table ? new Names([ownCommits(table), ...this.known], this.places, this.tables) : this;
  }

  /** The same, in the table of a finding. */
  around({ anchor }: { anchor: string }): Names {
    return this.within(this.tables.get(anchor));
  }

  private find(id: string): Partial<Anchored<DatedCommit>> {
    return this.known.find((commits) => commits.has(id))?.get(id) ?? {};
  }

  /** Its short ID and its date. */
  commit(id: string): Markup {
    const { anchor, date } = this.find(id);
    const code = html`<code>${shortId(id)}</code>`;
    return html`<span class="short">${anchor ? html`<a href="#${anchor}">${code}</a>` : code} ${date && day(date)}</span>`;
  }

  commitLine(id: string): Markup {
    return html`${this.commit(id)} ${this.find(id).subject}`;
  }

  someReleases(names: readonly string[]): Markup {
    const runs = runsOf(names, (name, previous) => this.placeOf(name) === this.placeOf(previous) + 1);
    return this.releaseRuns(runs.map((run) => [run[0], run.at(-1) as string]));
  }

  /** `v1.0 to v1.4, v2.0 (6 releases)` */
  releaseRuns(runs: IdUse["releases"]): Markup {
    const count = runs.reduce((sum, [first, last]) => sum + this.placeOf(last) - this.placeOf(first) + 1, 0);
    const spans = runs.map(([first, last]) => (first === last ? first : `${first} to ${last}`));
    return html`${spans.join(", ") || "no release"}${count > 1 && ` (${plural(count, "release")})`}`;
  }

  private placeOf(release: string): number {
    return this.places.get(release) ?? 0;
  }
}

export function day(date: string): Markup {
  return html`<time>${date.slice(0, 10)}</time>`;
}
