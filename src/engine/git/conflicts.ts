import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withLineEndsOf } from "../../core/line-ends.js";
import { SIDES, type Sides } from "../../core/merge/sides.js";
import { withScratchFolder } from "../../core/scratch.js";
import { losslessBytes, losslessText } from "../../core/text.js";
import type { GitFile } from "./model.js";
import { type GitOptions, gitFailed, indexEntries, LIST_INDEX, runGit, tryGit } from "./run.js";

/** The index in the middle of a merge. Paths are relative to the folder in which Git ran. */
export interface IndexStages {
  settled: ReadonlyMap<string, GitFile>;
  unmerged: ReadonlyMap<string, Partial<Sides<GitFile>>>;
}

export async function readStages(git: GitOptions): Promise<IndexStages> {
  const settled = new Map<string, GitFile>();
  const unmerged = new Map<string, Partial<Sides<GitFile>>>();
  for (const { path, stage, mode, id } of indexEntries(await runGit(LIST_INDEX, git))) {
    const side = SIDES[stage - 1];
    if (side) unmerged.set(path, { ...unmerged.get(path), [side]: { mode, id } });
    else settled.set(path, { mode, id });
  }
  return { settled, unmerged };
}

/** Git's own merge of lines. Unless it is clean, or conflicts go to a `winner`, the text has conflict markers. */
export function mergeLines(
  texts: Sides<string>,
  winner?: "ours" | "theirs",
): Promise<{ text: string; clean: boolean }> {
  return withScratchFolder(async (cwd) => {
    for (const side of SIDES) writeFileSync(join(cwd, side), losslessBytes(texts[side]));
    const args = ["merge-file", "--stdout", ...(winner ? [`--${winner}`] : []), "ours", "base", "theirs"];
    const { status, stdout, stderr } = await tryGit(args, { cwd, env: { PATH: process.env.PATH } });
    if (status < 0 || status > 127) throw gitFailed(args, stderr);
    return { text: losslessText(stdout), clean: status === 0 };
  });
}

/** `now`, with the edits that lead from `old` to `edited` and with its line ends; `undefined` if they conflict. */
export async function carryEdits(old: string, edited: string, now: string): Promise<string | undefined> {
  const { text, clean } = await mergeLines({
    base: withLineEndsOf(now, old),
    ours: withLineEndsOf(now, edited),
    theirs: now,
  });
  return clean ? withLineEndsOf(edited, text) : undefined;
}

export function hasMarkers(text: string): boolean {
  return /^<{7,}( |\r?$)/m.test(text) && /^>{7,}( |\r?$)/m.test(text);
}

/** A text with each conflict settled for one side. Git's markers have one length, which a heading's underline need not. */
export function sideOf(text: string, side: "ours" | "theirs"): string {
  const size = /^<{7,}(?= )/m.exec(text)?.[0].length ?? 7;
  const marker = (sign: string): string => String.raw`^[${sign}]{${size}} [^\n]*\n?`;
  const [base, middle] = [`(?:${marker("|")}[^]*?)?`, String.raw`^={${size}}\r?\n`];
  const conflict = `${marker("<")}(?<ours>[^]*?)${base}${middle}(?<theirs>[^]*?)${marker(">")}`;
  return text.replace(new RegExp(conflict, "gm"), `$<${side}>`);
}
