import { posix } from "node:path";
import { CannotCheck, LedgerError } from "../../core/errors.js";
import type { MeaningReader } from "../../engine/ledger/meaning.js";
import { generatorFiles } from "../../engine/outputs/files.js";
import type { Generator, Policy } from "../../engine/policy/policy.js";
import { type RecordedMeaning, recordedMeanings } from "./cuda-oxide/adjustments.js";
import { isSelective } from "./probing.js";
import type { IntrinsicSource } from "./source.js";

/** A catalog that another generator builds, and that we guard. Its meanings are read as cuda-oxide records them. */
export function generatorSource(policy: Policy, generator: Generator): IntrinsicSource {
  const { name } = generator;
  const refuse = (message: string, help: string): never => {
    throw new CannotCheck({ message, help });
  };
  const requireShards = (command: string): never =>
    refuse(
      `\`${command}\` works on our own shards, and this catalog is built by ${name}`,
      `edit and read it as ${name} expects; check, generate, audit, log, diff, retire and reconcile work here`,
    );
  return {
    files: generatorFiles(generator),
    meanings: catalogJsonMeanings(posix.join(policy.catalog.directory, "catalog.json")),
    // `assign` reads our shards.
    advise: (help) => help.replace("run: intrinsic-ledger assign", "append its row under the next free ID"),
    afterRetiring: `now remove the entry from the inputs of ${name}, and run: intrinsic-ledger generate`,
    hasCatalog: async () => true,
    mergerOf: () => undefined,
    // Its lock is in its own format.
    pins: async () => (await import("../toolchain/pins.js")).DEFAULT_PINS,
    review: async (request) =>
      (await import("../../engine/outputs/generator/review.js")).reviewGenerated(request, generator),
    async checkWorkTree(project, request, options) {
      const { checkGeneratedWorkTree } = await import("../../engine/outputs/generator/work-tree.js");
      return checkGeneratedWorkTree(project, request, options, generator);
    },
    async build(project, request) {
      const { buildGenerated } = await import("../../engine/outputs/generator/build.js");
      return buildGenerated(project, request, [generator]);
    },
    async probe({ root }, request) {
      if (isSelective(request)) requireShards("probe");
      const { probeWithGenerator } = await import("../../engine/outputs/generator/command.js");
      return probeWithGenerator(root, generator, request.recorded);
    },
    probeCandidate: async () => requireShards("probe --candidate"),
    requireShards,
    lookUp: async (_, command) => requireShards(command),
    readCatalog: async () =>
      refuse(
        `this catalog is built by ${name}, in a format of its own`,
        "use readLedger for its IDs and signatures, and diff for its changes",
      ),
  };
}

/** A generator that we do not know may write a `catalog.json` in a format of its own, so it is not required. */
function catalogJsonMeanings(path: string): MeaningReader<RecordedMeaning> {
  return {
    ...recordedMeanings,
    kind: "catalog.json",
    paths: [path],
    required: false,
    versions: (blobs) => blobs,
    async read(snapshot, files) {
      const { readCudaOxideCatalog } = await import("./cuda-oxide/meanings.js");
      try {
        const bytes = files.size > 0 ? await snapshot.read(path) : undefined;
        return { meanings: bytes ? readCudaOxideCatalog(bytes, path) : [], faults: [] };
      } catch (error) {
        if (error instanceof LedgerError) return { meanings: [], faults: [{ path, ...error.fault }] };
        throw error;
      }
    },
  };
}
