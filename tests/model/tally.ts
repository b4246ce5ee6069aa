/** How often each step, verdict and kind of fault occurred. */
export class Tally {
  private readonly counts = new Map<string, number>();

  count(name: string) {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  missing(names: readonly string[]) {
    return names.filter((name) => !this.counts.has(name));
  }

  toString() {
    const rows = [...this.counts].sort(([a], [b]) => a.localeCompare(b));
    return rows.map(([name, count]) => `${String(count).padStart(7)}  ${name}`).join("\n");
  }
}
