import { existsSync, readFileSync, realpathSync } from "node:fs";
import { CannotCheck } from "../../core/errors.js";
import { below } from "../../core/files.js";

/** A pull request, a merge request or a merge queue. */
export interface Proposal {
  kind: "proposal";
  name: string;
  /** The target. */
  branch?: string;
  /** The target's tip, unless `isMergeBase`. */
  commit?: string;
  isMergeBase?: boolean;
  /** The job runs in a fork, so `origin` is not the target's project. */
  inFork?: boolean;
  /** The proposed commit, for an event that checks out the target in its place. */
  head?: string;
}

export interface Push {
  kind: "push";
  name: string;
  /** In full: `refs/heads/main`. */
  ref: string;
  /** Absent for a tag. */
  branch?: string;
  /** Absent for a new ref. */
  before?: string;
  isDefault: boolean;
}

/** What a CI service says that it is building. */
export type CiEvent = Proposal | Push | { kind: "other"; name: string };

type Environment = Readonly<Record<string, string | undefined>>;

/** `undefined` outside CI, and for a repository other than the one that CI checked out. */
export function readCiEvent(root: string, env: Environment = process.env): CiEvent | undefined {
  if (env.GITHUB_ACTIONS === "true" || env.GITHUB_EVENT_NAME) {
    return holds(env.GITHUB_WORKSPACE, root) ? githubEvent(env) : undefined;
  }
  return env.GITLAB_CI && holds(env.CI_PROJECT_DIR, root) ? gitlabEvent(env) : undefined;
}

function githubEvent(env: Environment): CiEvent {
  const type = env.GITHUB_EVENT_NAME;
  const field = payloadReader(env.GITHUB_EVENT_PATH);
  if (type === "merge_group") {
    const branch = branchOf(field("merge_group.base_ref"));
    return { kind: "proposal", name: "GitHub merge queue", branch, commit: commitOf(field("merge_group.base_sha")) };
  }
  const target = field("pull_request.base.ref") ?? (env.GITHUB_BASE_REF || undefined);
  const commit = commitOf(field("pull_request.base.sha"));
  if (target || commit || type?.startsWith("pull_request")) {
    const head = type === "pull_request_target" ? commitOf(field("pull_request.head.sha")) : undefined;
    return { kind: "proposal", name: "GitHub pull request", branch: target, commit, head };
  }
  const ref = field("ref") ?? env.GITHUB_REF;
  if (type !== "push" || !ref) return { kind: "other", name: `GitHub ${type ?? "Actions"} event` };
  const branch = branchOf(ref);
  const isDefault = branch !== undefined && branch === field("repository.default_branch");
  return { kind: "push", name: "GitHub push", ref, branch, before: commitOf(field("before")), isDefault };
}

function gitlabEvent(env: Environment): CiEvent {
  const target = env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME || env.CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME;
  // The target's tip is given only in merged-results pipelines. The others give the merge base.
  const tip = commitOf(env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA);
  const commit = tip ?? commitOf(env.CI_MERGE_REQUEST_DIFF_BASE_SHA);
  if (target || commit) {
    const { CI_PROJECT_ID: own, CI_MERGE_REQUEST_PROJECT_ID: targets } = env;
    const inFork = Boolean(own && targets && own !== targets);
    return {
      kind: "proposal",
      name: "GitLab merge request",
      branch: target || undefined,
      commit,
      isMergeBase: !tip,
      inFork,
    };
  }
  const branch = env.CI_COMMIT_BRANCH || undefined;
  if (!branch && !env.CI_COMMIT_TAG) return { kind: "other", name: "GitLab pipeline" };
  const ref = branch ? `refs/heads/${branch}` : `refs/tags/${env.CI_COMMIT_TAG}`;
  const isDefault = branch !== undefined && branch === env.CI_DEFAULT_BRANCH;
  return { kind: "push", name: "GitLab push", ref, branch, before: commitOf(env.CI_COMMIT_BEFORE_SHA), isDefault };
}

function payloadReader(path: string | undefined): (key: string) => string | undefined {
  let payload: unknown;
  try {
    payload = path && JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw new CannotCheck({
      message: `cannot read the event in GITHUB_EVENT_PATH: ${(error as Error).message}`,
      help: "name the base with --base-ref",
    });
  }
  return (key) => {
    const value = key.split(".").reduce((table, name) => (table as Record<string, unknown> | null)?.[name], payload);
    return typeof value === "string" && value !== "" ? value : undefined;
  };
}

/** Both services write "no commit" as zeros. */
function commitOf(text: string | undefined): string | undefined {
  return text && /^(?!0+$)[0-9a-f]{40,64}$/.test(text) ? text : undefined;
}

function branchOf(ref: string | undefined): string | undefined {
  return ref?.match(/^refs\/heads\/(.+)/)?.[1];
}

function holds(workspace: string | undefined, root: string): boolean {
  return !workspace || !existsSync(workspace) || below(realpathSync(workspace), root) !== undefined;
}
