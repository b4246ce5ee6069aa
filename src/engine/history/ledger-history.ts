import { isDeepStrictEqual } from "node:util";
import { byText } from "../../core/memo.js";
import { readRows } from "../formats/index.js";
import { parentsOf } from "../git/range.js";
import type { Refs } from "../judge/graph.js";
import { type History, PENDING, type Version } from "../judge/model.js";
import { conductOf } from "../ledger/conduct.js";
import { rowsOf } from "../ledger/model.js";
import type { Policy } from "../policy/policy.js";
import { presetPolicy } from "../policy/presets.js";
import type { Beginnings } from "./beginnings.js";
import { type Context, guardsMeanings } from "./context.js";
import { type Layout, listedIn, startsIn, type TrackedLedger } from "./layout.js";
import { LedgerReader } from "./ledger-reader.js";
import { type Edit, reshapes } from "./line.js";
import { storeOf } from "./store.js";
import type { Terrain } from "./terrain.js";

/** One ledger's versions as Git has them, in the form that the judge takes. */
export async function historyOf(
  context: Context,
  { graph, layouts, changes, edits }: Terrain,
  ledger: TrackedLedger,
  published: Refs,
  { startsAt, acceptedUntil }: Beginnings,
): Promise<History> {
  const { repository, policy, chosen, rules } = context;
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

  const startsOf = (own: Policy | undefined, listing = listedIn(own, ledger)): string[] =>
    own && listing ? startsAt(startsIn(own, listing)) : [];
  const today = startsOf(policy, ledger);
  const everyStart = [today, ...(today.length > 0 ? listers.map((own) => startsOf(own)) : [])];
  const before = [...new Map(everyStart.map((starts) => [`${starts}`, starts])).values()].map((starts) =>
    graph.ancestorsOf(starts.flatMap((start) => graph.parentsOf(start))),
  );
  const isEarly = (commit: string): boolean => before.every((commits) => commits.has(commit));
  const forgiven = graph.ancestorsOf(today);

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
      starts: chosen ? [] : startsOf(layout.policy ?? (policy.path ? undefined : policy)),
      waivers: layout.policy?.waivers ?? [],
      catalog: context.rowsOnly ? undefined : catalog,
      read: (as) => (as ? reader.read(layout, as.spec) : reader.readUnlisted(layout)),
      async rowsOfOthers() {
        const others = ((!chosen && layout.policy) || policy).ledgers.filter((other) => other.path !== path);
        return (await Promise.all(others.map((other) => readRows(other, layout.snapshot)))).flatMap(rowsOf);
      },
    };
  };
  return {
    graph,
    ledger,
    conduct: conductOf(ledger),
    waivers: policy.waivers,
    rules,
    version,
    cache: storeOf(context, ledger, await reader.todays()),
    parentsOf: byText(async (commit) => (commit === PENDING ? graph.parentsOf(commit) : parentsOf(repository, commit))),
    isUnchanged: (commit) => makesNo(commit, isOwn),
    keepsShape: (commit) => makesNo(commit, isReshaping),
    isEarly,
    isForgiven: (commit) => forgiven.has(commit),
    ...(await acceptedUntil(ledger.acceptedUntil ?? "")),
  };
}

/** A caller's policy, or a preset that stands alone, describes every commit that has no say of its own. */
function listingIn(layout: Layout, ledger: TrackedLedger, { policy, chosen }: Context): Version["listing"] {
  if (chosen) return ledger;
  const own = listedIn(layout.policy, ledger);
  if (own) return { ...own, spec: ledger.specs.find((spec) => isDeepStrictEqual(spec, own.spec)) };
  if (layout.policyId === undefined) return (!policy.path && listedIn(policy, ledger) && ledger) || "unlisted";
  return layout.policy && "unlisted";
}
