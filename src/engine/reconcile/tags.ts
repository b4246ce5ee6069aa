import type { Fault } from "../../core/finding.js";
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
  const [repository, trunk] = [await project.repository(), publishedCommit(base)];
  const tags = new Map<string, string>();
  for (const ref of (await repository.refNames()).filter((name) => VERSION_TAG.test(name))) {
    const commit = await repository.resolve(ref);
    if (commit) tags.set(commit, ref.replace("refs/tags/", ""));
  }
  if (tags.size === 0) return undefined;
  // What the published branch's own tags have is no draft.
  const commits = await repository.commits({ include: [...tags.keys()], exclude: trunk ? [trunk] : [] });
  for (const { id } of commits.filter(({ id }) => tags.has(id))) {
    const rows = (await readableIn(filesIn(project, id), file))?.rows ?? [];
    const move = moves.find(({ from, catalog_id }) =>
      rows.some((row) => row.abiId === from && row.catalogId === catalog_id),
    );
    if (move)
      return {
        path: file.path,
        message: `this merge would renumber a row that the tag ${tags.get(id)} has (${describeMove(move)})`,
        help: "if that tag never shipped, delete it, or list the real releases under `history.releases`; or else choose the IDs by hand and stage the file; then run: intrinsic-ledger reconcile",
      };
  }
  return undefined;
}
