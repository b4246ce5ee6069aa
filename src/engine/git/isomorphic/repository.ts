import * as nodeFs from "node:fs";
import { join, resolve } from "node:path";
import type { Snapshot } from "../../../core/snapshot.js";
import type { Commit, CommitSummary, FileSystem, GitFile, GitFiles, GitSnapshot, Range, Repository } from "../model.js";
import { isoDate, shortId } from "../model.js";
import { lines } from "../run.js";
import { gitSnapshot } from "../snapshot.js";
import { Disk } from "./disk.js";
import { Graph } from "./graph.js";
import { findLayout, type Layout, needsNativeGit } from "./locate.js";
import { Objects } from "./objects.js";
import { Refs } from "./refs.js";
import { Revisions } from "./revisions.js";

interface Options {
  fs?: FileSystem;
  prefix: string;
  /** Serves the index, which isomorphic-git can read wrongly without a word. */
  native?: Repository;
}

export async function openIsomorphic(root: string, { fs, prefix, native }: Options): Promise<Repository> {
  const disk = new Disk(fs ?? nodeFs);
  const layout = await findLayout(disk, root);
  const objects = await Objects.open(disk, layout.commonDir, fs ? {} : process.env);
  const shallow = lines((await disk.text(join(layout.commonDir, "shallow"))) ?? "");
  return new IsomorphicRepository(root, layout.bare ? { ...layout, prefix } : layout, disk, objects, shallow, native);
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
  /** By tree and path. Most commits share the trees on the way to a ledger. */
  private readonly listings = new Map<string, [string, GitFile][]>();

  constructor(
    readonly root: string,
    private readonly layout: Layout,
    private readonly disk: Disk,
    private readonly objects: Objects,
    private readonly shallow: readonly string[],
    private readonly native: Repository | undefined,
  ) {
    this.prefix = layout.prefix;
    this.gitDir = layout.gitDir;
    this.commonDir = layout.commonDir;
    this.workTree = layout.bare ? undefined : disk.workTree(root);
    this.graph = new Graph(objects, new Set(shallow));
    this.refs = new Refs(disk, layout);
    this.revisions = new Revisions(this.refs, objects, this.graph);
  }

  at(prefix: string): Repository {
    if (prefix === this.prefix) return this;
    const { layout, disk, objects, shallow, native } = this;
    const root = layout.bare ? this.root : resolve(this.root, this.prefix.replace(/[^/]+/g, ".."), prefix);
    return new IsomorphicRepository(root, { ...layout, prefix }, disk, objects, shallow, native?.at(prefix));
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

  async shallowCuts(): Promise<ReadonlySet<string>> {
    const cuts = new Set<string>();
    for (const id of this.shallow) if ((await this.objects.find(id)) && (await this.graph.commit(id)).cut) cuts.add(id);
    return cuts;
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
    return Promise.all(
      commits.map(async (id) => {
        const { time, author, message } = await this.graph.commit(id);
        const subject = message
          .trim()
          .replace(/\n\s*\n.*/s, "")
          .replace(/(?<!\s)\s*\n/g, " ");
        return { id, date: isoDate(time), author, subject };
      }),
    );
  }

  async filesAt(commits: readonly string[], paths: readonly string[]): Promise<GitFiles[]> {
    const found: GitFiles[] = [];
    for (const commit of commits) found.push(await this.files(commit, paths));
    return found;
  }

  private async files(commit: string, paths: readonly string[]): Promise<GitFiles> {
    const { tree } = await this.graph.commit(commit);
    const files = new Map<string, GitFile>();
    for (const path of paths) {
      for (const [name, file] of await this.list(tree, (this.prefix + path).split("/").filter(Boolean))) {
        if (name.startsWith(this.prefix)) files.set(name.slice(this.prefix.length), file);
      }
    }
    return files;
  }

  private async list(tree: string, segments: readonly string[]): Promise<[string, GitFile][]> {
    const key = [tree, ...segments].join("/");
    const known = this.listings.get(key);
    if (known) return known;
    const [first, ...rest] = segments;
    const found: [string, GitFile][] = [];
    for (const { path, oid, mode, type } of await this.objects.tree(tree)) {
      if (first !== undefined && path !== first) continue;
      if (type === "tree") for (const [name, file] of await this.list(oid, rest)) found.push([`${path}/${name}`, file]);
      else if (rest.length === 0) found.push([path, { id: oid, mode }]);
    }
    this.listings.set(key, found);
    return found;
  }

  async readBlob(id: string): Promise<Uint8Array> {
    return (await this.objects.read(id)).content;
  }

  snapshot(commit: string): GitSnapshot {
    const find = (path: string): Promise<GitFiles> => this.files(commit, [path]);
    return { ...gitSnapshot(`commit ${shortId(commit)}`, find, (id) => this.readBlob(id)), commit };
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
