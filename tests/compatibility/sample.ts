import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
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

/** A sample that has a history, which is stored as `git fast-export` wrote it. */
export function replayedRepository(release: string) {
  const repo = Sandbox.repository();
  const input = readFileSync(join(SAMPLES, release, "history.fast-import"));
  execFileSync("git", ["fast-import", "--quiet"], { cwd: repo.root, input });
  repo.git("reset", "--quiet", "--hard");
  return repo;
}
