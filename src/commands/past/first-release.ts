import { compareText } from "../../core/text.js";
import type { Audit } from "../../engine/history/audit.js";
import { outlinerOf } from "../../engine/history/outline.js";
import { viewOf } from "../../engine/history/published-ref.js";
import { findReleases, withDates } from "../../engine/history/releases.js";
import type { Row } from "../../engine/ledger/model.js";
import type { Step } from "./steps.js";

/**
 * Finds the oldest release that descends from a step, or that has a backport of the row which it `added`. Where the
 * policy lists no releases, every tag is taken for one.
 */
export async function firstReleases({
  context: { repository, policy, cache },
  releases: listed,
  range: { include: ends },
  lines,
}: Audit): Promise<(step: Step, added?: Row) => string | undefined> {
  const isListed = policy.history.releases.length > 0;
  const releases = isListed ? listed : await findReleases(repository, ["refs/tags/**"], viewOf(repository));
  const byAge = (await withDates(repository, releases))
    .map((release, n) => ({ ...release, tip: n + 1 }))
    .sort((a, b) => compareText(a.date, b.date));
  const [main, tips] = [ends[0], [...new Set([...ends, ...releases.map(({ commit }) => commit)])]];
  const steps = lines.flatMap(({ changes }) => changes.map(({ id }) => id));
  const outliner =
    releases.length > 0
      ? await outlinerOf(repository.at(""), cache, { tips, main, floor: main, lines: [] })
      : undefined;
  const commits = [...((await outliner?.with(steps, []))?.parents ?? [])];
  // By commit: the place in `byAge` of the oldest release that has it. Children are met before their parents.
  const oldest = new Map(byAge.map(({ commit }, n) => [commit, n] as const).reverse());
  const placeOf = (commit: string): number => oldest.get(commit) ?? byAge.length;
  for (const [id, parents] of commits.reverse())
    for (const parent of parents) oldest.set(parent, Math.min(placeOf(parent), placeOf(id)));

  return ({ commit, ledger, line }, added) => {
    const tips = line.verdicts.get(ledger)?.tips ?? [];
    const has = (tip: number): boolean => Boolean(added && tips[tip]?.past.account.hasHad(added));
    return (byAge.slice(0, placeOf(commit.id)).find(({ tip }) => has(tip)) ?? byAge[placeOf(commit.id)])?.name;
  };
}
