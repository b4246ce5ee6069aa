import { CannotCheck, unlessCannotCheck } from "../../core/errors.js";
import { type Repository, shortId } from "../git/model.js";
import { isAncestor } from "../git/range.js";
import { fetchCommand, mustResolve } from "../git/repository.js";
import type { Release } from "../judge/graph.js";
import { presetPolicy } from "../policy/presets.js";
import { type CiEvent, type Proposal, type Push, readCiEvent } from "./ci-event.js";
import type { HistoryProject } from "./context.js";
import type { RefDemand } from "./published-ref.js";
import { branchName, findPublished, type PublishedRefs, shortName, viewOf } from "./published-ref.js";
import { currentRevision } from "./revision.js";

/** The tip of the published branch, and how it was chosen. */
export interface Base {
  /** `undefined` only before a repository's first commit. */
  commit: string | undefined;
  name: string;
  /** `head`: nothing names a published branch. */
  source: "option" | "ci" | "policy" | "head";
  reason: string;
  /** The other branches whose IDs are published. */
  others: readonly Release[];
  /** What the gate makes of a policy that names no existing branch. */
  refs: RefDemand;
  /** Present when CI builds a push to the published branch. `before` is absent if the push has no known start. */
  push?: { before: string | undefined };
  /** Present when CI builds a push to any other ref, which may be a release. */
  otherPush?: Push;
}

type Choice = Omit<Base, "others" | "refs">;

export interface BaseOptions {
  /** Default: what the CI event names, else the first of the policy's published refs that exists, else `HEAD`. */
  baseRef?: string;
}

/** For a job that no CI service describes. */
export interface JobOptions extends BaseOptions {
  job?: CiEvent;
}

export async function findBase(project: HistoryProject, { baseRef, job }: JobOptions = {}): Promise<Base> {
  const repository = await project.repository();
  const told = async (): Promise<CiEvent | undefined> => readCiEvent(repository.root);
  // Naming the base is the way round an event that cannot be read.
  const event = (await (baseRef === undefined ? told() : told().catch(unlessCannotCheck))) ?? job;
  if (event?.kind === "proposal" && event.head) await requireCheckedOut(repository, event.head, TARGET_BUILT);
  const base = await (baseRef === undefined ? impliedBase(project, event) : givenBase(repository, baseRef, event));
  return event && !base.push ? unlessLanded(repository, base, event) : base;
}

/**
 * A job on a commit that the base already has would compare it with itself. So it is judged as the push that brought
 * it: on main, with `origin/main` as the base, that is from the event's earlier tip, or else all of history.
 */
async function unlessLanded(repository: Repository, base: Base, event: CiEvent): Promise<Base> {
  const head = await repository.resolve("HEAD");
  if (!head || !base.commit || !(await isAncestor(repository, head, base.commit))) return base;
  // A new branch or tag at a published commit brings nothing.
  if (event.kind === "push" && event.branch !== branchName((await repository.refName(base.name)) ?? "")) return base;
  const before = event.kind === "push" ? event.before : event.kind === "proposal" ? event.commit : undefined;
  // An event whose base is not here is about another repository in the same workspace.
  if (event.kind === "proposal" && base.source === "option" && !(await repository.resolve(before ?? ""))) return base;
  const ref = event.kind === "push" ? event.ref : base.name;
  return { ...(await pushBase(repository, { name: event.name, ref, before })), others: base.others, refs: base.refs };
}

async function givenBase(repository: Repository, name: string, event: CiEvent | undefined): Promise<Base> {
  const commit = await mustResolve(repository, name);
  const refs: RefDemand = { view: viewOf(repository), missing: "if changed" };
  const otherPush = event?.kind === "push" ? event : undefined;
  return { commit, name, source: "option", reason: "as given", others: [], refs, otherPush };
}

async function impliedBase(project: HistoryProject, event: CiEvent | undefined): Promise<Base> {
  const repository = await project.repository();
  const view = viewOf(repository);
  const published = await findPublished(project, view, await currentRevision(repository));
  const { names, found, others } = published;
  if (!event) return { ...(await localBase(repository, published)), others, refs: { view, missing: "warning" } };

  // The event may name a default branch that the preset's list lacks, and that is no fault of a policy.
  const isUsual = names.join() === presetPolicy("default").history.published.join();
  const refs: RefDemand = {
    view,
    missing: isUsual ? "if changed" : "error",
    assumed: event.kind === "other" ? undefined : event.branch,
  };
  const isPublished = (branch: string | undefined): boolean =>
    (found ? [found.ref] : names).some((name) => branchName(name) === branch);
  if (event.kind === "proposal") {
    // A change to a maintenance branch must not clash with the published one either. A fork's own is not that.
    const main =
      found && !isPublished(event.branch) && !event.inFork ? [{ name: found.name, commit: found.commit }] : [];
    return { ...(await proposalBase(repository, event)), others: main, refs };
  }
  if (event.kind === "push" && (event.isDefault || isPublished(event.branch)))
    return { ...(await pushBase(repository, event)), others: [], refs };
  // CI fetches one branch unless told otherwise. Falling back to HEAD there would pass every commit unread.
  if (!found) throw await notFetched(repository, `the published branch (${names.join(", ")})`);
  const base = await localBase(repository, published);
  const otherPush = event.kind === "push" ? event : undefined;
  return { ...base, reason: `${base.reason}; this ${event.name} names no base`, others, refs, otherPush };
}

async function localBase(repository: Repository, { names, found }: PublishedRefs): Promise<Choice> {
  if (found) {
    const isNamed = names.includes(found.name);
    const reason = isNamed
      ? "the first of the policy's published refs that exists"
      : "since none of the policy's published refs exists";
    return { commit: found.commit, name: found.name, source: "policy", reason };
  }
  const reason = `none of the policy's published refs exists (${names.join(", ")})`;
  return { commit: await repository.resolve("HEAD"), name: "HEAD", source: "head", reason };
}

/** For a report's notes. */
export function describeBase({ name, commit, reason }: Base): string {
  return `base: ${name}${commit && !commit.startsWith(name) ? ` (${shortId(commit)})` : ""}, ${reason}`;
}

/** The newer of the commit in the event and the fetched branch, since either can be stale. */
async function proposalBase(repository: Repository, event: Proposal): Promise<Choice> {
  const reason = `the target of this ${event.name}`;
  const named = event.commit && (await repository.resolve(event.commit));
  // In a fork, a branch of the target's name is the fork's own, and may be the very one that is proposed.
  const folders = ["refs/remotes/upstream/", ...(event.inFork ? [] : ["refs/remotes/origin/", "refs/heads/"])];
  for (const folder of event.branch ? folders : []) {
    const commit = await repository.resolve(folder + event.branch);
    if (commit && (!named || (await isAncestor(repository, named, commit)))) {
      return { commit, name: (folder + event.branch).replace(/^refs\/\w+\//, ""), source: "ci", reason };
    }
  }
  // A merge base does not show which IDs the target has given out since.
  if (event.isMergeBase && event.branch) {
    const { fault } = await notFetched(repository, `the tip of ${event.branch}, ${reason}`);
    throw new CannotCheck({ ...fault, help: `${fault.help}; in a fork, fetch the target's project as \`upstream\`` });
  }
  if (named) return { commit: named, name: event.branch ?? shortId(named), source: "ci", reason };
  throw await notFetched(repository, `${reason} (${event.branch ?? event.commit ?? "not named"})`);
}

const TARGET_BUILT = "pull_request_target builds the target, so run this job on the pull_request event";

export async function requireCheckedOut(repository: Repository, proposed: string, help: string): Promise<void> {
  const [commit, head] = await Promise.all([repository.resolve(proposed), repository.resolve("HEAD")]);
  if (commit && head && (await isAncestor(repository, commit, head))) return;
  throw new CannotCheck({ message: `${proposed} is to be judged, and is not checked out`, help });
}

type RefMove = Pick<Push, "name" | "ref" | "before">;

/** The commit that a pushed ref named before; `undefined` if it is new. Throws if that commit was not fetched. */
export async function tipBefore(repository: Repository, event: RefMove): Promise<string | undefined> {
  if (!event.before) return undefined;
  const before = await repository.resolve(event.before);
  if (before) return before;
  const shallow = (await repository.shallowCuts()).size > 0;
  throw new CannotCheck({
    message: `this clone lacks ${shortId(event.before)}, the tip of ${shortName(event.ref)} before this ${event.name}, and cannot tell what it published`,
    help: `run: git fetch${shallow ? " --unshallow" : ""} origin ${event.before} (a forced push leaves it on no branch)`,
  });
}

async function pushBase(repository: Repository, event: RefMove): Promise<Choice> {
  const before = await tipBefore(repository, event);
  const extent = before ? `audited from ${shortId(before)}` : "audited whole, as it names no earlier tip";
  const reason = `the published branch; this ${event.name} is ${extent}`;
  return {
    commit: await mustResolve(repository, "HEAD"),
    name: shortName(event.ref),
    source: "ci",
    reason,
    push: { before },
  };
}

async function notFetched(repository: Repository, what: string): Promise<CannotCheck> {
  const fetch = fetchCommand((await repository.shallowCuts()).size > 0);
  return new CannotCheck({
    message: `this clone lacks ${what}`,
    help: `run: ${fetch} (in CI, set fetch-depth: 0 or GIT_DEPTH: 0), or name the base with --base-ref`,
  });
}
