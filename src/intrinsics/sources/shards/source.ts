import { posix } from "node:path";
import { InvalidInput, unlessInvalid } from "../../../core/errors.js";
import { isWithin, type Snapshot } from "../../../core/snapshot.js";
import type { MeaningReader } from "../../../engine/ledger/meaning.js";
import { bannerFiles } from "../../../engine/outputs/files.js";
import type { CheckRequest } from "../../../engine/outputs/source.js";
import { findPolicy } from "../../../engine/policy/load.js";
import type { Policy } from "../../../engine/policy/policy.js";
import type { LoadedCatalog } from "../../catalog/load.js";
import { type EntryMeaning, entryMeanings } from "../../catalog/meaning.js";
import type { IntrinsicSource } from "../source.js";
import { loweredVersion } from "./lowered-version.js";
import { shardMerger } from "./mergers.js";

/** A catalog that we build from shards. Each part loads its code when it is first used, to keep start-up short. */
export function shardSource(policy: Policy): IntrinsicSource {
  const { directory } = policy.catalog;
  const load = async (snapshot: Snapshot): Promise<LoadedCatalog> =>
    (await import("../../catalog/shards.js")).loadShards(snapshot, policy);
  return {
    files: bannerFiles(policy),
    meanings: shardMeanings(directory),
    advise: (help) => help,
    requireShards() {},
    hasCatalog,
    review: async (request) => (await import("./review.js")).reviewShards(request),
    checkWorkTree: async (_, request) => (await import("../../../engine/outputs/review.js")).checkOutputs(request),
    build: async (_, request) => (await import("./plan.js")).buildFromShards(request),
    mergerOf: (path) => shardMerger(directory, path),
    pins: async (snapshot) => (await import("../../toolchain/pins.js")).readPins(snapshot, directory),
    lookUp: async (project, command) => (await import("./look-up.js")).lookUpShards(project, command),
    probe: async (checkout, request) => (await import("./probe.js")).probeShards(checkout, request),
    probeCandidate: async (checkout, request) =>
      (await import("./probe-candidate.js")).probeShardCandidate(checkout, request),
    authoring: async () => (await import("./authoring.js")).shardAuthoring,
    editableShards: load,
    async readCatalog(snapshot) {
      const { catalog, problems } = await load(snapshot);
      const fault = problems.find(({ rule }) => rule !== "catalog/unassigned");
      if (fault) throw new InvalidInput(fault);
      return catalog;
    },
  };
}

async function hasCatalog({ policy, snapshot, parents = [] }: CheckRequest): Promise<boolean> {
  for (const version of [snapshot, ...parents]) {
    if (await holdsCatalog(version, policy)) return true;
  }
  // A policy that newly points away from the catalog must not turn the check off.
  for (const parent of parents) {
    const earlier = await findPolicy(parent).catch(unlessInvalid);
    if (earlier && !earlier.generator && (await holdsCatalog(parent, earlier))) return true;
  }
  return false;
}

async function holdsCatalog(snapshot: Snapshot, { catalog, outputs }: Policy): Promise<boolean> {
  const overlay = ["overlay.toml", "overlay"].map((name) => posix.join(catalog.directory, name));
  for (const path of [...overlay, outputs.directory]) {
    if ((await snapshot.list(path)).length > 0) return true;
  }
  return false;
}

/** They are read from the shards and never from `catalog.json`, which may be stale or edited. */
function shardMeanings(directory: string): MeaningReader<EntryMeaning> {
  const versionFile = posix.join(directory, "overlay.toml");
  const shared = ["imported.json", "upstream.lock"].map((name) => posix.join(directory, name));
  return {
    ...entryMeanings,
    kind: "shards",
    paths: [posix.join(directory, "overlay"), ...shared, versionFile],
    version: { file: versionFile, compare: (before, after) => loweredVersion(versionFile, before, after) },
    required: true,
    versions(blobs) {
      const shards = [...blobs].filter(([path]) => isWithin(path, posix.join(directory, "overlay")));
      return new Map(shards.map(([path, id]) => [path, [id, ...shared.map((file) => blobs.get(file))].join(" ")]));
    },
    read: async (snapshot, files, cache) =>
      files.size === 0
        ? { meanings: [], faults: [] }
        : (await import("./meanings.js")).readMeanings(snapshot, directory, files, cache),
  };
}
