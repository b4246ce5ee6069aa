import { isDeepStrictEqual } from "node:util";
import { byText } from "../../core/memo.js";
import { readRows } from "../formats/index.js";
import type { Repository } from "../git/model.js";
import { isAncestor, parentsOf } from "../git/range.js";
import type { Refs, Release } from "../judge/graph.js";
import type { Inquiry } from "../judge/judge.js";
import { type History, PENDING, type Version } from "../judge/model.js";
import { conductOf } from "../ledger/conduct.js";
import { rowsOf } from "../ledger/model.js";
import type { Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import { type Context, guardsMeanings } from "./context.js";
import { type Layout, listedIn, startsIn, type TrackedLedger } from "./layout.js";
import { LedgerReader } from "./ledger-reader.js";
import { type Edit, reshapes } from "./line.js";
import { withDates } from "./releases.js";
import { storeOf } from "./store.js";
import type { Terrain } from "./terrain.js";

/** One ledger's versions as Git has them, in the form that the judge takes. */
export async function historyOf(
  context: Context,
  { graph, layouts, changes, edits }: Terrain,
  ledger: TrackedLedger,
  { published, earlier = [], moved }: Inquiry,
): Promise<History> {
  const { repository, policy, chosen, rules } = context;
  const { main, releases } = published;
  const onMain = graph.lines(published).main;
  const concerns = layouts.places.concerning(ledger);
  const isOwn = (edit: Edit): boolean => concerns(edit[0]);
  const isReshaping = (edit: Edit): boolean => isOwn(edit) && reshapes(edit);
  const turns = changes.filter((change) => change.edits.some(isReshaping));
  const policies = chosen ? [] : [...new Set(turns.map(({ id }) => layouts.known(id).policy))];
  const listers = policies.filter((own) => listedIn(own, ledger));
  /** What a commit that is not published does is not known. */
  const makesNo = (commit: string, test: (edit: Edit) => boolean): boolean =>
    edits.has(commit) ? !edits.get(commit)?.some(test) : onMain.has(commit);

  // A start that leads nowhere hides nothing. One that is newer than the published tip counts as that tip.
  const startAt = byText(async (name) => {
    const commit = main && (await repository.resolve(name));
    if (!main || !commit) return [];
    if (graph.isAncestor(commit, main)) return [commit];
    return (await isAncestor(repository, main, commit)) ? [main] : [];
  });
  const startsOf = async (own: Policy | undefined, listing = listedIn(own, ledger)): Promise<string[]> =>
    own && listing ? (await Promise.all(startsIn(own, listing).map(startAt))).flat() : [];
  const today = await startsOf(policy, ledger);
  const earlierStarts = today.length > 0 ? await Promise.all(listers.map((own) => startsOf(own))) : [];
  const everyStart = new Map([today, ...earlierStarts].map((starts) => [`${starts}`, starts]));
  const before = [...everyStart.values()].map((starts) =>
    graph.ancestorsOf(starts.flatMap((start) => graph.parentsOf(start))),
  );
  const isEarly = (commit: string): boolean => before.every((commits) => commits.has(commit));
  const forgiven = graph.ancestorsOf(today);
  // An audit of a branch that is behind takes that branch for the published one.
  const named = ledger.acceptedUntil && (await repository.resolve(ledger.acceptedUntil));
  const [until] = !named || !main ? [] : onMain.has(named) ? [named] : await repository.mergeBases(main, named);
  // A commit's date is its author's to choose, so nothing that a push brings is taken for old.
  const accepted = until ? await refsUntil(repository, until, (moved && earlier[0]?.releases) || releases) : undefined;
  const acceptedOnMain = graph.ancestorsOf([until]);
  const acceptedCommits = graph.ancestorsOf([
    accepted?.main,
    ...(accepted?.releases ?? []).map(({ commit }) => commit),
  ]);

  const [newest] = changes.slice(-1).filter(({ id }) => !isEarly(id));
  const reader = new LedgerReader(repository, ledger, newest && layouts.known(newest.id), changes);
  const first = listedIn(listers[0], ledger) ?? ledger;
  const version = async (commit: string): Promise<Version> => {
    const layout = await layouts.at(commit);
    const { path, file } = layout.find(ledger);
    const catalog = guardsMeanings(context) && layout.isJoinedTo(ledger) ? layout.catalog() : undefined;
    // A commit with no policy file has the preset's.
    const own = listedIn(layout.policyId || chosen ? layout.policy : presetPolicy(policy.preset), ledger);
    return {
      path,
      exists: file !== undefined,
      content: JSON.stringify([
        path,
        reader.contentOf(layout),
        layout.policyId,
        catalog?.versionBlob,
        ...(catalog?.files ?? []),
      ]),
      listing: listingIn(layout, ledger, context),
      isReleased: (own ?? first).released,
      starts: chosen ? [] : await startsOf(layout.policy ?? (policy.path ? undefined : policy)),
      waivers: layout.policy?.waivers ?? [],
      catalog: context.rowsOnly ? undefined : catalog,
      read: (as) => (as ? reader.read(layout, as.spec) : reader.readUnlisted(layout)),
      async rowsOfOthers() {
        const others = ((!chosen && layout.policy) || policy).ledgers.filter((other) => other.path !== path);
        return (await Promise.all(others.map((other) => readRows(other, layout.snapshot)))).flatMap(rowsOf);
      },
    };
  };
  const trueParents = byText(async (commit) => parentsOf(repository, commit));
  return {
    graph,
    ledger,
    conduct: conductOf(ledger),
    waivers: policy.waivers,
    rules,
    version,
    cache: storeOf(context, ledger, await reader.todays()),
    parentsOf: async (commit) => (commit === PENDING ? graph.parentsOf(commit) : trueParents(commit)),
    isUnchanged: (commit) => makesNo(commit, isOwn),
    keepsShape: (commit) => makesNo(commit, isReshaping),
    isEarly,
    isForgiven: (commit) => forgiven.has(commit),
    accepted,
    // A release that has merged later commits of the published branch accepts none of those.
    isAccepted: (commit) => (onMain.has(commit) ? acceptedOnMain : acceptedCommits).has(commit),
  };
}

/** A commit of the published branch, and the releases that are no newer. */
async function refsUntil(repository: Repository, main: string, releases: readonly Release[]): Promise<Refs> {
  const dated = await withDates(repository, [{ name: "", commit: main }, ...releases]);
  return { main, releases: releases.filter((_, n) => `${dated[n + 1]?.date}` <= `${dated[0]?.date}`) };
}

/** A caller's policy, or a preset that stands alone, describes every commit that has no say of its own. */
function listingIn(layout: Layout, ledger: TrackedLedger, { policy, chosen }: Context): Version["listing"] {
  if (chosen) return ledger;
  const own = listedIn(layout.policy, ledger);
  if (own) return { ...own, spec: ledger.specs.find((spec) => isDeepStrictEqual(spec, own.spec)) };
  if (layout.policyId === undefined) return (!policy.path && listedIn(policy, ledger) && ledger) || "unlisted";
  return layout.policy && "unlisted";
}
