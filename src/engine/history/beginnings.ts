import { byText } from "../../core/memo.js";
import type { Repository } from "../git/model.js";
import type { Inquiry } from "../judge/judge.js";
import type { History } from "../judge/model.js";
import { withDates } from "./releases.js";
import type { Terrain } from "./terrain.js";

/** What the commits that policies name leave behind. Most ledgers name the same, so each is worked out once. */
export interface Beginnings {
  /** The published commits that some `start`s stand for. */
  startsAt(names: readonly string[]): string[];
  acceptedUntil(name: string): Promise<Pick<History, "accepted" | "isAccepted">>;
}

export function beginningsIn(
  repository: Repository,
  { graph, named }: Terrain,
  { published, earlier = [], moved }: Inquiry,
): Beginnings {
  const { main } = published;
  const onMain = graph.lines(published).main;
  // A commit's date is its author's to choose, so nothing that a push brings is taken for old.
  const releases = (moved && earlier[0]?.releases) || published.releases;
  return {
    // A start that leads nowhere hides nothing. One that is newer than the published tip counts as that tip.
    startsAt: (names) =>
      names
        .flatMap((name) => named.get(name) ?? [])
        .flatMap(({ commit, bases }) => bases.filter((base) => base === commit || base === main)),
    acceptedUntil: byText(async (name) => {
      // An audit of a branch that is behind takes that branch for the published one.
      const [until] = named.get(name)?.bases ?? [];
      if (!until) return { isAccepted: () => false };
      const [end, ...dated] = await withDates(repository, [{ name, commit: until }, ...releases]);
      const accepted = { main: until, releases: releases.filter((_, n) => `${dated[n]?.date}` <= `${end?.date}`) };
      const ofMain = graph.ancestorsOf([until]);
      const ofAny = graph.ancestorsOf([until, ...accepted.releases.map(({ commit }) => commit)]);
      // A release that has merged later commits of the published branch accepts none of those.
      return { accepted, isAccepted: (commit: string) => (onMain.has(commit) ? ofMain : ofAny).has(commit) };
    }),
  };
}
