import { CannotCheck, unlessCannotCheck } from "../../../core/errors.js";
import { sameText, withLf } from "../../../core/line-ends.js";
import { type Snapshot, withChanges } from "../../../core/snapshot.js";
import type { Repository } from "../../git/model.js";
import { isGitSnapshot } from "../../git/snapshot.js";
import type { Generator } from "../../policy/policy.js";
import type { OutputDifference } from "../../policy/rules/generated.js";
import { changedBetween } from "../changes.js";
import { firstChange } from "../excerpt.js";
import { generatorFiles } from "../files.js";
import type { CheckRequest } from "../source.js";
import { describeInputs } from "./inputs.js";
import { type InputChange, lastInputChange, lostMarkers } from "./past.js";
import { NotRepeatable, Runs } from "./run.js";
import { type Files, mayBeHandwritten } from "./scratch-run.js";

export interface OutputChange {
  path: string;
  old?: Uint8Array;
  now?: Uint8Array;
}

/** Outputs that differ from an earlier snapshot's, though no input does. */
interface LoneChanges {
  before: Snapshot;
  changes: readonly OutputChange[];
  generator: Generator;
  /** Throws `CannotCheck` if the generator cannot run. */
  rebuild(): Promise<Files>;
}

/** Given the repository, it also finds the changes to an output whose marker was removed earlier. */
export async function changedOutputs(
  before: Snapshot,
  after: Snapshot,
  generator: Generator,
  repository?: Repository,
): Promise<OutputChange[]> {
  const files = generatorFiles(generator);
  const paths = await changedBetween(before, after, files.roots, files.mayBeOutput);
  const versions = await Promise.all(
    paths.map(async (path) => ({ path, old: await before.read(path), now: await after.read(path) })),
  );
  const changes = versions.filter(({ old, now }) => !sameText(old, now));
  const unmarked = changes.flatMap((change) => (change.old && !isMarked(change, generator) ? change.path : []));
  const lost = new Set(repository ? await lostMarkers(repository, before, unmarked, generator) : []);
  return changes.filter((change) => isMarked(change, generator) || lost.has(change.path));
}

function isMarked({ path, old, now }: OutputChange, generator: Generator): boolean {
  return [old, now].some((bytes) => bytes && generatorFiles(generator).isOutput(path, bytes));
}

/** Each is a hand edit, unless the generator gives those bytes. Where it cannot run, history has to tell. */
export async function judgeLoneChanges(
  request: CheckRequest,
  { before, changes, generator, rebuild }: LoneChanges,
): Promise<{ edits: OutputDifference[]; notes: string[] }> {
  const asEdits = (edited: readonly OutputChange[], help?: string): OutputDifference[] =>
    edited.map((change) => ({ ...asHandEdit(change, generator), help }));
  const isNeverRun = request.root === undefined || !generator.generate;
  let obstacle = whyNeverRun(generator);
  if (!isNeverRun) {
    try {
      const expected = await rebuild();
      // A file that has lost its marker, and that no run writes, has become somebody's own.
      const own = changes.filter((change) => expected.has(change.path) || isMarked(change, generator));
      const wrong = own.filter(({ path, now }) => !sameText(expected.get(path), now));
      // A new file that the generator does write is an edit of that, and no orphan.
      const edits = asEdits(wrong.map((change) => ({ ...change, old: change.old ?? expected.get(change.path) })));
      if (edits.length > 0) return { edits, notes: [] };
      const help = `${generator.name} does not write this change: undo it, or if people write the file or a part of it, name it under both \`inputs\` and \`outputs\``;
      return { edits: asEdits(await onlyKept(request, generator, own), help), notes: [] };
    } catch (error) {
      if (!(error instanceof CannotCheck) || error instanceof NotRepeatable) throw error;
      obstacle = `${generator.name} could not be asked (${[error.message, ...(error.fault.excerpt?.slice(-3) ?? [])].join("; ")})`;
    }
  }

  // Only the history of what is taken as right is searched: the commits under judgement cannot vouch for themselves.
  const [{ repository }, trusted] = [request, isGitSnapshot(before) ? before.commit : undefined];
  const last = repository && trusted ? await lastInputChange(repository, trusted, generator) : undefined;
  // A client can install the generator. A server cannot, and would refuse these outputs for ever.
  if (isNeverRun && last && (await awaitsOutputs(last, before, generator))) {
    return {
      edits: [],
      notes: [`${obstacle}, so outputs that follow an earlier change to its inputs are taken on trust`],
    };
  }
  // Putting an output back as it was when the inputs last changed undoes a hand edit.
  const restored = await Promise.all(
    changes.map(async ({ path, now }) => last !== undefined && sameText(await last.after.read(path), now)),
  );
  return {
    edits: asEdits(
      changes.filter((_, index) => !restored[index]),
      generator.generate ? undefined : `undo this, or change ${describeInputs(generator)} and run that generator`,
    ),
    notes: [`${obstacle}, so outputs that changed with no input were judged by their history`],
  };
}

/** The changes that a run leaves in place, and does not make: neither from the earlier files, nor from none. */
async function onlyKept(
  request: CheckRequest,
  generator: Generator,
  changes: readonly OutputChange[],
): Promise<readonly OutputChange[]> {
  if (generator.catalog !== undefined) return [];
  let kept = changes;
  for (const hasEarlier of [true, false]) {
    if (kept.length === 0) break;
    const start = new Map(kept.map(({ path, old }) => [path, hasEarlier ? old : undefined]));
    const runs = await Runs.of(
      { ...request, snapshot: withChanges(request.snapshot, start) },
      generator,
      new Set(start.keys()),
    );
    const made = await runs.result().catch(unlessCannotCheck);
    kept = kept.filter(({ path, now }) => !made || !sameText(made.get(path), now));
  }
  return kept;
}

export function whyNeverRun({ name, generate }: Generator): string {
  return generate ? `${name} is never run here` : `the policy gives ${name} no command`;
}

/** Whether no output has changed with that change to the inputs, or since. */
async function awaitsOutputs({ before }: InputChange, now: Snapshot, generator: Generator): Promise<boolean> {
  return before !== undefined && (await changedOutputs(before, now, generator)).length === 0;
}

function asHandEdit({ path, old, now }: OutputChange, generator: Generator): OutputDifference {
  const source = describeInputs(generator);
  if (!now) return { path, kind: "deleted", source };
  if (!old) return { path, kind: mayBeHandwritten(generator, path, now) ? "stray" : "orphan", source };
  return { path, kind: "edited", source, ...firstChange(withLf(old), withLf(now)) };
}
