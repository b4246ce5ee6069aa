import { InvalidInput } from "../../core/errors.js";
import { byText, memoize } from "../../core/memo.js";
import { inFolder, type Snapshot } from "../../core/snapshot.js";
import type { Repository } from "../git/model.js";
import { latestChanges } from "../git/range.js";
import { PENDING } from "../judge/model.js";
import { filesAt } from "../ledger/paths.js";
import { findPolicy, loadPolicy } from "../policy/load.js";
import { type LedgerPolicy, POLICY_PATH, type Policy } from "../policy/policy.js";
import { presetFor, presetNames, presetPolicy } from "../policy/presets.js";
import { type HistoryProject, isChosen } from "./context.js";
import { findMoved } from "./moves.js";
import { type Revision, revisionOf } from "./revision.js";

/**
 * The policy by which a change is judged: the caller's, else the published commit's, so that a change cannot excuse
 * itself, else the change's own. Where there is none, it is the preset whose ledger the history once had.
 */
export async function policyOf(
  project: HistoryProject,
  published: string | undefined,
  end: Revision | undefined,
): Promise<Policy> {
  if (isChosen(project.choice)) return loadPolicy([], project.choice);
  const repository = await project.repository();
  const theirs = published && (await policyAt(repository)(published));
  if (theirs) return theirs;
  const head = end?.id === PENDING ? await repository.resolve("HEAD") : undefined;
  const own =
    (end && (await findPolicy(inFolder(end.snapshot, repository.prefix)))) ??
    (head && (await policyAt(repository)(head)));
  if (own) return (published && end && (await movedPolicy(repository, published, end, own))) || own;
  const tip = published ?? head ?? (end?.id === PENDING ? undefined : end?.id);
  for (const policy of presetNames().map(presetPolicy)) {
    const paths = policy.ledgers.map(({ path }) => path);
    if (tip && (await repository.firstParentChanges(tip, [], paths, 1)).length > 0) return policy;
  }
  return presetPolicy("default");
}

/** A commit's policy. One that cannot be read gives way to the last that could, or nothing could ever mend it. */
const policyAt = memoize((repository: Repository) =>
  byText(async (commit): Promise<Policy | undefined> => {
    const latest = await readable(repository.snapshot(commit));
    if (latest !== "broken") return latest;
    for await (const id of latestChanges(repository, commit, [POLICY_PATH])) {
      const earlier = await readable(repository.snapshot(id));
      if (earlier && earlier !== "broken") return earlier;
    }
    return presetFor(repository.snapshot(commit));
  }),
);

function readable(snapshot: Snapshot): Promise<Policy | "broken" | undefined> {
  return findPolicy(snapshot).catch((error) => (error instanceof InvalidInput ? "broken" : Promise.reject(error)));
}

/** The published commit's policy, where that has the project in another folder. */
async function movedPolicy(
  repository: Repository,
  published: string,
  end: Revision,
  own: Policy,
): Promise<Policy | undefined> {
  const [ledger] = own.ledgers as [LedgerPolicy];
  const home = {
    folder: repository.prefix,
    path: (await filesAt(inFolder(end.snapshot, repository.prefix), ledger.path))[0] ?? "",
  };
  const moved = await findMoved(repository, { ledger, holder: end, home, other: revisionOf(repository, published) });
  return moved && policyAt(repository.at(moved.folder))(published);
}
