import { InvalidInput } from "../../../core/errors.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { plural } from "../../../core/text.js";
import { staleByStamps, stampOf } from "../../../intrinsics/sources/cuda-oxide/stamps.js";
import type { Generator, Policy } from "../../policy/policy.js";
import { outputRoots } from "../../policy/resolve.js";
import type { OutputDifference } from "../../policy/rules/generated/difference.js";
import { changedBetween } from "../changes.js";
import type { Review, Subject } from "../check-request.js";
import { compareOutputs } from "../compare.js";
import { explainMismatches } from "../differences.js";
import { firstChange } from "../excerpt.js";
import { isOutput, mayBeOutput, outputCandidates, outputText, readOutputs, sameText } from "../files.js";
import { runOtherGenerator } from "./run.js";

interface OutputChange {
  path: string;
  old?: Uint8Array;
  now?: Uint8Array;
}

/**
 * Holds another generator's outputs against its inputs. Git and the stamps decide what they can, with no toolchain;
 * the generator runs only when inputs and outputs have changed together.
 */
export async function reviewGuarded(subject: Subject, generator: Generator): Promise<Review> {
  const { policy, snapshot, parents = [] } = subject;
  const outputs = await readOutputs(snapshot, await outputCandidates(snapshot, policy), policy);
  const result = (how: string, differences: OutputDifference[], notes: string[] = []): Review => {
    const summary = `${plural(outputs.size, "output")} of ${generator.name}, ${how}`;
    return { summary, checked: { outputs: outputs.size }, problems: [], differences, notes, complete: false };
  };

  const moves = await Promise.all(parents.map((parent) => changedBetween(parent, snapshot, policy.catalog.inputs)));
  // A merge that took all its inputs from one side must have that side's outputs.
  const chosen = Math.max(
    0,
    moves.findIndex((paths) => paths.length === 0),
  );
  const [before, movedInputs = []] = [parents[chosen], moves[chosen]];
  const changes = before ? await changedOutputs(before, snapshot, policy) : [];
  if (outputs.size === 0 && changes.length === 0) return { ...result("", []), summary: "there are no outputs" };

  if (before && movedInputs.length === 0 && changes.length > 0 && !(await wasStale(before, policy))) {
    const edits = await withoutRestorations(changes, subject);
    if (edits.length > 0)
      return result(
        `against ${before.label}`,
        edits.map((change) => asHandEdit(change, policy)),
      );
    changes.length = 0;
  }
  if (generator.stamps) {
    let stale: OutputDifference[];
    try {
      stale = await staleByStamps(snapshot, policy, outputs, movedInputs);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      return { ...result("by their stamps", []), problems: [{ rule: "catalog/invalid", ...error.fault }] };
    }
    if (stale.length > 0) return result("by their stamps", stale);
  }
  // The stamps do not cover the generator's source or its lock, and most changes to those change no output.
  if (before && !subject.rebuild && changes.length === 0 && (generator.stamps || movedInputs.length === 0)) {
    const notes =
      movedInputs.length > 0 ? [`${movedInputs[0]} changed and no output did; ${generator.name} was not run`] : [];
    return result(`against ${before.label}${generator.stamps ? " and by their stamps" : ""}`, [], notes);
  }
  if (subject.root === undefined) {
    const note = `${generator.name} is never run here, so a hand edit beside a change to the inputs would not be seen`;
    return result(generator.stamps ? "by their stamps" : "not rebuilt", [], [note]);
  }

  const expected = await runOtherGenerator(subject, generator);
  const differences = await explainMismatches(await compareOutputs(snapshot, policy, expected), {
    wasEdited({ path, actual, expected }) {
      const [has, wants] = [actual && stampOf(actual), stampOf(expected?.bytes ?? new Uint8Array())];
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

async function changedOutputs(before: Snapshot, after: Snapshot, policy: Policy): Promise<OutputChange[]> {
  const paths = (await changedBetween(before, after, outputRoots(policy))).filter((path) => mayBeOutput(path, policy));
  const changes = await Promise.all(
    paths.map(async (path) => ({ path, old: await before.read(path), now: await after.read(path) })),
  );
  return changes.filter(
    ({ path, old, now }) => !sameText(old, now) && [old, now].some((bytes) => bytes && isOutput(path, bytes, policy)),
  );
}

/** If it was, or had no outputs, then outputs that change alone are catching up. */
async function wasStale(before: Snapshot, policy: Policy): Promise<boolean> {
  const outputs = await readOutputs(before, await outputCandidates(before, policy), policy);
  if (outputs.size === 0) return true;
  if (!policy.generator?.stamps) return false;
  try {
    return (await staleByStamps(before, policy, outputs, [])).some(({ kind }) => kind === "stale");
  } catch (error) {
    if (error instanceof InvalidInput) return true;
    throw error;
  }
}

/** Putting an output back as it was when the inputs last changed undoes a hand edit, and is none. */
async function withoutRestorations(changes: OutputChange[], { repository, policy }: Subject): Promise<OutputChange[]> {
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
    ? { path, kind: "edited", source, ...firstChange(outputText(old), outputText(now)) }
    : { path, kind: "deleted", source };
}
