import { CannotCheck } from "../../core/errors.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { type IndexStages, readStages } from "../git/conflicts.js";
import { type Repository, SYMLINK } from "../git/model.js";
import { type StoppedOperation, stoppedOperation } from "../git/operation.js";
import { gitOptionsFor, mustResolve } from "../git/repository.js";
import { type Base, type BaseOptions, findBase } from "../history/base.js";
import type { Checkout, Project } from "../outputs/project.js";
import { type Files, filesIn, publishedCommit } from "./past.js";

/**
 * What `reconcile` plans from. The sides come from commits wherever Git names them, and not from files that we may
 * have written, so a second run makes the same plan and no ID is moved twice.
 */
export interface StoppedMerge extends Checkout, IndexStages {
  repository: Repository;
  operation: StoppedOperation | undefined;
  published: Base;
  sides: Sides<Files>;
  /** Each side's files as they were when it left the published branch. */
  inherited: Sides<Files>;
  /** The index, but for its unmerged paths. */
  staged: Files;
  /** The paths that each side changed. */
  changed: Record<"ours" | "theirs", ReadonlySet<string>>;
  /** Those that either side changed since it left the published branch. */
  written: ReadonlySet<string>;
}

export async function readStoppedMerge(project: Project, options: BaseOptions): Promise<StoppedMerge> {
  const checkout = await project.checkout();
  const repository = await project.repository();
  if (!repository.workTree) {
    throw new CannotCheck({
      message: "a bare repository has no merge to mend",
      help: "run the command in a work tree",
    });
  }
  const git = await gitOptionsFor(project.root);
  const head = await mustResolve(repository, "HEAD");
  const [stages, operation, published] = await Promise.all([
    readStages(git),
    stoppedOperation(repository, head),
    findBase(project, options),
  ]);
  const at = (commit: string | undefined): Files => filesIn(project, commit);
  const staged: Files = {
    isLink: async (path) => stages.settled.get(path)?.mode === SYMLINK,
    async read(path) {
      const file = stages.settled.get(path);
      return file && repository.readBlob(file.id);
    },
  };
  // `cherry-pick -n` and `stash pop` name no commit. What they bring is in the index, as is all that an idle run mends.
  const whole = operation ? mapSides(operation, at) : { base: at(head), ours: at(head), theirs: staged };
  const sides = mapSides(
    whole,
    (files, side): Files => ({
      ...files,
      // Git's own stages know of renames, of `--mainline` and of several merge bases.
      async read(path) {
        const conflict = stages.unmerged.get(path);
        return conflict ? conflict[side] && repository.readBlob(conflict[side].id) : files.read(path);
      },
    }),
  );

  const trunk = publishedCommit(published) ?? operation?.ours ?? head;
  const forkOf = async (commit: string | undefined): Promise<string | undefined> =>
    commit && (await repository.mergeBases(commit, trunk))[0];
  const commits = operation ?? { base: head, ours: head, theirs: stages.unmerged.size > 0 ? undefined : head };
  const forks = await awaitSides(mapSides(commits, forkOf));
  const inherited = mapSides(forks, (fork) => (fork ? at(fork) : sides.base));

  const changedBy = async (side: "ours" | "theirs"): Promise<Set<string>> =>
    new Set(operation ? await repository.changedPaths(operation.base, operation[side]) : []);
  const changed = { ours: await changedBy("ours"), theirs: await changedBy("theirs") };
  const written = new Set([
    ...(await repository.changedPaths(forks.ours, commits.ours)),
    ...(await repository.changedPaths(forks.theirs ?? head, operation?.theirs)),
  ]);
  return { ...checkout, ...stages, repository, operation, published, sides, inherited, staged, changed, written };
}
