import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { byText } from "../../../core/memo.js";
import { isWithin, type Snapshot } from "../../../core/snapshot.js";
import { workTree } from "../../../core/work-tree.js";
import type { Commit, CommitSummary, GitFiles, GitSnapshot, Range, Repository } from "../model.js";
import { Objects } from "../objects.js";
import { type GitOptions, type GitResult, gitFailed, lines, records, runGit, tryGit } from "../run.js";
import { missingObject } from "../snapshot.js";
import { indexSnapshot } from "./index-snapshot.js";
import type { GitLocation } from "./locate.js";
import { ObjectReader } from "./object-reader.js";

const DIFF = ["-r", "-z", "--no-renames", "--ignore-submodules=none"];
const MOST_PATHS = 32;

/** The back end that runs the `git` program. It uses plumbing alone, whose output no user's setting changes. */
export class NativeRepository implements Repository {
  readonly backend = "native";
  readonly prefix: string;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly workTree: Snapshot | undefined;
  private readonly options: GitOptions;
  private readonly objects: Objects;
  private readonly answers = byText((args) => tryGit(args.split("\0"), this.options));
  private listed: { bytes: Buffer; index: GitSnapshot } | undefined;

  constructor(
    readonly root: string,
    private readonly location: GitLocation,
    /** The same repository from another folder, whose process it shares. */
    sibling?: NativeRepository,
  ) {
    this.prefix = location.prefix;
    this.gitDir = location.gitDir;
    this.commonDir = location.commonDir;
    this.workTree = location.bare ? undefined : workTree(root);
    const env = {
      ...location.env,
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_GRAFT_FILE: join(location.gitDir, "no-grafts"),
      GIT_OPTIONAL_LOCKS: "0",
      GIT_LITERAL_PATHSPECS: "1",
      GIT_GLOB_PATHSPECS: "0",
      GIT_ICASE_PATHSPECS: "0",
      GIT_FLUSH: "0",
    };
    this.options = { cwd: location.top, env };
    this.objects = sibling?.objects ?? new Objects(new ObjectReader(this.options).read);
  }

  readonly at = byText((prefix): Repository => {
    if (prefix === this.prefix) return this;
    const { location } = this;
    return new NativeRepository(
      location.bare ? this.root : resolve(location.top, prefix),
      { ...location, prefix },
      this,
    );
  });

  refNames(): Promise<string[]> {
    return this.refsWithin(["refs/heads", "refs/remotes", "refs/tags"]);
  }

  async damagedRefs(names: readonly string[]): Promise<string[]> {
    if (names.length === 0) return [];
    const existing = (await this.refsWithin(names)).filter((name) => names.includes(name));
    const objects = await Promise.all(existing.map((name) => this.objects.find(`${name}^{}`)));
    return existing.filter((_, n) => !objects[n]);
  }

  /** Git names a ref whose file is empty or garbled only in a warning. */
  private async refsWithin(folders: readonly string[]): Promise<string[]> {
    const args = ["for-each-ref", "--format=%(refname)", ...folders];
    const { status, stdout, stderr } = await this.askOfRefs(args);
    if (status !== 0) throw gitFailed(args, stderr);
    const garbled = stderr.match(/(?<=ignoring broken ref )\S+/g) ?? [];
    return [...lines(stdout.toString()), ...garbled];
  }

  async headBranch(): Promise<string | undefined> {
    const { status, stdout } = await this.askOfRefs(["symbolic-ref", "--quiet", "HEAD"]);
    return status === 0 ? stdout.toString().trim() : undefined;
  }

  /** No command moves a ref, and a push asks the same for each of its own. */
  private askOfRefs(args: readonly string[]): Promise<GitResult> {
    return this.answers(args.join("\0"));
  }

  /** Runs Git at its own root. */
  git(args: readonly string[], input?: string): Promise<string> {
    return runGit(args, { ...this.options, input });
  }

  pathspec(paths: readonly string[]): string[] {
    return ["--", ...paths.map((path) => this.prefix + path || ".")];
  }

  async resolve(revision: string): Promise<string | undefined> {
    if (!/^[^\0\n^]+[^\0\n]*$/.test(revision)) return undefined;
    // `:/text` and `@{…}` go to a process of their own: the first takes no suffix, and the second can end Git.
    const name = /^:|@\{/.test(revision) ? await this.revParse(revision) : revision;
    return name && (await this.objects.find(`${name}^{commit}`))?.id;
  }

  async refName(revision: string): Promise<string | undefined> {
    const name = await this.revParse(revision, "--symbolic-full-name");
    return name?.startsWith("refs/") ? name : undefined;
  }

  private async revParse(revision: string, ...flags: string[]): Promise<string | undefined> {
    if (revision.startsWith("-") || revision.includes("\0")) return undefined;
    const { status, stdout } = await tryGit(["rev-parse", "--verify", "--quiet", ...flags, revision], this.options);
    return status === 0 ? stdout.toString().trim() : undefined;
  }

  async mergeHeads(): Promise<string[]> {
    return linesOfFile(join(this.gitDir, "MERGE_HEAD"));
  }

  shallowCuts(): Promise<ReadonlySet<string>> {
    return this.objects.cutsAmong(linesOfFile(this.options.env?.GIT_SHALLOW_FILE ?? join(this.commonDir, "shallow")));
  }

  async mergeBases(commit: string, ...others: string[]): Promise<string[]> {
    if (others.includes(commit)) return [commit];
    if (others.length === 0) return [];
    return [...(await this.basesOf([commit, ...others].join(" ")))];
  }

  /** A merge asks about the same commits several times. */
  private readonly basesOf = byText(async (commits) => {
    const args = ["merge-base", "--all", "--end-of-options", ...commits.split(" ")];
    const { status, stdout, stderr } = await tryGit(args, this.options);
    if (status !== 0 && (status !== 1 || stderr.includes("error:"))) throw gitFailed(args, stderr);
    return lines(stdout.toString()).sort();
  });

  async commits(range: Range): Promise<Commit[]> {
    return lines(await this.revList(range, ["--parents", "--topo-order", "--reverse"])).map((line) => {
      const [id = "", ...parents] = line.split(" ");
      return { id, parents };
    });
  }

  async count(range: Range): Promise<number> {
    return Number(await this.revList(range, ["--count"]));
  }

  async firstParentChanges(
    tip: string,
    exclude: readonly string[],
    paths: readonly string[],
    most = -1,
  ): Promise<CommitSummary[]> {
    const flags = [
      "--first-parent",
      "--reverse",
      `--max-count=${most}`,
      ...this.pathspec(most < 0 ? widened(paths) : paths),
    ];
    return this.summaries(lines(await this.revList({ include: [tip], exclude }, flags)));
  }

  summaries(commits: readonly string[]): Promise<CommitSummary[]> {
    return this.objects.summaries(commits);
  }

  private async revList({ include, exclude }: Range, flags: readonly string[]): Promise<string> {
    if (include.every((id) => exclude.includes(id))) return "";
    const revisions = [...include, ...exclude.map((id) => `^${id}`)];
    return this.git(["rev-list", "--stdin", ...flags], `${revisions.join("\n")}\n`);
  }

  /** Lists the first commit, then takes each as a change to the one before: one process for any number. */
  async filesAt(
    commits: readonly string[],
    paths: readonly string[],
    wanted = (_path: string) => true,
  ): Promise<GitFiles[]> {
    const [first, ...rest] = new Set(commits);
    if (first === undefined) return [];
    const pairs = rest.map((id, n) => `${id} ${rest[n - 1] ?? first}\n`).join("");
    const [start, output] = await Promise.all([
      this.objects.files(first, this.prefix, paths),
      pairs &&
        this.git(["diff-tree", "--stdin", "--always", "--raw", ...DIFF, ...this.pathspec(widened(paths))], pairs),
    ]);
    const isAsked = byText((path) => wanted(path) && paths.some((root) => isWithin(path, root)));
    let files = new Map([...start].filter(([path]) => wanted(path)));
    const found = new Map([[first, files]]);
    const items = records(output);
    for (let at = 0; at < items.length; ) {
      const commit = items[at++] as string;
      const unchanged = files;
      while (items[at]?.startsWith(":")) {
        const [, mode = "", , id = "", status] = (items[at++] as string).split(" ");
        const path = (items[at++] as string).slice(this.prefix.length);
        if (!isAsked(path)) continue;
        if (files === unchanged) files = new Map(files);
        if (status === "D") files.delete(path);
        else files.set(path, { id, mode });
      }
      found.set(commit, files);
    }
    return commits.map((commit) => {
      const listed = found.get(commit);
      if (!listed) throw missingObject(commit);
      return listed;
    });
  }

  readBlob(id: string): Promise<Uint8Array> {
    return this.objects.blob(id);
  }

  snapshot(commit: string): GitSnapshot {
    return this.objects.snapshot(commit, this.prefix);
  }

  index(): GitSnapshot {
    if (!this.workTree) throw noIndex();
    // A hook asks several times, and a large index is slow to list.
    const path = this.location.env.GIT_INDEX_FILE ?? join(this.gitDir, "index");
    const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
    if (!this.listed?.bytes.equals(bytes)) this.listed = { bytes, index: indexSnapshot(this) };
    return this.listed.index;
  }

  async changedPaths(from: string | undefined, to?: string): Promise<string[]> {
    if (!to && !this.workTree) throw noIndex();
    if (to && to === from) return [];
    const old = from ?? (await this.git(["hash-object", "-t", "tree", "--stdin"])).trim();
    const command = to ? ["diff-tree"] : ["diff-index", "--cached", "--ita-invisible-in-index"];
    const trees = ["--end-of-options", old, ...(to ? [to] : [])];
    const output = await this.git([...command, "--name-only", ...DIFF, ...trees, ...this.pathspec([""])]);
    return [...new Set(records(output).map((path) => path.slice(this.prefix.length)))].sort();
  }

  async isSparse(path: string): Promise<boolean> {
    return (await this.git(["ls-files", "-t", "-z", ...this.pathspec([path])])).startsWith("S ");
  }
}

/**
 * Git tries every path on every entry of the trees that it opens, so it is given the folders of very many. For 660 paths
 * in 6,400 commits, that takes a twentieth of the time.
 */
function widened(paths: readonly string[], depth = 8): readonly string[] {
  if (paths.length <= MOST_PATHS || depth === 0) return paths;
  return widened([...new Set(paths.map((path) => path.split("/", depth).join("/")))], depth - 1);
}

function linesOfFile(path: string): string[] {
  return existsSync(path) ? lines(readFileSync(path, "utf8")) : [];
}

function noIndex(): CannotCheck {
  return new CannotCheck({ message: "a bare repository has no index", help: "run the command in a work tree" });
}
