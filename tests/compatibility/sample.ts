import { cpSync } from "node:fs";
import { join } from "node:path";
import { projectRoot, Sandbox } from "../support/sandbox.js";

/** One folder for each release that changed a format, as that release wrote it. Add folders; never edit one. */
export const SAMPLES = join(projectRoot, "tests/fixtures/formats");

export function sampleRepository(release: string) {
  const repo = Sandbox.repository();
  cpSync(join(SAMPLES, release), repo.root, { recursive: true });
  repo.commit();
  return repo;
}
