import { basename, posix, resolve } from "node:path";
import { stringify } from "smol-toml";
import { CannotCheck } from "../core/errors.js";
import { below } from "../core/files.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Repository } from "../engine/git/model.js";
import { mustResolve } from "../engine/git/repository.js";
import { isChosen } from "../engine/history/context.js";
import { filesAt } from "../engine/ledger/paths.js";
import type { LedgerEntry } from "../engine/policy/schema.js";
import { releaseGlobs } from "../engine/scan/refs.js";
import { type OpenProject, type ProjectOptions, underPolicy } from "./open.js";

/** For a command that can work on any file of IDs, with no policy. */
export interface TableOptions {
  /** Files or globs, relative to the current folder; with `repoRoot` or in a bare repository, relative to the root. */
  ledger?: string | readonly string[];
  /** Their tables to guard. Default: all. */
  table?: readonly string[];
  /** The commit from which their rows count as published. */
  start?: string;
}

/** The project under the policy that `ledger` implies, with that policy's text; with no `ledger`, the project as it is. */
export async function withTableFile(
  project: OpenProject,
  options: TableOptions & ProjectOptions,
): Promise<{ project: OpenProject; policy?: string }> {
  const entries = await describeTableFiles(project, options);
  if (entries.length === 0) return { project };
  const repository = await project.repository();
  const start = options.start && (await mustResolve(repository, options.start));
  const releases = releaseGlobs(await repository.refNames()).map(({ glob }) => glob);
  const history = { ...(start && { start }), ...(releases.length > 0 && { releases }) };
  const policy = { schema: 1 as const, ...(Object.keys(history).length > 0 && { history }), ledger: entries };
  return { project: underPolicy(project, policy), policy: stringify(policy) };
}

/** Works out a policy's `[[ledger]]` for each path. */
export async function describeTableFiles(
  project: OpenProject,
  options: TableOptions & ProjectOptions,
): Promise<LedgerEntry[]> {
  const { ledger = [], table, start } = options;
  const named = [ledger].flat();
  if (named.length === 0) {
    if (table === undefined && start === undefined) return [];
    throw new CannotCheck({
      message: "--table and --start go with --ledger",
      help: "name the file with --ledger FILE",
    });
  }
  if (isChosen(project.choice)) {
    throw new CannotCheck({
      message: "--ledger works out a policy, so it cannot be used with --policy or --preset",
      help: "leave one out",
    });
  }
  const repository = await project.repository();
  const { guessLedgers } = await import("./guess-ledgers.js");
  const found = await Promise.all(named.map((path) => findFiles(repository, path, options.repoRoot === undefined)));
  return guessLedgers(project, new Map(found), table);
}

/** A path from the root, and the first of the work tree and `HEAD` that has a file there. */
async function findFiles(repository: Repository, named: string, fromHere: boolean): Promise<[string, Snapshot]> {
  const { root, workTree } = repository;
  const places = [...(fromHere && workTree ? [resolve(named)] : []), resolve(root, named)];
  const paths = [...new Set(places.flatMap((place) => below(root, place) ?? []))];
  const head = await repository.resolve("HEAD");
  for (const snapshot of [workTree ?? [], head ? repository.snapshot(head) : []].flat()) {
    for (const path of paths) {
      const [first] = await filesAt(snapshot, path);
      if (first && (await snapshot.read(first))) return [path, snapshot];
    }
  }
  const known = head ? await repository.snapshot(head).list("") : [];
  const namesakes = known.filter((path) => posix.basename(path) === basename(named));
  throw new CannotCheck({
    message: `there is no file ${named} in ${root}`,
    help: namesakes[0] ? `did you mean ${namesakes[0]}?` : "give --ledger the path of the file that holds the IDs",
  });
}
