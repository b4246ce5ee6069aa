import { CannotCheck } from "../../core/errors.js";
import { type Repository, shortId } from "../git/model.js";
import { isAncestor } from "../git/range.js";
import { fetchCommand, mustResolve } from "../git/repository.js";
import { type CiEvent, type Proposal, readCiEvent } from "./ci-event.js";
import type { HistoryProject } from "./context.js";
import { branchName, findPublished } from "./published-ref.js";

/** The tip of the published branch, and how it was chosen. */
export interface Base {
  /** `undefined` only before a repository's first commit. */
  commit: string | undefined;
  name: string;
  /** `head`: nothing names a published branch. */
  source: "option" | "ci" | "policy" | "head";
  reason: string;
  /** Present when CI builds a push to the published branch. `before` is absent if the push has no known start. */
  push?: { before: string | undefined };
}

export interface BaseOptions {
  /** Default: what the CI event names, else the first of the policy's published refs that exists, else `HEAD`. */
  baseRef?: string;
}

export async function findBase(project: HistoryProject, { baseRef }: BaseOptions = {}): Promise<Base> {
  const repository = await project.repository();
  if (baseRef !== undefined) {
    return { commit: await mustResolve(repository, baseRef), name: baseRef, source: "option", reason: "as given" };
  }
  const event = readCiEvent(repository.root);
  if (event?.kind === "proposal") return proposalBase(repository, event);

  const { names, found } = await findPublished(repository, project.choice);
  if (event?.kind === "push") {
    const published = found ? [(await repository.refName(found.ref)) ?? found.ref] : names;
    if (event.isDefault || published.some((name) => branchName(name) === event.branch))
      return pushBase(repository, event);
  }
  if (found) {
    const reason = `the first of the policy's published refs that exists${event ? `; this ${event.name} names no base` : ""}`;
    return { commit: found.commit, name: found.name, source: "policy", reason };
  }
  // CI fetches one branch unless told otherwise. Falling back to HEAD there would pass every commit unread.
  if (event) throw await notFetched(repository, `the published branch (${names.join(", ")})`);
  const reason = `none of the policy's published refs exists (${names.join(", ")})`;
  return { commit: await repository.resolve("HEAD"), name: "HEAD", source: "head", reason };
}

/** For a report's notes. */
export function describeBase({ name, commit, reason }: Base): string {
  return `base: ${name}${commit && !commit.startsWith(name) ? ` (${shortId(commit)})` : ""}, ${reason}`;
}

/** The newer of the commit in the event and the fetched branch, since either can be stale. */
async function proposalBase(repository: Repository, event: Proposal): Promise<Base> {
  if (event.head) await requireCheckedOut(repository, event.head);
  const reason = `the target of this ${event.name}`;
  const named = event.commit && (await repository.resolve(event.commit));
  for (const folder of event.branch ? ["refs/remotes/upstream/", "refs/remotes/origin/", "refs/heads/"] : []) {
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

async function requireCheckedOut(repository: Repository, proposed: string): Promise<void> {
  const [commit, head] = await Promise.all([repository.resolve(proposed), repository.resolve("HEAD")]);
  if (commit && head && (await isAncestor(repository, commit, head))) return;
  throw new CannotCheck({
    message: `the pull request's commit ${shortId(proposed)} is not checked out: pull_request_target builds the target`,
    help: "run this job on the pull_request event",
  });
}

async function pushBase(repository: Repository, event: CiEvent & { kind: "push" }): Promise<Base> {
  const before = event.before && (await repository.resolve(event.before));
  const extent = before
    ? `audited from ${shortId(before)}`
    : `audited whole, as ${event.before ? `${shortId(event.before)}, its tip before, is not in this clone` : "it names no earlier tip"}`;
  const reason = `the published branch; this ${event.name} to it is ${extent}`;
  return { commit: await mustResolve(repository, "HEAD"), name: event.branch, source: "ci", reason, push: { before } };
}

async function notFetched(repository: Repository, what: string): Promise<CannotCheck> {
  const fetch = fetchCommand((await repository.shallowCuts()).size > 0);
  return new CannotCheck({
    message: `this clone lacks ${what}`,
    help: `run: ${fetch} (in CI, set fetch-depth: 0 or GIT_DEPTH: 0), or name the base with --base-ref`,
  });
}
