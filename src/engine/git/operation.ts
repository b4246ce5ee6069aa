import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { writeWhole } from "../../core/files.js";
import type { Repository } from "./model.js";

/** What Git stopped in the middle of, and the commits that it was merging. */
export interface StoppedOperation {
  kind: "merge" | "squash" | "rebase" | "cherry-pick" | "revert";
  base: string | undefined;
  ours: string;
  theirs: string;
}

const TODO = "rebase-merge/git-rebase-todo";

function readState(repository: Repository, name: string): string | undefined {
  const path = join(repository.gitDir, name);
  return existsSync(path) ? readFileSync(path, "latin1") : undefined;
}

export function isRebasing({ gitDir }: Repository): boolean {
  return ["rebase-merge", "rebase-apply/rebasing"].some((name) => existsSync(join(gitDir, name)));
}

export async function stoppedOperation(repository: Repository, head: string): Promise<StoppedOperation | undefined> {
  const merging = async (kind: StoppedOperation["kind"], theirs: string): Promise<StoppedOperation> => ({
    kind,
    base: (await repository.mergeBases(head, theirs))[0],
    ours: head,
    theirs,
  });
  const picking = async (kind: StoppedOperation["kind"], theirs: string, ours = head): Promise<StoppedOperation> => ({
    kind,
    base: await repository.resolve(`${theirs}^`),
    ours,
    theirs,
  });

  const [merged, ...more] = await repository.mergeHeads();
  if (more.length > 0) {
    const help = "run: git merge --abort, and merge the branches one at a time";
    throw new CannotCheck({ message: "this merge has more than two sides", help });
  }
  if (merged) return merging("merge", merged);
  const picked = await repository.resolve("CHERRY_PICK_HEAD");
  if (picked) return picking(isRebasing(repository) ? "rebase" : "cherry-pick", picked);
  const reverted = await repository.resolve("REVERT_HEAD");
  const restored = reverted && (await repository.resolve(`${reverted}^`));
  if (restored) return { kind: "revert", base: reverted, ours: head, theirs: restored };

  // REBASE_HEAD can outlive its rebase, and the step that wrote it.
  const stopped =
    readState(repository, "rebase-merge/stopped-sha") ?? readState(repository, "rebase-apply/original-commit");
  const step = stopped && (await repository.resolve(stopped.trim()));
  if (step) {
    // An `edit` step stops after its commit is made. `git rebase --continue` amends it with what is staged.
    const made = /^e(dit)? /.test(lastStep(repository)) && readState(repository, "rebase-merge/amend")?.trim();
    if (!made) return picking("rebase", step);
    const parent = made === head && (await repository.resolve(`${head}^`));
    if (parent) return picking("rebase", step, parent);
  }
  const squashed = /^commit ([\da-f]{40,})/m.exec(readState(repository, "SQUASH_MSG") ?? "")?.[1];
  return squashed ? merging("squash", squashed) : undefined;
}

function lastStep(repository: Repository): string {
  return readState(repository, "rebase-merge/done")?.trimEnd().split("\n").at(-1) ?? "";
}

/** The commits that a merge in progress is bringing in. Git has not written MERGE_HEAD yet, but names them to its children. */
export function announcedHeads(): string[] {
  return Object.keys(process.env).flatMap((name) => /^GITHEAD_([\da-f]{40,})$/.exec(name)?.[1] ?? []);
}

/** The commit that a running rebase is applying, and the tip of the branch that it rebases. */
export function rebasedCommits(repository: Repository): string[] {
  const step = /^(?:p|pick) ([\da-f]{7,})/.exec(lastStep(repository))?.[1];
  const tip = readState(repository, "rebase-merge/orig-head")?.trim();
  return step && tip ? [step, tip] : [];
}

/** The commits that a stopped rebase has yet to apply with no stop, as its list of steps names them. */
export function comingPicks(repository: Repository): string[] {
  return [...(readState(repository, TODO) ?? "").matchAll(/^(?:p|pick) ([\da-f]{4,})/gm)].map(
    (match) => match[1] as string,
  );
}

/** Makes the rebase stop after each of these commits, as `edit` in its list of steps does. */
export function stopAfter(repository: Repository, picks: readonly string[]): void {
  const todo = (readState(repository, TODO) ?? "").replace(/^(?:p|pick) ([\da-f]{4,})/gm, (step, commit) =>
    picks.includes(commit) ? `edit ${commit}` : step,
  );
  writeWhole(join(repository.gitDir, TODO), Buffer.from(todo, "latin1"));
}
