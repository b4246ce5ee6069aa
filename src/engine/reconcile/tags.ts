import type { Fault } from "../../core/finding.js";
import { memoize } from "../../core/memo.js";
import type { Base } from "../history/base.js";
import type { LedgerFile } from "../ledger/table.js";
import { describeMove, type Move } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import type { Policy } from "../policy/policy.js";
import { filesIn, publishedCommit, readableIn } from "./past.js";

/** `v2`, `1.0` or `lib-1.2.3`. */
const VERSION_TAG = /^refs\/tags\/(?:.*\d\.\d|(?:.*[-_/])?v\d)/i;

/** Where the policy names no releases, a row that a tag like a version has may have shipped, and so must not move. */
export async function taggedMove(
  project: Project,
  { base, policy }: { base: Base; policy: Policy },
  file: LedgerFile,
  moves: readonly Move[],
): Promise<Fault | undefined> {
  if (moves.length === 0 || policy.history.releases.length > 0) return undefined;
  for (const [id, tag] of await unpublishedTags(project)(base)) {
    const rows = (await readableIn(filesIn(project, id), file))?.rows ?? [];
    const shipped = new Set(rows.map(({ abiId, catalogId }) => `${abiId} ${catalogId}`));
    const move = moves.find(({ from, catalog_id }) => shipped.has(`${from} ${catalog_id}`));
    if (move)
      return {
        path: file.path,
        message: `this merge would renumber a row that the tag ${tag} has (${describeMove(move)})`,
        help: "if that tag never shipped, delete it, or list the real releases under `history.releases`; or else choose the IDs by hand and stage the file; then run: intrinsic-ledger reconcile",
      };
  }
  return undefined;
}

/** By commit, the tags that look like versions. What the published branch's own tags have is no draft. */
const unpublishedTags = memoize((project: Project) =>
  memoize(async (base: Base): Promise<[commit: string, tag: string][]> => {
    const [repository, trunk] = [await project.repository(), publishedCommit(base)];
    const refs = (await repository.refNames()).filter((name) => VERSION_TAG.test(name));
    const commits = await Promise.all(refs.map((ref) => repository.resolve(ref)));
    const tags = new Map(
      refs.flatMap((ref, n) => (commits[n] ? [[commits[n], ref.replace("refs/tags/", "")] as const] : [])),
    );
    if (tags.size === 0) return [];
    const own = await repository.commits({ include: [...tags.keys()], exclude: trunk ? [trunk] : [] });
    return own.flatMap(({ id }) => (tags.has(id) ? [[id, tags.get(id) as string]] : []));
  }),
);
