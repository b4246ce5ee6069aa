import { sameText } from "../../core/line-ends.js";
import type { Snapshot } from "../../core/snapshot.js";
import { compareText } from "../../core/text.js";
import { type OutputFiles, outputCandidates, readOutputs } from "./files.js";
import type { Outputs } from "./place.js";

/** A file that is not what the inputs give. */
export interface Mismatch {
  path: string;
  /** Absent for an orphan. */
  expected?: { source: string; bytes: Uint8Array };
  /** Absent if the file is missing. */
  actual?: Uint8Array;
}

/** Holds a snapshot against the outputs. `skip` names the files that need no look. */
export async function compareOutputs(
  snapshot: Snapshot,
  files: OutputFiles,
  outputs: Outputs,
  skip: (path: string) => boolean = () => false,
): Promise<Mismatch[]> {
  const strangers = (await outputCandidates(snapshot, files)).filter((path) => !outputs.has(path) && !skip(path));
  const orphans = await readOutputs(snapshot, strangers, files);
  const mismatches: Mismatch[] = [...orphans].map(([path, actual]) => ({ path, actual }));
  for (const [path, output] of outputs) {
    if (skip(path)) continue;
    const reading = snapshot.read(path);
    // If building the file throws, that is the error to report.
    reading.catch(() => {});
    const bytes = output.bytes();
    const actual = await reading;
    if (!sameText(bytes, actual)) mismatches.push({ path, expected: { source: output.source, bytes }, actual });
  }
  return mismatches.sort((a, b) => compareText(a.path, b.path));
}
