import type { Difference } from "../../../engine/ledger/meaning.js";
import { compareSupport, type EntryMeaning, entryMeanings, type MeaningKind } from "../../catalog/meaning.js";
import type { SelectorClaim } from "../../catalog/model.js";
import { describeSupport } from "../../ptx/targets.js";
import { spellSelectors } from "./claims.js";

/** What an ID promises in cuda-oxide's catalog. */
export interface RecordedMeaning extends EntryMeaning {
  rust?: { path: string; compatibility: readonly string[] };
  claims: readonly SelectorClaim[];
  /** By the back end's name. */
  routes: ReadonlyMap<string, { mechanism: string; claims: readonly SelectorClaim[] }>;
}

type Change = Difference<MeaningKind>;

/** A caller names one Rust path and builds with one back end, so a loss there breaks it though the instruction stays. */
export const recordedMeanings = {
  compare(before: RecordedMeaning, after: RecordedMeaning): Change[] {
    const own = entryMeanings.compare(before, after);
    const bySelector = claimChanges(before.claims, after.claims, own);
    const onRoutes = routeChanges(before, after, [...own, ...bySelector]);
    return [...own, ...pathChanges(before, after), ...bySelector, ...onRoutes];
  },
  outline: ({ ptx, claims, effects }: RecordedMeaning): string[] => [
    ...ptx,
    ...claims.map((claim) => `on ${describeSupport(claim.support)}${withSelectors(claim)}`),
    effects.join(", "),
  ],
};

function pathChanges({ rust: was }: RecordedMeaning, { rust: is }: RecordedMeaning): Change[] {
  if (!was) return [];
  const kind = "symbols";
  if (!is) return [{ kind, breaking: true, message: `lost the public Rust path ${was.path}` }];
  const renamed = { message: "has another public Rust path", before: was.path, after: is.path };
  const lost = was.compatibility.filter((path) => path !== is.path && !is.compatibility.includes(path));
  const gained = is.compatibility.filter((path) => !was.compatibility.includes(path));
  return [
    ...(was.path === is.path ? [] : [{ kind, breaking: !is.compatibility.includes(was.path), ...renamed } as const]),
    ...lost.map((path): Change => ({ kind, breaking: true, message: `lost the compatibility path ${path}` })),
    ...gained.map((path): Change => ({ kind, breaking: false, message: `gained the compatibility path ${path}` })),
  ];
}

function routeChanges(before: RecordedMeaning, after: RecordedMeaning, said: readonly Change[]): Change[] {
  return [...new Set([...before.routes.keys(), ...after.routes.keys()])].flatMap((backend): Change[] => {
    const [was, is] = [before.routes.get(backend), after.routes.get(backend)];
    if (!was || !is)
      return [{ kind: "llvm", breaking: !is, message: `${is ? "gained a" : "lost its"} ${backend} route` }];
    const rebuilt = { message: `is built another way by ${backend}`, before: was.mechanism, after: is.mechanism };
    const targets = claimChanges(was.claims, is.claims, said);
    return [
      ...(was.mechanism === is.mechanism ? [] : [{ kind: "llvm", breaking: false, ...rebuilt } as const]),
      ...targets.map((change) => ({ ...change, message: `${change.message}, through ${backend}` })),
    ];
  });
}

/** For each value of the selectors, what has not been said of the whole entry already. */
function claimChanges(
  olds: readonly SelectorClaim[],
  news: readonly SelectorClaim[],
  said: readonly Change[],
): Change[] {
  const isNew = ({ message }: Change): boolean => !said.some((change) => change.message === message);
  // A claim with no selector holds for every value, as when an entry first gets selectors.
  const supportIn = (claims: readonly SelectorClaim[], selectors: string): SelectorClaim["support"] | undefined =>
    claims.find((claim) => [selectors, ""].includes(spellSelectors(claim)))?.support;
  const choices = new Map([...olds, ...news].map((claim) => [spellSelectors(claim), claim]));
  if (choices.size > 1) choices.delete("");
  return [...choices].flatMap(([selectors, claim]) =>
    compareSupport(supportIn(olds, selectors) ?? [], supportIn(news, selectors) ?? [])
      .filter(isNew)
      .map((change) => ({ ...change, message: change.message + withSelectors(claim) }))
      .filter(isNew),
  );
}

function withSelectors(claim: SelectorClaim): string {
  const selectors = spellSelectors(claim);
  return selectors && ` with ${selectors}`;
}
