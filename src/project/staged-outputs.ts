// The quick path of a hook asks this, and must not load the sources.
import type { StagedChange } from "../engine/hooks/unrelated-commit.js";
import { bannerFiles, generatorFiles, readOutputs } from "../engine/outputs/files.js";
import { lostMarkers } from "../engine/outputs/generator/past.js";
import type { Generator, Policy } from "../engine/policy/policy.js";

/** Whether a commit may change an output, of the catalog or of any generator. */
export async function touchesOutputs(commit: StagedChange, policy: Policy): Promise<boolean> {
  for (const generator of policy.generators) if (await touchesGenerated(commit, generator)) return true;
  return policy.generator ? touchesGenerated(commit, policy.generator) : touchesOurs(commit, policy);
}

/** Our outputs have folders of their own, so a file that was there already may be one, even if it has lost its banner. */
async function touchesOurs({ repository, head, changed }: StagedChange, policy: Policy): Promise<boolean> {
  const files = bannerFiles(policy);
  const paths = changed.filter(files.mayBeOutput);
  const isOld = (await Promise.all(paths.map((path) => head.read(path)))).some(Boolean);
  return isOld || (await readOutputs(repository.index(), paths, files)).size > 0;
}

/** A generator's outputs may share their folders with ordinary source, so it takes a look at a file to know. */
async function touchesGenerated({ repository, head, changed }: StagedChange, generator: Generator): Promise<boolean> {
  const files = generatorFiles(generator);
  const paths = changed.filter(files.mayBeOutput);
  const marked = await Promise.all([repository.index(), head].map((version) => readOutputs(version, paths, files)));
  return marked.some(({ size }) => size > 0) || (await lostMarkers(repository, head, paths, generator)).length > 0;
}
