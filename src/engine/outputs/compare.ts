import { sameText } from "../../core/line-ends.js";
import type { Snapshot } from "../../core/snapshot.js";
import { compareText } from "../../core/text.js";
import { filesIn, isGitSnapshot } from "../git/snapshot.js";
import { isBlob } from "./changes.js";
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

/** Holds a snapshot against the outputs. `isUnbuilt` names the files of emitters that were not run, which are no orphans. */
export async function compareOutputs(
  snapshot: Snapshot,
  files: OutputFiles,
  outputs: Outputs,
  isUnbuilt: (path: string) => boolean = () => false,
): Promise<Mismatch[]> {
  const strangers = (await outputCandidates(snapshot, files)).filter((path) => !outputs.has(path) && !isUnbuilt(path));
  const orphans = await readOutputs(snapshot, strangers, files);
  const mismatches: Mismatch[] = [...orphans].map(([path, actual]) => ({ path, actual }));
  const inGit = isGitSnapshot(snapshot) ? await filesIn(snapshot, files.roots) : undefined;
  for (const [path, output] of outputs) {
    // Git has hashed its own files. One on disk is always read, as its size and its time prove nothing.
    if (output.blobId && output.blobId === inGit?.get(path)?.id) continue;
    const actual = await snapshot.read(path);
    if (output.blobId && isBlob(actual, output.blobId)) continue;
    const bytes = await output.bytes();
    if (!sameText(bytes, actual)) mismatches.push({ path, expected: { source: output.source, bytes }, actual });
  }
  return mismatches.sort((a, b) => compareText(a.path, b.path));
}
