import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessCannotCheck } from "../../../core/errors.js";
import { writeWhole } from "../../../core/files.js";
import { digest } from "../../../core/hash.js";
import { sameText, withLf } from "../../../core/line-ends.js";
import { stateDirectory } from "../../../core/state.js";
import type { HistoryProject } from "../../history/context.js";
import type { Generator } from "../../policy/policy.js";
import type { Build, CheckRequest } from "../source.js";
import { runOtherGenerator } from "./run.js";

/** Runs the generator for `generate`. Its files have no checksum: one is safe to overwrite if we wrote it, or Git has it. */
export async function buildGenerated(
  project: HistoryProject,
  request: CheckRequest & { root: string },
  generator: Generator,
): Promise<Build> {
  const outputs = await runOtherGenerator(request, generator);
  // Without Git, nothing is known to be kept elsewhere, so more is saved.
  const repository = await project.repository().catch(unlessCannotCheck);
  const head = await repository?.resolve("HEAD");
  const committed = head ? repository?.snapshot(head) : undefined;
  const record = join(stateDirectory(request.root), "written");
  const written = new Set(existsSync(record) ? readFileSync(record, "utf8").split("\n") : []);
  return {
    outputs,
    isPristine: async (path, bytes) =>
      written.has(digest(withLf(bytes))) || sameText(await committed?.read(path), bytes),
    onWritten: () =>
      writeWhole(record, [...outputs.values()].map((output) => digest(withLf(output.bytes()))).join("\n")),
  };
}
