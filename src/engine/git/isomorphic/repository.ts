import * as nodeFs from "node:fs";
import { join, resolve } from "node:path";
import type { Snapshot } from "../../../core/snapshot.js";
import type { Commit, CommitSummary, FileSystem, GitFile, GitFiles, GitSnapshot, Range, Repository } from "../model.js";
import { Objects } from "../objects.js";
import { lines } from "../run.js";
import { Disk } from "./disk.js";
import { Graph } from "./graph.js";
import { findLayout, type Layout, needsNativeGit } from "./locate.js";
import { Refs } from "./refs.js";
import { Revisions } from "./revisions.js";
import { Stores } from "./stores.js";

interface Options {
  fs?: FileSystem;
  prefix: string;
  /** Serves the index, which isomorphic-git can read wrongly without a word. */
  native?: Repository;
}

export async function openIsomorphic(root: string, { fs, prefix, native }: Options): Promise<Repository> {
  const disk = new Disk(fs ?? nodeFs);
  const layout = await findLayout(disk, root);
  const stores = await Stores.open(disk, layout.commonDir, fs ? {} : process.env);
  const shallow = lines((await disk.text(join(layout.commonDir, "shallow"))) ?? "");
  return new IsomorphicRepository(root, layout.bare ? { ...layout, prefix } : layout, disk, stores, shallow, native);
}

/** The back end that needs no `git` program. */
class IsomorphicRepository implements Repository {
  readonly backend = "isomorphic";
  readonly prefix: string;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly workTree: Snapshot | undefined;
  private readonly graph: Graph;
  private readonly refs: Refs;
  private readonly revisions: Revisions;
  private readonly objects: Objects;

  constructor(
    readonly root: string,
    private readonly layout: Layout,
    private readonly disk: Disk,
    private readonly stores: Stores,
    private readonly shallow: readonly string[],
    private readonly native: Repository | undefined,
  ) {
    this.prefix = layout.prefix;
    this.gitDir = layout.gitDir;
    this.commonDir = layout.commonDir;
    this.workTree = layout.bare ? undefined : disk.workTree(root);
    this.objects = new Objects(stores.find);
    this.graph = new Graph(this.objects, new Set(shallow));
    this.refs = new Refs(disk, layout);
    this.revisions = new Revisions(this.refs, stores, this.graph);
  }

  at(prefix: string): Repository {
    if (prefix === this.prefix) return this;
    const { layout, disk, stores, shallow, native } = this;
    const root = layout.bare ? this.root : resolve(this.root, this.prefix.replace(/[^/]+/g, ".."), prefix);
    return new IsomorphicRepository(root, { ...layout, prefix }, disk, stores, shallow, native?.at(prefix));
  }

  async refNames(): Promise<string[]> {
    return (await this.refs.names()).filter((name) => /^refs\/(heads|remotes|tags)\//.test(name));
  }

  async damagedRefs(names: readonly string[]): Promise<string[]> {
    const damaged: string[] = [];
    for (const name of names) {
      if (!(await this.refs.exists(name))) continue;
      if (!(await this.revisions.withoutTags((await this.refs.find(name))?.id))) damaged.push(name);
    }
    return damaged;
  }

  async headBranch(): Promise<string | undefined> {
    return (await this.disk.text(join(this.gitDir, "HEAD")))?.match(/^ref: (\S+)/)?.[1];
  }

  resolve(revision: string): Promise<string | undefined> {
    return this.revisions.resolve(revision);
  }

  async refName(revision: string): Promise<string | undefined> {
    const name = (await this.revisions.ref(revision))?.name;
    return name?.startsWith("refs/") ? name : undefined;
  }

  async mergeHeads(): Promise<string[]> {
    return lines((await this.disk.text(join(this.gitDir, "MERGE_HEAD"))) ?? "");
  }

  shallowCuts(): Promise<ReadonlySet<string>> {
    return this.objects.cutsAmong(this.shallow);
  }

  mergeBases(commit: string, ...others: string[]): Promise<string[]> {
    return this.graph.mergeBases(commit, others);
  }

  async commits(range: Range): Promise<Commit[]> {
    return (await this.graph.range(range)).map(({ id, parents }) => ({ id, parents }));
  }

  async count(range: Range): Promise<number> {
    return (await this.graph.range(range)).length;
  }

  async firstParentChanges(
    tip: string,
    exclude: readonly string[],
    paths: readonly string[],
    most = Infinity,
  ): Promise<CommitSummary[]> {
    const excluded = await this.graph.reachable(exclude);
    const content = async (id: string | undefined): Promise<string> =>
      JSON.stringify(id ? [...(await this.files(id, paths))] : []);
    const changes: string[] = [];
    for (let id: string | undefined = tip; id && !excluded.has(id) && changes.length < most; ) {
      const { parents } = await this.graph.commit(id);
      if ((await content(id)) !== (await content(parents[0]))) changes.push(id);
      id = parents[0];
    }
    return this.summaries(changes.reverse());
  }

  summaries(commits: readonly string[]): Promise<CommitSummary[]> {
    return this.objects.summaries(commits);
  }

  async filesAt(commits: readonly string[], paths: readonly string[]): Promise<GitFiles[]> {
    const found: GitFiles[] = [];
    for (const commit of commits) found.push(await this.files(commit, paths));
    return found;
  }

  private files(commit: string, paths: readonly string[]): Promise<GitFiles> {
    return this.objects.files(commit, this.prefix, paths);
  }

  readBlob(id: string): Promise<Uint8Array> {
    return this.objects.blob(id);
  }

  snapshot(commit: string): GitSnapshot {
    return this.objects.snapshot(commit, this.prefix);
  }

  index(): GitSnapshot {
    return this.indexReader().index();
  }

  async changedPaths(from: string | undefined, to?: string): Promise<string[]> {
    if (!to) return this.indexReader().changedPaths(from);
    const before = from ? await this.files(from, [""]) : new Map<string, GitFile>();
    const after = await this.files(to, [""]);
    const differs = (path: string): boolean => JSON.stringify(before.get(path)) !== JSON.stringify(after.get(path));
    return [...new Set([...before.keys(), ...after.keys()])].filter(differs).sort();
  }

  async isSparse(path: string): Promise<boolean> {
    const patterns = await this.disk.text(join(this.gitDir, "info/sparse-checkout"));
    return patterns !== undefined && this.indexReader().isSparse(path);
  }

  private indexReader(): Repository {
    if (!this.native) throw needsNativeGit("the index");
    return this.native;
  }
}
