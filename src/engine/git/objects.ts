import { byText } from "../../core/memo.js";
import {
  type Commit,
  type CommitSummary,
  type GitFile,
  type GitFiles,
  type GitSnapshot,
  SUBMODULE,
  SYMLINK,
  shortId,
} from "./model.js";
import { gitSnapshot, missingObject } from "./snapshot.js";

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

/** A commit as it is stored, so with its parents even where a shallow clone lacks them. */
export interface StoredCommit extends Commit {
  tree: string;
  time: number;
  author: string;
  message: string;
}

const FOLDER = "40000";

/** Commits and trees, decoded from the objects that either back end finds. Paths are from Git's root. */
export class Objects {
  readonly commit = byText(async (id) => decodeCommit(await this.read(id)));
  private readonly tree = byText(async (id) => decodeTree(await this.read(id)));

  /** `find` gives `undefined` where there is no such object. */
  constructor(readonly find: (id: string) => Promise<GitObject | undefined>) {}

  readonly blob = async (id: string): Promise<Uint8Array> => (await this.read(id)).content;

  summaries(commits: readonly string[]): Promise<CommitSummary[]> {
    return Promise.all(commits.map(async (id) => summaryOf(await this.commit(id))));
  }

  /** Of the commits that a shallow clone lists, those that hide something. It also lists a root at the depth asked for. */
  async cutsAmong(listed: readonly string[]): Promise<Set<string>> {
    const objects = await Promise.all(listed.map(this.find));
    return new Set(objects.flatMap((object) => (object && decodeCommit(object).parents.length > 0 ? object.id : [])));
  }

  /** The files at or below some paths in a folder, which is empty or has a final slash, by their paths from it. */
  async files(commit: string, folder: string, paths: readonly string[]): Promise<Map<string, GitFile>> {
    const found = await Promise.all(paths.map((path) => this.filesAt(commit, folder + path)));
    const inside = found.flat().filter(([name]) => name.startsWith(folder));
    return new Map(inside.map(([name, file]) => [name.slice(folder.length), file]));
  }

  snapshot(commit: string, folder: string): GitSnapshot {
    const find = (path: string): Promise<GitFiles> => this.files(commit, folder, [path]);
    return { ...gitSnapshot(`commit ${shortId(commit)}`, find, this.blob), commit };
  }

  private async filesAt(commit: string, path: string): Promise<[string, GitFile][]> {
    const names = path.split("/").filter(Boolean);
    let entry: GitFile | undefined = { id: (await this.commit(commit)).tree, mode: FOLDER };
    for (const name of names) entry = entry?.mode === FOLDER ? (await this.tree(entry.id)).get(name) : undefined;
    return entry ? this.filesOf(entry, names.join("/")) : [];
  }

  private async filesOf(entry: GitFile, path: string): Promise<[string, GitFile][]> {
    if (entry.mode !== FOLDER) return [[path, entry]];
    const [found, folders]: [[string, GitFile][], Promise<[string, GitFile][]>[]] = [[], []];
    for (const [name, own] of await this.tree(entry.id)) {
      const below = path === "" ? name : `${path}/${name}`;
      if (own.mode === FOLDER) folders.push(this.filesOf(own, below));
      else found.push([below, own]);
    }
    return [found, ...(await Promise.all(folders))].flat();
  }

  private async read(id: string): Promise<GitObject> {
    const object = await this.find(id);
    if (!object) throw missingObject(id);
    return object;
  }
}

function decodeCommit({ id, content }: GitObject): StoredCommit {
  const text = decodeText(content);
  const end = `${text}\n\n`.indexOf("\n\n");
  const header = text.slice(0, end);
  return {
    id,
    tree: header.slice("tree ".length, "tree ".length + id.length),
    parents: header.match(/(?<=^parent )\w+$/gm) ?? [],
    time: Number(/^committer .*> (\d+)/m.exec(header)?.[1] ?? 0),
    author: /^author ([^<\n]*)</m.exec(header)?.[1]?.trim() ?? "",
    message: text.slice(end + 2),
  };
}

/** A commit's header may name another encoding than UTF-8. Git too takes one that it does not know for that. */
function decodeText(content: Buffer): string {
  const encoding = /\nencoding (.+)/.exec(content.toString("latin1", 0, content.indexOf("\n\n")))?.[1];
  try {
    return encoding ? new TextDecoder(encoding).decode(content) : content.toString();
  } catch {
    return content.toString();
  }
}

/** The subject is the message's first paragraph, on one line. */
function summaryOf({ id, time, author, message }: StoredCommit): CommitSummary {
  const subject = message
    .trim()
    .replace(/\n\s*\n.*/s, "")
    .replace(/(?<!\s)\s*\n/g, " ");
  return { id, date: new Date(time * 1000).toJSON()?.replace(".000Z", "Z") ?? "", author, subject };
}

/** Each entry is `MODE NAME`, a zero byte, and an ID in binary. */
function decodeTree({ id, content }: GitObject): Map<string, GitFile> {
  const entries = new Map<string, GitFile>();
  for (let at = 0; at < content.length; ) {
    const [space, zero] = [content.indexOf(" ", at), content.indexOf(0, at)];
    if (zero === -1) throw missingObject(id);
    const mode = usualMode(content.toString("latin1", at, space));
    at = zero + 1 + id.length / 2;
    entries.set(content.toString("utf8", space + 1, zero), { id: content.toString("hex", zero + 1, at), mode });
  }
  return entries;
}

/** Early versions of Git wrote modes such as `100664` and `040000`, which its commands show as today's. */
function usualMode(written: string): string {
  const bits = Number.parseInt(written, 8);
  const kind = (bits & 0o170000).toString(8);
  if ([FOLDER, SYMLINK, SUBMODULE].includes(kind)) return kind;
  return bits & 0o100 ? "100755" : "100644";
}
