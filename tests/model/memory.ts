// A repository held in memory, through which the real gates read.

import type { Cache } from "../../src/core/cache.js";
import { isWithin } from "../../src/core/snapshot.js";
import { blobId } from "../../src/engine/git/blob.js";
import type { GitFile, Range, Repository } from "../../src/engine/git/model.js";
import { gitSnapshot } from "../../src/engine/git/snapshot.js";
import { projectAt } from "../../src/project/open.js";
import type { Files, Store } from "./store.js";

export function memoryStore(): Store {
  const blobs = new Map<string, Uint8Array>();
  const commits = new Map<string, { parents: string[]; files: Map<string, GitFile> }>();
  const refs = new Map<string, string>();
  const state = { head: "", mergeHeads: [] as string[], files: new Map<string, GitFile>() };

  const stored = (files: Files) =>
    new Map(
      Object.entries(files).map(([path, text]) => {
        const bytes = Buffer.from(text);
        blobs.set(blobId(bytes), bytes);
        return [path, { id: blobId(bytes), mode: "100644" }];
      }),
    );
  const parentsOf = (id: string) => commits.get(id)?.parents ?? [];
  const reach = (tips: readonly string[]) => {
    const found = new Set(tips);
    for (const id of found) for (const parent of parentsOf(id)) found.add(parent);
    return found;
  };
  const inRange = ({ include, exclude }: Range) => {
    const [wanted, hidden] = [reach(include), reach(exclude)];
    return [...commits.keys()].filter((id) => wanted.has(id) && !hidden.has(id));
  };
  const below = (files: Map<string, GitFile> | undefined, paths: readonly string[]) =>
    [...(files ?? [])].filter(([name]) => paths.some((path) => isWithin(name, path)));
  const readBlob = async (id: string) => blobs.get(id);
  const snapshotOf = (label: string, files: () => Map<string, GitFile>) =>
    gitSnapshot(label, async (path) => below(files(), [path]), readBlob);
  const summary = (id: string) => ({ id, date: "", author: "", subject: "" });
  const resolve = (revision: string) => {
    const [, name, step, count] = /^(.*?)(?:([~^])(\d*))?$/.exec(revision);
    let id =
      name === "HEAD" ? state.head : commits.has(name) ? name : (refs.get(name) ?? refs.get(`refs/heads/${name}`));
    if (step === "^") return parentsOf(id)[Number(count || 1) - 1];
    for (let n = Number(count ?? 0); n > 0 && id; n--) [id] = parentsOf(id);
    return id;
  };

  // The gates share one cache through a whole sequence, so the oracle also holds it to giving no other verdict.
  const results = new Map<string, unknown>();
  const cache: Cache = {
    read: (key) => structuredClone(results.get(JSON.stringify(key))) as never,
    write: (key, result) => void results.set(JSON.stringify(key), structuredClone(result)),
  };
  const repository: Repository = {
    ...{ backend: "native", root: "/memory", prefix: "", gitDir: "", commonDir: "" },
    workTree: snapshotOf("the work tree", () => state.files),
    index: () => snapshotOf("the index", () => state.files),
    snapshot: (id) => snapshotOf(`commit ${id}`, () => commits.get(id).files),
    resolve: async (revision) => resolve(revision),
    refName: async (name) => (refs.has(name) ? name : undefined),
    refNames: async () => [...refs.keys()],
    damagedRefs: async () => [],
    headBranch: async () => undefined,
    at: () => repository,
    mergeHeads: async () => state.mergeHeads,
    shallowCuts: async () => new Set(),
    async mergeBases(commit, ...others) {
      const theirs = reach(others);
      const common = [...reach([commit])].filter((id) => theirs.has(id));
      const older = reach(common.flatMap(parentsOf));
      return common.filter((id) => !older.has(id));
    },
    commits: async (range) => inRange(range).map((id) => ({ id, parents: parentsOf(id) })),
    count: async (range) => inRange(range).length,
    summaries: async (ids) => ids.map(summary),
    async firstParentChanges(tip, exclude, paths) {
      const [hidden, line] = [reach(exclude), []];
      for (let id = tip; id && !hidden.has(id); [id] = parentsOf(id)) line.unshift(id);
      const textOf = (id: string) => JSON.stringify(below(commits.get(id)?.files, paths).sort());
      return line.filter((id) => textOf(id) !== textOf(parentsOf(id)[0])).map(summary);
    },
    filesAt: async (ids, paths) => ids.map((id) => new Map(below(commits.get(id).files, paths))),
    readBlob,
    changedPaths: () => Promise.reject(new Error("no gate of the model asks this")),
    isSparse: async () => false,
  };

  return {
    commit(files, parents) {
      const id = blobId(Buffer.from(`commit ${commits.size}`));
      commits.set(id, { parents, files: stored(files) });
      return id;
    },
    setRef: (ref, id) => void (id ? refs.set(ref, id) : refs.delete(ref)),
    checkOut: ([head, ...mergeHeads], files) => void Object.assign(state, { head, mergeHeads, files: stored(files) }),
    open: () => ({
      ...projectAt({ repoRoot: "/memory", fs: {} as never }),
      repository: async () => repository,
      cache: async () => cache,
    }),
    close() {},
  };
}
