import type { TimelineReport } from "../timeline.js";

const SECOND = 1000;
const HOUR = 3600 * SECOND;
const DAY = 24 * HOUR;
const MONTH = 30.44 * DAY;
const MOST_TICKS = 8;
/** The share of the axis that follows the last event, so that the last version has a width. */
const TAIL = 0.05;

/** Places commits from 0 to 1. All tables share it, so that their charts can be compared. */
export class TimeAxis {
  private readonly times = new Map<string, number>();
  private readonly start: number;
  private readonly span: number;

  constructor({ timeline, releases = [], commits = [] }: TimelineReport) {
    let previous = Number.NEGATIVE_INFINITY;
    for (const { commit, date } of timeline) {
      if (this.times.has(commit)) continue;
      // Commits of one moment, as after a rebase, are drawn in their order. Any other is at its own date, even if skewed.
      const time = Date.parse(date) || 0;
      previous = time <= previous && previous - time < HOUR ? previous + SECOND : time;
      this.times.set(commit, previous);
    }
    const stepped = [...this.times.values()];
    this.start = stepped.reduce((a, b) => Math.min(a, b), stepped[0] ?? 0);
    for (const { commit, date } of [...releases, ...commits])
      if (!this.times.has(commit)) this.times.set(commit, Date.parse(date) || 0);
    const last = [...this.times.values()].reduce((a, b) => Math.max(a, b), this.start);
    this.span = Math.max(last - this.start, SECOND) * (1 + TAIL);
  }

  /** Negative for a release that is older than the first step; `undefined` for a commit that has no date here. */
  at(commit: string | undefined): number | undefined {
    const time = this.times.get(commit ?? "");
    return time === undefined ? undefined : (time - this.start) / this.span;
  }

  ticks(): { at: number; label: string }[] {
    const labelLength = this.span > 3 * MONTH ? 7 : this.span > MOST_TICKS * DAY ? 10 : 16;
    const times =
      this.span > 3 * MONTH ? this.monthStarts() : [1, 3, 5, 7].map((n) => this.start + (n * this.span) / 8);
    return times.map((time) => ({
      at: (time - this.start) / this.span,
      label: (new Date(time).toJSON() ?? "").slice(0, labelLength).replace("T", " "),
    }));
  }

  private monthStarts(): number[] {
    const least = this.span / MONTH / MOST_TICKS;
    const stride = [1, 2, 3, 6].find((months) => months >= least) ?? 12 * Math.ceil(least / 12);
    const year = new Date(this.start).getUTCFullYear();
    return Array.from({ length: MOST_TICKS + 13 }, (_, n) => Date.UTC(year, n * stride)).filter(
      (time) => time >= this.start && time <= this.start + this.span,
    );
  }
}
