import { bannerFiles, generatorFiles, type OutputFiles, withGeneratedFiles } from "../engine/outputs/files.js";
import type { Policy } from "../engine/policy/policy.js";

/** What `sourceFor(policy).files` gives, for the quick path of a hook, which must not load the sources. */
export function outputFilesOf(policy: Policy): OutputFiles {
  return withGeneratedFiles(policy.generator ? generatorFiles(policy.generator) : bannerFiles(policy), policy);
}
