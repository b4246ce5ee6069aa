import { posix } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { gateReport } from "../../../core/report.js";
import type { Generator, Policy } from "../../../engine/policy/policy.js";
import { generatorSource } from "../generator.js";
import { isSelective } from "../probing.js";
import type { IntrinsicSource } from "../source.js";

/** A generator whose outputs we can read. Each part loads its code when it is first used, to keep start-up short. */
export function cudaOxideSource(policy: Policy, generator: Generator): IntrinsicSource {
  const { name } = generator;
  const guarded = generatorSource(policy, generator);
  const requireShards = (command: string): never => {
    throw new CannotCheck({
      message: `\`${command}\` works on our own shards, and this catalog is built by ${name}`,
      help: `edit its inputs as ${name} expects, then run: intrinsic-ledger sync`,
    });
  };
  return {
    ...guarded,
    requireShards,
    advise: (help) => help,
    meanings: { ...guarded.meanings, required: true },
    mergerOf(path) {
      const isEvidence = posix.dirname(path) === posix.join(policy.catalog.directory, "evidence");
      if (!isEvidence || !path.endsWith(".json")) return undefined;
      return {
        handWritten: true,
        merge: async (texts, means) => (await import("./merge-evidence.js")).mergeEvidence(texts, means, path),
      };
    },
    pins: async (snapshot) => (await import("./pins.js")).readPins(snapshot, policy),
    async review(request) {
      const { reviewGenerated } = await import("../../../engine/outputs/generator/review.js");
      return reviewGenerated(request, generator, (await import("./stamps.js")).cudaOxideStamps(policy));
    },
    authoring: async () => (await import("./evidence/authoring.js")).overlayAuthoring(generator),
    lookUp: async (project) => (await import("./look-up.js")).lookUpRecorded(project),
    async readCatalog(snapshot) {
      const { openRecordedCatalog } = await import("./look-up.js");
      return (await openRecordedCatalog(snapshot, policy)).catalog;
    },
    async probe(checkout, request) {
      if (request.record || request.measure) requireShards(`probe --${request.record ? "record" : "measure"}`);
      if (generator.probe && !isSelective(request)) return guarded.probe(checkout, request);
      if (request.recorded) {
        return gateReport("probe", "not run", { notes: [`llc did not run: only ${name} can check its evidence`] });
      }
      return (await import("./proofs/run.js")).probeFiles(checkout, request);
    },
    probeCandidate: async (checkout, request) =>
      (await import("./proofs/run.js")).probeFileOn(checkout, generator, request),
  };
}
