import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Commit } from "./commit.js";
import { filesOf } from "./files.js";
import { isTag } from "./oracle/publication.js";
import type { Update } from "./oracle/verdicts.js";
import type { Project } from "./project.js";

/** With a fixed date, a seed gives the same commit IDs in every run. */
const DATE = "2026-01-01T00:00:00Z";
const SETTINGS = ["gc.auto=0", "maintenance.auto=false", "core.fsync=none"].flatMap((setting) => ["-c", setting]);

export const fullName = (ref: string) => `refs/${isTag(ref) ? "tags" : "heads"}/${ref}`;

class Repository {
  constructor(readonly folder: string) {}

  tryGit(...args: string[]) {
    const env = { ...process.env, GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE };
    const { status, stdout, stderr } = spawnSync("git", [...SETTINGS, ...args], { cwd: this.folder, env });
    return { passed: status === 0, output: `${stdout}${stderr}` };
  }

  git(...args: string[]) {
    const { passed, output } = this.tryGit(...args);
    if (!passed) throw new Error(`git ${args.join(" ")} failed:\n${output}`);
  }
}

export class Server extends Repository {
  readonly refs = new Map<string, Commit>();

  constructor(folder: string, main: string) {
    super(folder);
    mkdirSync(folder);
    this.git("init", "--quiet", "--bare", "--template=", `--initial-branch=${main}`);
    this.git("config", "receive.autogc", "false");
  }

  /** Lets a gate that is called directly read a push's objects, as Git's quarantine lets a hook. */
  borrowObjects(clones: readonly Clone[]) {
    const folders = clones.map(({ folder }) => `${folder}/.git/objects\n`);
    writeFileSync(join(this.folder, "objects/info/alternates"), folders.join(""));
  }
}

/** One person's clone. It remembers what it has asked of Git, so that it need not ask again. */
export class Clone extends Repository {
  readonly branches = new Map<string, Commit>();
  /** The server's refs at the last fetch or push. */
  seen = new Map<string, Commit>();
  private files = new Map<string, string>();

  constructor(
    readonly name: string,
    folder: string,
    private readonly server: Server,
    public branch: string,
  ) {
    super(folder);
    mkdirSync(folder);
    this.git("init", "--quiet", "--template=", `--initial-branch=${branch}`);
    this.git("remote", "add", "origin", server.folder);
    this.git("symbolic-ref", "refs/remotes/origin/HEAD", `refs/remotes/origin/${branch}`);
  }

  get head() {
    return this.branches.get(this.branch) as Commit;
  }

  isBehind(refs = [...this.server.refs.keys()]) {
    return refs.some((ref) => this.seen.get(ref) !== this.server.refs.get(ref));
  }

  fetch() {
    this.git("fetch", "--quiet", "--tags", "--force", "origin");
    this.seen = new Map(this.server.refs);
  }

  /** Checks out a branch at a commit, and drops whatever is staged. */
  reset(branch: string, commit: Commit) {
    this.git("checkout", "--quiet", "--force", "-B", branch, commit.id);
    this.branch = branch;
    this.branches.set(branch, commit);
    this.files = filesOf(commit.project);
  }

  /** Stages a project, as the result of a merge if there is a commit to merge. */
  stage(project: Project, merged?: Commit) {
    if (merged) this.git("merge", "--quiet", "--no-ff", "--no-commit", "--strategy=ours", merged.id);
    const files = filesOf(project);
    for (const [path, text] of files) if (this.files.get(path) !== text) this.write(path, text);
    for (const path of this.files.keys()) if (!files.has(path)) this.remove(path);
    this.files = files;
    this.git("add", "--all");
  }

  private write(path: string, text: string) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  private remove(path: string) {
    rmSync(join(this.folder, path));
    for (let at = dirname(join(this.folder, path)); readdirSync(at).length === 0; at = dirname(at)) rmdirSync(at);
  }

  /** Commits what is staged. If Git does, `commit` gets its ID and becomes the head. */
  commit(commit: Commit, message: string, ...flags: string[]) {
    const result = this.tryGit("commit", "--quiet", "--allow-empty", "--message", message, ...flags);
    if (!result.passed) return result;
    commit.id = readFileSync(join(this.folder, ".git", fullName(this.branch)), "utf8").trim();
    this.branches.set(this.branch, commit);
    return result;
  }

  push(updates: readonly Update[], ...flags: string[]) {
    const specs = updates.map(({ ref }) => `+${fullName(ref)}`);
    const result = this.tryGit("push", "--quiet", ...flags, "origin", ...specs);
    if (!result.passed || flags.includes("--dry-run")) return result;
    for (const { ref, commit } of updates) for (const refs of [this.seen, this.server.refs]) refs.set(ref, commit);
    return result;
  }
}
