// What a merge must know of the published refs. The tip of one branch does not show every ID that is taken.

import { unlessInvalid } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { groupBy } from "../../core/group.js";
import { memoize, once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { readStored, type StoredLedger } from "../formats/index.js";
import type { Repository } from "../git/model.js";
import type { Base } from "../history/base.js";
import { givenLines } from "../history/drafts.js";
import { branchName, findRefs } from "../history/published-ref.js";
import { pendingRevision } from "../history/revision.js";
import { projectFilesAt } from "../history/whereabouts.js";
import type { Row } from "../ledger/model.js";
import { isGlob } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import { describeMove, type MergeOptions, type Move, type Side } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import type { LedgerPolicy, Policy } from "../policy/policy.js";

export type Files = Omit<Snapshot, "label" | "list">;

/** `HEAD` is the last resort for a check. In a merge it is just one of the sides, and says nothing. */
export function publishedCommit({ source, commit }: Base): string | undefined {
  return source === "head" ? undefined : commit;
}

/** The project's files in a commit, which may have them in another folder. */
export function filesIn(project: Project, commit: string | undefined): Files {
  const found = once(async () => {
    const here = pendingRevision(await project.repository(), "work tree");
    return commit === undefined ? undefined : projectFilesAt(project, commit, here);
  });
  return {
    read: async (path) => (await found())?.read(path),
    isLink: async (path) => Boolean(await (await found())?.isLink?.(path)),
  };
}

/** The same files, with other bytes at one path. */
export function withFile(files: Files, path: string, bytes: Uint8Array): Files {
  return { ...files, read: async (own) => (own === path ? bytes : files.read(own)) };
}

/** `undefined` also where the policy of today finds no rows in that version. */
export async function readableIn(files: Files | undefined, file: LedgerFile): Promise<StoredLedger | undefined> {
  const stored = await (files && readStored(file, files).catch(unlessInvalid));
  return stored?.rows.length ? stored : undefined;
}

/** Gives the options for one file of a ledger. `inherited` has each side's files as it last met the published branch. */
export type Past = (ledger: LedgerPolicy, path: string, inherited: Record<Side, Files>) => Promise<MergeOptions>;

export function pastOf(project: Project, { base, policy }: { base: Base; policy: Policy }): Past {
  const trunk = publishedCommit(base);
  const published = filesIn(project, trunk);
  const given = once(async () => {
    const others = [...base.others, ...(await forkBranches(await project.repository(), base, policy))];
    return givenLines(project, { policy, base: { ...base, others } });
  });
  const waivers = groupBy(policy.waivers, ({ rule, id }) => `${rule} ${id}`);
  const isWaived = (rule: string, { table, abiId, catalogId }: Row): boolean =>
    [abiId, catalogId].some((id) => waivers.get(`${rule} ${id}`)?.some((waiver) => (waiver.table ?? table) === table));
  return async (ledger, path, { ours, theirs }) => {
    const file = { path, spec: ledger.spec };
    return {
      published: await readableIn(published, file),
      given: trunk ? (await given())(ledger) : [],
      glob: isGlob(ledger.path) ? ledger.path : undefined,
      inherited: trunk ? { ours: await readableIn(ours, file), theirs: await readableIn(theirs, file) } : {},
      isAllowed: (rule, row) => (!ledger.released && rule !== "ledger/duplicate") || isWaived(rule, row),
    };
  };
}

/** In a fork, `upstream/main` is the published branch, and yet what `origin/main` has may have shipped too. */
async function forkBranches(repository: Repository, base: Base, policy: Policy): Promise<Base["others"]> {
  if (base.source !== "policy") return [];
  const refs = await findRefs(repository, policy.history.published, base.refs.view);
  const remoteOf = (ref = ""): string | undefined => /^refs\/remotes\/([^/]+)/.exec(ref)?.[1];
  const elsewhere = refs.filter(({ ref }) => remoteOf(ref) && remoteOf(ref) !== remoteOf(refs[0]?.ref));
  return elsewhere.map(({ name, commit }) => ({ name, commit }));
}

/**
 * A merge into the published branch itself, as by `git pull`, must not renumber that branch's own commits. They would
 * stay on its first-parent line with their old IDs, and so could never be pushed.
 */
export async function unpushable(
  repository: Repository,
  base: Base,
  path: string,
  [move]: readonly Move[],
): Promise<Fault | undefined> {
  const branch = move && (await publishedCheckout(repository)(base));
  if (!move || !branch) return undefined;
  return {
    path,
    message: `this merge would renumber a row that is committed on ${branch} itself (${describeMove(move)}), and could then not be pushed`,
    help: "run: git merge --abort, and then: git pull --rebase",
  };
}

/** The name of the current branch, if pushing it would move the published one. */
const publishedCheckout = memoize((repository: Repository) =>
  memoize(async (base: Base): Promise<string | undefined> => {
    const [head, ref] = await Promise.all([repository.headBranch(), repository.refName(base.name)]);
    if (!head || !ref?.startsWith("refs/remotes/") || branchName(ref) !== branchName(head)) return undefined;
    const pushedTo = await repository.resolve(`refs/remotes/origin/${branchName(head)}`);
    return (pushedTo ?? base.commit) === base.commit ? branchName(head) : undefined;
  }),
);
