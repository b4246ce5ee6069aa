import { join } from "node:path";
import { getConfig } from "isomorphic-git";
import { lines } from "../run.js";
import type { Disk } from "./disk.js";
import type { Layout } from "./locate.js";

export interface Ref {
  /** The full name, after symbolic refs are followed. */
  name: string;
  id: string;
}

const MAX_SYMBOLIC_DEPTH = 5;

/** Refs and reflogs. isomorphic-git knows nothing of the folder that linked worktrees share. */
export class Refs {
  constructor(
    private readonly disk: Disk,
    private readonly layout: Layout,
  ) {}

  /** Tries a short name in Git's order. */
  async find(short: string): Promise<Ref | undefined> {
    for (const name of candidates(short)) {
      const ref = await this.read(name);
      if (ref) return ref;
    }
    return undefined;
  }

  /** Whether there is a ref of this full name, whatever it holds. */
  async exists(name: string): Promise<boolean> {
    if (!isRefName(name)) return false;
    const loose = await this.disk.text(join(this.folderOf(name), name));
    return loose !== undefined || (await this.packed()).some((line) => line.slice(41) === name);
  }

  private async read(name: string, depth = 0): Promise<Ref | undefined> {
    if (depth > MAX_SYMBOLIC_DEPTH || !isRefName(name)) return undefined;
    const loose = await this.disk.text(join(this.folderOf(name), name));
    const target = loose?.match(/^ref: (.+)/)?.[1];
    if (target) return this.read(target.trim(), depth + 1);
    const id = (loose ?? (await this.packed()).find((line) => line.slice(41) === name))?.match(/^[0-9a-f]{40}/)?.[0];
    return id ? { name, id } : undefined;
  }

  async names(): Promise<string[]> {
    const loose = await this.disk.workTree(this.layout.commonDir).list("refs");
    return [...new Set([...loose, ...(await this.packed()).map((line) => line.slice(41))])].sort();
  }

  /** What every ref points at. */
  async all(): Promise<string[]> {
    const names = ["HEAD", ...(await this.names())];
    return (await Promise.all(names.map((name) => this.read(name)))).flatMap((ref) => ref?.id ?? []);
  }

  /** Newest first. */
  async log(short: string): Promise<{ old: string; id: string; message: string }[]> {
    for (const name of candidates(short)) {
      const text = (await this.read(name)) && (await this.disk.text(join(this.folderOf(name), "logs", name)));
      if (!text) continue;
      return lines(text)
        .reverse()
        .map((line) => ({ old: line.slice(0, 40), id: line.slice(41, 81), message: line.split("\t")[1] ?? "" }));
    }
    return [];
  }

  /** The ref that a branch tracks, under the usual refspec. */
  async upstream(branch: string): Promise<Ref | undefined> {
    const name = (await this.find(branch))?.name.replace("refs/heads/", "");
    const setting = (key: string): Promise<string | undefined> =>
      getConfig({ fs: this.disk.fs as never, gitdir: this.layout.commonDir, path: `branch.${name}.${key}` });
    const [remote, merge] = [await setting("remote"), await setting("merge")];
    if (!remote || !merge) return undefined;
    return this.read(remote === "." ? merge : merge.replace("refs/heads/", `refs/remotes/${remote}/`));
  }

  private async packed(): Promise<string[]> {
    return lines((await this.disk.text(join(this.layout.commonDir, "packed-refs"))) ?? "");
  }

  private folderOf(name: string): string {
    return /^refs\/(?!bisect\/|worktree\/|rewritten\/)/.test(name) ? this.layout.commonDir : this.layout.gitDir;
  }
}

function isRefName(name: string): boolean {
  return /^(refs\/|[A-Z_]+$)/.test(name) && !/\.\.|[\0\\]/.test(name);
}

function candidates(short: string): string[] {
  const folders = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
  return [...folders.map((folder) => folder + short), `refs/remotes/${short}/HEAD`];
}
