import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessCannotCheck } from "../../../core/errors.js";
import { writeWhole } from "../../../core/files.js";
import { digest } from "../../../core/hash.js";
import { sameText, withLf } from "../../../core/line-ends.js";
import { type Snapshot, withChanges } from "../../../core/snapshot.js";
import { stateDirectory } from "../../../core/state.js";
import type { HistoryProject } from "../../history/context.js";
import { isRead } from "../../policy/generators.js";
import type { Generator } from "../../policy/policy.js";
import { compareOutputs } from "../compare.js";
import { generatorFiles, readAllOutputs } from "../files.js";
import type { Outputs } from "../place.js";
import type { Build, CheckRequest } from "../source.js";
import { changedInputs } from "./inputs.js";
import { changedOutputs, whyNeverRun } from "./lone-changes.js";
import { asOutputs, Runs } from "./run.js";

/**
 * Runs generators in turn for `generate`, each on the files as those before it would leave them. `earlier` are the outputs
 * of the catalog. These files have no checksum: one is safe to overwrite if we wrote it, or Git has it.
 */
export async function buildGenerated(
  project: HistoryProject,
  request: CheckRequest & { root: string },
  generators: readonly Generator[],
  earlier: Outputs = new Map(),
): Promise<Build & { outputs: Outputs }> {
  // Without Git, nothing is known to be kept elsewhere, so more is saved.
  const repository = await project.repository().catch(unlessCannotCheck);
  const head = await repository?.resolve("HEAD");
  const committed = head ? repository?.snapshot(head) : undefined;
  const changed = new Map<string, Uint8Array | undefined>();
  for (const [path, output] of earlier) {
    if (!generators.some((own) => isRead(path, own))) continue;
    const bytes = await output.bytes();
    if (!sameText(bytes, await request.snapshot.read(path))) changed.set(path, bytes);
  }

  const outputs = new Map(earlier);
  const digests: string[] = [];
  const skipped: string[] = [];
  for (const generator of generators) {
    const [files, snapshot] = [generatorFiles(generator), withChanges(request.snapshot, changed)];
    const isFed = [...changed.keys()].some((path) => isRead(path, generator));
    const isRun =
      generator.generate && (isFed || !(await isLeftAlone({ ...request, repository }, generator, committed)));
    const generated = isRun
      ? await (await Runs.of({ ...request, snapshot }, generator, new Set(changed.keys()))).result()
      : await readAllOutputs(snapshot, files);
    const own = asOutputs(generated, generator);
    for (const { path } of isRun ? await compareOutputs(snapshot, files, own) : [])
      changed.set(path, generated.get(path));
    for (const [path, output] of own) outputs.set(path, output);
    if (isRun) digests.push(...[...generated.values()].map((bytes) => digest(withLf(bytes))));
    else
      skipped.push(
        generator.generate
          ? `${generator.name} was not run, since no change to its files is staged`
          : whyNeverRun(generator),
      );
  }

  const record = join(stateDirectory(request.root), `written-${digest(`${generators.map(({ outputs }) => outputs)}`)}`);
  const written = new Set(existsSync(record) ? readFileSync(record, "utf8").split("\n") : []);
  return {
    outputs,
    skipped,
    isPristine: async (path, bytes) =>
      written.has(digest(withLf(bytes))) || sameText(await committed?.read(path), bytes),
    onWritten: () => writeWhole(record, digests.join("\n")),
  };
}

/** Whether a commit would change neither its inputs nor its outputs. A catalog's is always asked, since a merge may need it. */
async function isLeftAlone(
  { kind, snapshot, repository }: CheckRequest,
  generator: Generator,
  head: Snapshot | undefined,
): Promise<boolean> {
  if (kind !== "index" || !head || generator.catalog !== undefined) return false;
  const changes = [
    await changedInputs(head, snapshot, generator),
    await changedOutputs(head, snapshot, generator, repository),
  ];
  return changes.flat().length === 0;
}
