import { basename, posix, resolve } from "node:path";
import { stringify } from "smol-toml";
import { CannotCheck } from "../core/errors.js";
import { below } from "../core/files.js";
import type { Repository } from "../engine/git/model.js";
import { mustResolve } from "../engine/git/repository.js";
import { isChosen } from "../engine/history/context.js";
import { syntaxOf } from "../engine/ledger/formats/index.js";
import type { LedgerEntry } from "../engine/policy/schema.js";
import { type OpenProject, type ProjectOptions, underPolicy } from "./open.js";

/** For a command that can work on any file of IDs, with no policy. */
export interface TableOptions {
  /** The file, relative to the current folder; with `repoRoot` or in a bare repository, relative to the root. */
  ledger?: string;
  /** Its tables to guard. Default: all. */
  table?: readonly string[];
  /** The commit from which its rows count as published. */
  start?: string;
}

/** The project under the policy that `ledger` implies, with that policy's text; with no `ledger`, the project as it is. */
export async function withTableFile(
  project: OpenProject,
  options: TableOptions & ProjectOptions,
): Promise<{ project: OpenProject; policy?: string }> {
  const entry = await describeTableFile(project, options);
  if (!entry) return { project };
  const start = options.start && (await mustResolve(await project.repository(), options.start));
  const policy = { schema: 1 as const, ...(start && { history: { start } }), ledger: [entry] };
  return { project: underPolicy(project, policy), policy: stringify(policy) };
}

/** Works out the `[[ledger]]` of a policy from the file's newest version. */
export async function describeTableFile(
  project: OpenProject,
  options: TableOptions & ProjectOptions,
): Promise<LedgerEntry | undefined> {
  const { ledger, table, start } = options;
  if (ledger === undefined) {
    if (table === undefined && start === undefined) return undefined;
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
  const { path, bytes } = await findFile(await project.repository(), ledger, options.repoRoot === undefined);
  // A ledger in our own format needs no more than its path.
  if (syntaxOf({}).parse(bytes, path).ledger) return { path };
  const { detectTables } = await import("../engine/ledger/formats/tables/detect.js");
  return detectTables(bytes, path, table);
}

async function findFile(
  repository: Repository,
  named: string,
  fromHere: boolean,
): Promise<{ path: string; bytes: Uint8Array }> {
  const { root, workTree } = repository;
  const places = [...(fromHere && workTree ? [resolve(named)] : []), resolve(root, named)];
  const paths = [...new Set(places.flatMap((place) => below(root, place) ?? []))];
  const head = await repository.resolve("HEAD");
  for (const snapshot of [workTree, head ? repository.snapshot(head) : undefined]) {
    for (const path of paths) {
      const bytes = await snapshot?.read(path);
      if (bytes) return { path, bytes };
    }
  }
  const known = head ? await repository.snapshot(head).list("") : [];
  const namesakes = known.filter((path) => posix.basename(path) === basename(named));
  throw new CannotCheck({
    message: `there is no file ${named} in ${root}`,
    help: namesakes[0] ? `did you mean ${namesakes[0]}?` : "give --ledger the path of the file that holds the IDs",
  });
}
