import { CannotCheck, InvalidInput } from "../../../core/errors.js";
import { sameText } from "../../../core/line-ends.js";
import { once } from "../../../core/memo.js";
import { isWithin, type Snapshot } from "../../../core/snapshot.js";
import { plural } from "../../../core/text.js";
import { isGitSnapshot } from "../../git/snapshot.js";
import type { Generator } from "../../policy/policy.js";
import type { OutputDifference } from "../../policy/rules/generated.js";
import { compareOutputs } from "../compare.js";
import { explainMismatches } from "../differences.js";
import { generatorFiles, type OutputFiles, readAllOutputs } from "../files.js";
import type { CheckRequest, Review } from "../source.js";
import { changedInputs, inputsIn } from "./inputs.js";
import { changedOutputs, judgeLoneChanges, whyNeverRun } from "./lone-changes.js";
import { type InputChange, lastInputChange } from "./past.js";
import { asOutputs, Runs } from "./run.js";

/** How a generator records the hashes of its inputs in its outputs. */
export interface Stamps {
  /** The outputs that their stamps give away. `changed` are inputs known to have changed, to name the one at fault. */
  stale(
    snapshot: Snapshot,
    outputs: ReadonlyMap<string, Uint8Array>,
    changed: readonly string[],
  ): Promise<OutputDifference[]>;
  /** What a reader should know of the stamps, once they were read. */
  notes(outputs: ReadonlyMap<string, Uint8Array>): string[];
  of(output: Uint8Array): string | undefined;
}

/**
 * Holds another generator's outputs against its inputs. Git and the stamps decide what they can, with no toolchain;
 * the generator decides the rest.
 */
export async function reviewGenerated(request: CheckRequest, generator: Generator, stamps?: Stamps): Promise<Review> {
  const { policy, snapshot, parents = [] } = request;
  const files = generatorFiles(generator);
  const outputs = await readAllOutputs(snapshot, files);
  const notes: string[] = [];
  const rebuild = once(async () => (await Runs.of(request, generator)).verdict());
  const result = (how: string, differences: OutputDifference[]): Review => {
    const summary = `${plural(outputs.size, "output")} of ${generator.name}, ${how}`;
    return { summary, checked: { outputs: outputs.size }, problems: [], differences, notes };
  };

  const moves = await Promise.all(parents.map((parent) => changedInputs(parent, snapshot, generator)));
  // A merge that took all its inputs from one side must have that side's outputs.
  const chosen = Math.max(
    0,
    moves.findIndex((paths) => paths.length === 0),
  );
  const [before, movedInputs = []] = [parents[chosen], moves[chosen]];
  const changes = before ? await changedOutputs(before, snapshot, generator, request.repository) : [];
  if (outputs.size === 0 && changes.length === 0 && !(await expectsOutputs(request, generator)))
    return { ...result("", []), summary: "there are no outputs" };
  if (outputs.size + changes.length === 0 && !generator.generate) {
    const message = `${snapshot.label} has no output of ${generator.name}`;
    throw new CannotCheck({ path: policy.path, message, help: "correct its `outputs` or its `marker`" });
  }

  if (before && movedInputs.length === 0 && changes.length > 0 && !(await wasStale(before, files, stamps))) {
    const lone = await judgeLoneChanges(request, { before, changes, generator, rebuild });
    notes.push(...lone.notes);
    if (lone.edits.length > 0) return result(`against ${before.label}`, lone.edits);
    changes.length = 0;
  }
  if (stamps) {
    let stale: OutputDifference[];
    try {
      stale = await stamps.stale(snapshot, outputs, movedInputs);
      notes.push(...stamps.notes(outputs));
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      return { ...result("by their stamps", []), problems: [{ rule: "catalog/invalid", ...error.fault }] };
    }
    if (stale.length > 0) return result("by their stamps", stale);
  }
  // A commit may change the generator and leave the outputs to the next. `check` and the push then ask for them.
  const canWait = (path: string) => stamps && request.kind === "index" && !isWithin(path, policy.catalog.directory);
  if (before && !request.rebuild && outputs.size > 0 && changes.length === 0 && movedInputs.every(canWait)) {
    if (movedInputs[0]) notes.push(`${movedInputs[0]} changed and no output did; ${generator.name} was not run`);
    return result(`against ${before.label}${stamps ? " and by their stamps" : ""}`, []);
  }
  // Of several commits, a later one may have changed outputs alone, or an earlier one may have regenerated them.
  const last = once(async () => (movedInputs.length > 0 ? commitOfInputs(request, generator) : undefined));
  const settled = generator.generate ? undefined : (await last())?.after;
  if (settled) return reviewGenerated({ ...request, parents: [settled] }, generator);
  if (request.root === undefined || !generator.generate) {
    if (generator.generate || movedInputs.length > 0)
      notes.push(`${whyNeverRun(generator)}, so a stale or edited output beside a changed input may go unseen`);
    return result(stamps ? "by their stamps" : "not rebuilt", []);
  }

  const expected = asOutputs(await rebuild(), generator);
  const [moved, changed] = [new Set(movedInputs), new Set(changes.map(({ path }) => path))];
  const differences = await explainMismatches(await compareOutputs(snapshot, files, expected), {
    async wasEdited({ path, actual, expected }) {
      if (sameText(await (await last())?.before?.read(path), actual)) return false;
      const [has, wants] = [actual && stamps?.of(actual), stamps?.of(expected?.bytes ?? new Uint8Array())];
      // With the right stamp and the same generator, it was built from these very inputs.
      return has === wants && !moved.has(path) && (changed.has(path) || (has !== undefined && moved.size === 0));
    },
    before,
    total: expected.size,
  });
  return { ...result("by running it", differences), checked: { outputs: outputs.size, rebuilt: expected.size } };
}

/** The commit that brought the inputs to what the snapshot has, unless that is still to be made. */
async function commitOfInputs(
  { repository, snapshot }: CheckRequest,
  generator: Generator,
): Promise<InputChange | undefined> {
  if (!repository || generator.catalog !== undefined) return undefined;
  const tip = (isGitSnapshot(snapshot) && snapshot.commit) || (await repository.resolve("HEAD"));
  const last = tip ? await lastInputChange(repository, tip, generator) : undefined;
  return last && (await changedInputs(last.after, snapshot, generator)).length === 0 ? last : undefined;
}

/** A commit may be older than its catalog's outputs. Any other with inputs must have some, or `marker` may be misspelt. */
async function expectsOutputs({ kind, snapshot, policy }: CheckRequest, generator: Generator): Promise<boolean> {
  if (generator.catalog === undefined) return true;
  const inputs = kind === "work tree" ? await inputsIn(snapshot, generator) : [];
  return inputs.some((input) => !policy.ledgers.some(({ path }) => path === input));
}

/** If it was, or had no outputs, then outputs that change alone are catching up. */
async function wasStale(before: Snapshot, files: OutputFiles, stamps?: Stamps): Promise<boolean> {
  const outputs = await readAllOutputs(before, files);
  if (outputs.size === 0) return true;
  if (!stamps) return false;
  try {
    return (await stamps.stale(before, outputs, [])).some(({ kind }) => kind === "stale");
  } catch (error) {
    if (error instanceof InvalidInput) return true;
    throw error;
  }
}
