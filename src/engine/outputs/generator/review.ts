import { InvalidInput } from "../../../core/errors.js";
import { sameText, withLf } from "../../../core/line-ends.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { plural } from "../../../core/text.js";
import type { Generator, Policy } from "../../policy/policy.js";
import type { OutputDifference } from "../../policy/rules/generated.js";
import { changedBetween } from "../changes.js";
import { compareOutputs } from "../compare.js";
import { explainMismatches } from "../differences.js";
import { firstChange } from "../excerpt.js";
import { type OutputFiles, readAllOutputs } from "../files.js";
import type { CheckRequest, Review } from "../source.js";
import { runOtherGenerator } from "./run.js";

/** How a generator records the hashes of its inputs in its outputs. */
export interface Stamps {
  /** The outputs that their stamps give away. `changed` are inputs known to have changed, to name the one at fault. */
  stale(
    snapshot: Snapshot,
    outputs: ReadonlyMap<string, Uint8Array>,
    changed: readonly string[],
  ): Promise<OutputDifference[]>;
  of(output: Uint8Array): string | undefined;
}

interface OutputChange {
  path: string;
  old?: Uint8Array;
  now?: Uint8Array;
}

/**
 * Holds another generator's outputs against its inputs. Git and the stamps decide what they can, with no toolchain;
 * the generator runs only when inputs and outputs have changed together.
 */
export async function reviewGenerated(request: CheckRequest, generator: Generator, stamps?: Stamps): Promise<Review> {
  const {
    policy,
    snapshot,
    parents = [],
    source: { files },
  } = request;
  const outputs = await readAllOutputs(snapshot, files);
  const result = (how: string, differences: OutputDifference[], notes: string[] = []): Review => {
    const summary = `${plural(outputs.size, "output")} of ${generator.name}, ${how}`;
    return { summary, checked: { outputs: outputs.size }, problems: [], differences, notes };
  };

  const moves = await Promise.all(parents.map((parent) => changedBetween(parent, snapshot, policy.catalog.inputs)));
  // A merge that took all its inputs from one side must have that side's outputs.
  const chosen = Math.max(
    0,
    moves.findIndex((paths) => paths.length === 0),
  );
  const [before, movedInputs = []] = [parents[chosen], moves[chosen]];
  const changes = before ? await changedOutputs(before, snapshot, files) : [];
  if (outputs.size === 0 && changes.length === 0) return { ...result("", []), summary: "there are no outputs" };

  if (before && movedInputs.length === 0 && changes.length > 0 && !(await wasStale(before, files, stamps))) {
    const edits = await withoutRestorations(changes, request);
    if (edits.length > 0)
      return result(
        `against ${before.label}`,
        edits.map((change) => asHandEdit(change, policy)),
      );
    changes.length = 0;
  }
  if (stamps) {
    let stale: OutputDifference[];
    try {
      stale = await stamps.stale(snapshot, outputs, movedInputs);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      return { ...result("by their stamps", []), problems: [{ rule: "catalog/invalid", ...error.fault }] };
    }
    if (stale.length > 0) return result("by their stamps", stale);
  }
  // The stamps do not cover the generator's source or its lock, and most changes to those change no output.
  if (before && !request.rebuild && changes.length === 0 && (stamps || movedInputs.length === 0)) {
    const notes =
      movedInputs.length > 0 ? [`${movedInputs[0]} changed and no output did; ${generator.name} was not run`] : [];
    return result(`against ${before.label}${stamps ? " and by their stamps" : ""}`, [], notes);
  }
  if (request.root === undefined) {
    const note = `${generator.name} is never run here, so a hand edit beside a change to the inputs would not be seen`;
    return result(stamps ? "by their stamps" : "not rebuilt", [], [note]);
  }

  const expected = await runOtherGenerator(request, generator);
  const differences = await explainMismatches(await compareOutputs(snapshot, files, expected), {
    wasEdited({ path, actual, expected }) {
      const [has, wants] = [actual && stamps?.of(actual), stamps?.of(expected?.bytes ?? new Uint8Array())];
      // With the right stamp and the same generator, it was built from these very inputs.
      return (
        has === wants &&
        (changes.some((change) => change.path === path) || (has !== undefined && movedInputs.length === 0))
      );
    },
    before,
    total: expected.size,
  });
  return { ...result("by running it", differences), checked: { outputs: outputs.size, rebuilt: expected.size } };
}

async function changedOutputs(before: Snapshot, after: Snapshot, files: OutputFiles): Promise<OutputChange[]> {
  const paths = (await changedBetween(before, after, files.roots)).filter(files.mayBeOutput);
  const changes = await Promise.all(
    paths.map(async (path) => ({ path, old: await before.read(path), now: await after.read(path) })),
  );
  return changes.filter(
    ({ path, old, now }) => !sameText(old, now) && [old, now].some((bytes) => bytes && files.isOutput(path, bytes)),
  );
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

/** Putting an output back as it was when the inputs last changed undoes a hand edit, and is none. */
async function withoutRestorations(
  changes: OutputChange[],
  { repository, policy }: CheckRequest,
): Promise<OutputChange[]> {
  const head = await repository?.resolve("HEAD");
  if (!repository || !head) return changes;
  const last = (await repository.firstParentChanges(head, [], policy.catalog.inputs)).at(-1);
  if (!last) return changes;
  const generated = repository.snapshot(last.id);
  const restored = await Promise.all(changes.map(async ({ path, now }) => sameText(await generated.read(path), now)));
  return changes.filter((_, index) => !restored[index]);
}

function asHandEdit({ path, old, now }: OutputChange, policy: Policy): OutputDifference {
  const source = `the inputs in ${policy.catalog.directory}/`;
  if (!old) return { path, kind: "orphan", source };
  return now
    ? { path, kind: "edited", source, ...firstChange(withLf(old), withLf(now)) }
    : { path, kind: "deleted", source };
}
