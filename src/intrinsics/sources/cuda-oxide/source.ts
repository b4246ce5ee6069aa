import { CannotCheck } from "../../../core/errors.js";
import type { Generator, Policy } from "../../../engine/policy/policy.js";
import { generatorSource } from "../generator.js";
import type { IntrinsicSource } from "../source.js";

/** A generator whose outputs we can read. Each part loads its code when it is first used, to keep start-up short. */
export function cudaOxideSource(policy: Policy, generator: Generator): IntrinsicSource {
  const { name } = generator;
  return {
    ...generatorSource(policy, generator),
    async review(request) {
      const { reviewGenerated } = await import("../../../engine/outputs/generator/review.js");
      return reviewGenerated(request, generator, (await import("./stamps.js")).cudaOxideStamps(policy));
    },
    lookUp: async (project) => (await import("./look-up.js")).lookUpRecorded(project),
    async readCatalog(snapshot) {
      const { openRecordedCatalog } = await import("./look-up.js");
      return (await openRecordedCatalog(snapshot, policy)).catalog;
    },
    requireShards(command) {
      throw new CannotCheck({
        message: `\`${command}\` works on our own shards, and this catalog is built by ${name}`,
        help: `edit the inputs as ${name} expects, then run: intrinsic-ledger generate`,
      });
    },
  };
}
