import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathInside } from "../../../core/apply.js";
import { CannotCheck, unlessCannotCheck } from "../../../core/errors.js";
import { sameText } from "../../../core/line-ends.js";
import { withScratchFolder } from "../../../core/scratch.js";
import { saveCopies } from "../../../core/state.js";
import { rawText } from "../../../core/text.js";
import { workTree } from "../../../core/work-tree.js";
import { isGlob, rootOf } from "../../ledger/paths.js";
import { writesInPlace } from "../../policy/generators.js";
import type { Generator } from "../../policy/policy.js";
import { generatorFiles, leadingComment, readAllOutputs, readOutputs } from "../files.js";
import { bannerOf } from "../foreign-banner.js";
import { runCommand, spell } from "./command.js";

/** Files by path. */
export type Files = ReadonlyMap<string, Uint8Array>;

/** All that a run is given. */
export interface Job {
  generator: Generator;
  command: readonly string[];
  /** The user's work tree. */
  root: string;
  inputs: Files;
  /** What lies where the outputs go. A command with `{root}` gets only their folders. */
  present: Files;
}

/** Older than any input, so that `make` builds an output again, and so that it shows which files were written. */
const LONG_AGO = new Date("2001-01-01");

/**
 * Every output after a run. It works on a copy, so a check writes nothing, the index can be judged while the work tree
 * differs, and a run that is killed leaves no output half written.
 */
export async function runInScratch(job: Job): Promise<Files> {
  const { outputs, untouched } = await runOnce(job);
  requireSome(job, outputs);
  const isHandwritten = ([path, bytes]: [string, Uint8Array]): boolean => mayBeHandwritten(job.generator, path, bytes);
  if (!writesInPlace(job.command)) return new Map([...[...job.present].filter(isHandwritten), ...outputs]);

  // A file that was left alone is either right already, or is produced no more. Without it, a second run tells which.
  const doubtful = new Map([...untouched].filter((file) => !isHandwritten(file)));
  if (doubtful.size === 0) return outputs;
  const again = await runOnce(job, doubtful).catch(unlessCannotCheck);
  const kept = new Map([...outputs].filter(([path]) => !doubtful.has(path) || again?.outputs.has(path) !== false));
  requireSome(job, kept);
  return kept;
}

/** A run that gives nothing at all is more likely a mistake than a wish to delete every output. */
function requireSome({ command }: Job, outputs: Files): void {
  if (outputs.size > 0) return;
  throw new CannotCheck({
    message: `${spell(command)} wrote no output${writesInPlace(command) ? "" : " below {root}"}`,
    help: "check this generator's `generate`, `marker` and `outputs` in the policy",
  });
}

/** Whether a file that counts as an output may be a person's after all, so that it stays if no run writes it. */
export function mayBeHandwritten({ marker, outputs }: Generator, path: string, bytes: Uint8Array): boolean {
  if (marker === undefined) return bannerOf(path, rawText(bytes)) === undefined;
  return !leadingComment(bytes).includes(marker) && outputs.includes(path);
}

/** A command that starts in the work tree may overwrite its outputs by mistake, and with them the edit under judgement. */
async function runFromWorkTree({ generator, command, root }: Job, copy: string): Promise<void> {
  const before = await readAllOutputs(workTree(root), generatorFiles(generator));
  const requireUnchanged = async (): Promise<void> => {
    const after = await readOutputs(workTree(root), [...before.keys()], generatorFiles(generator));
    const lost = new Map([...before].filter(([path, bytes]) => !sameText(bytes, after.get(path))));
    if (lost.size === 0) return;
    throw new CannotCheck({
      path: [...lost.keys()][0],
      message: `the work tree changed while ${spell(command)} ran; what it had is saved in ${saveCopies(root, lost)}`,
      help: "make the command write below {root} alone, or take {root} out of it so that it runs in a copy",
    });
  };
  await runCommand(command, generator, root, copy).finally(requireUnchanged);
}

function runOnce(job: Job, leftOut?: Files): Promise<{ outputs: Files; untouched: Files }> {
  const { generator, command, root, inputs, present } = job;
  return withScratchFolder(async (copy) => {
    const isInPlace = writesInPlace(command);
    const isFolder = (path: string) =>
      isGlob(path) || statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory();
    const homes = generator.outputs.map((path) => (isFolder(path) ? `${rootOf(path)}/file` : path));
    for (const path of [...inputs.keys(), ...present.keys(), ...homes])
      mkdirSync(dirname(pathInside(copy, path.replace(/^\//, "") || "file")), { recursive: true });
    for (const [path, bytes] of [...inputs, ...(isInPlace ? present : [])]) {
      if (leftOut?.has(path)) continue;
      const mode = statSync(join(root, path), { throwIfNoEntry: false })?.mode ?? 0o644;
      writeFileSync(pathInside(copy, path), bytes, { mode: mode | 0o600 });
      if (present.has(path)) utimesSync(join(copy, path), LONG_AGO, LONG_AGO);
    }

    await (isInPlace ? runCommand(command, generator, copy, copy) : runFromWorkTree(job, copy));
    const outputs = await readAllOutputs(workTree(copy), generatorFiles(generator));
    const isOld = (path: string): boolean => statSync(join(copy, path)).mtimeMs === LONG_AGO.getTime();
    const untouched = new Map([...present].filter(([path]) => outputs.has(path) && isOld(path)));
    return { outputs, untouched };
  });
}
