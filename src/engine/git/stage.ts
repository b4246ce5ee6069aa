import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { withScratchFolder } from "../../core/scratch.js";
import type { Changes } from "../../core/snapshot.js";
import { gitOptionsFor } from "./repository.js";
import { indexEntries, LIST_INDEX, lines, runGit, tryGit } from "./run.js";

/** Puts exactly this content in the index, in one step, whatever the work tree holds. It resolves a conflict too. */
export async function stageChanges(root: string, changes: Changes): Promise<void> {
  if (changes.size === 0) return;
  const git = await gitOptionsFor(root);
  const written = [...changes].flatMap(([path, content]) => (content === null ? [] : [{ path, content }]));
  const [ids, place, listing] = await Promise.all([
    withScratchFolder(async (folder) => {
      for (const [index, { content }] of written.entries()) writeFileSync(join(folder, `${index}`), content);
      const input = written.map((_, index) => `${join(folder, `${index}`)}\n`).join("");
      return lines(await runGit(["hash-object", "-w", "--no-filters", "--stdin-paths"], { ...git, input }));
    }),
    runGit(["rev-parse", "--show-object-format", "--show-prefix"], git),
    runGit(LIST_INDEX, git),
  ]);
  const [format, prefix = ""] = place.split("\n");
  const executable = new Set(indexEntries(listing).flatMap(({ path, mode }) => (mode === "100755" ? path : [])));
  const input = [
    ...[...changes.keys()].map((path) => `0 ${"0".repeat(format === "sha256" ? 64 : 40)}\t${prefix}${path}\0`),
    ...written.map(({ path }, index) => `${executable.has(path) ? 100755 : 100644} ${ids[index]}\t${prefix}${path}\0`),
  ].join("");

  for (const env of indexesOf(git.env)) {
    await runGit(["update-index", "-z", "--index-info"], { ...git, env, input });
    // Until Git has looked at the files again, its plumbing takes them for modified.
    await tryGit(["update-index", "-q", "--unmerged", "--refresh"], { ...git, env });
  }
}

/**
 * `git commit PATH` commits a temporary index, and then replaces the real one with `index.lock`. Unless that gets the
 * change too, the next commit would undo it.
 */
function indexesOf(env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv[] {
  const index = env.GIT_INDEX_FILE ?? "";
  const next = join(dirname(index), "index.lock");
  return /^next-index-\d+\.lock$/.test(basename(index)) && existsSync(next)
    ? [env, { ...env, GIT_INDEX_FILE: next }]
    : [env];
}
