import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { below } from "../../core/files.js";
import type { Fault } from "../../core/finding.js";
import { mapSides, type Sides } from "../../core/merge/sides.js";
import { gateReport, type Report, runGate } from "../../core/report.js";
import { plural, rawText } from "../../core/text.js";
import { openProject, type ProjectOptions } from "../../project/open.js";
import { filesMentioning, mergeLines } from "../git/conflicts.js";
import type { Repository } from "../git/model.js";
import { announcedHeads, rebasedCommits } from "../git/operation.js";
import { gitOptionsFor, openRepository } from "../git/repository.js";
import { findBase } from "../history/base.js";
import { describeMove, type Move, mergeLedgers } from "../ledger/merge.js";
import { mergeConflict } from "../policy/rules/merge/conflict.js";
import { renumbering } from "./ledgers.js";
import { publishedLedger, storedLedger } from "./stopped-merge.js";

export interface DriverOptions extends ProjectOptions {
  /** Git's temporary copies. The result replaces ours. */
  files: Sides<string>;
  /** The ledger, from the current folder. */
  path: string;
}

/** Git's merge driver for a ledger. It passes only if the merge needs nothing more; otherwise Git stops for `reconcile`. */
export function driveMerge({ files, path: gitPath, ...options }: DriverOptions): Promise<Report> {
  return runGate("merge", async () => {
    const { root, policy } = await openProject(options);
    const path = below(root, resolve(gitPath)) ?? gitPath;
    const repository = await openRepository({ repoRoot: root, backend: "native" });
    const published = await publishedLedger(repository, await findBase(repository, options), path);
    const bytes = mapSides(files, (file) => readFileSync(file));
    const { base, ours, theirs } = mapSides(bytes, (content) => storedLedger(content, path));
    const stop = (summary: string, faults: Fault[], notes: string[] = []): Report => {
      const findings = faults.map((fault) => ({ rule: mergeConflict.id, severity: mergeConflict.severity, ...fault }));
      return gateReport("merge", summary, { findings, notes });
    };

    const released = policy.ledgers.find((ledger) => ledger.path === path)?.released;
    const merged = ours && theirs && mergeLedgers({ base, ours, theirs }, { published, released });
    if (!merged?.rows) {
      writeFileSync(files.ours, (await mergeLines(mapSides(bytes, rawText))).text);
      const empty = { path, message: "one side's ledger is empty", help: "restore it on that side" };
      return stop("left a conflict", merged?.conflicts ?? [empty]);
    }
    writeFileSync(files.ours, merged.text);

    const { bySide, moves } = renumbering(
      mapSides({ base, ours, theirs }, (version) => version?.ledger.rows ?? []),
      merged.rows,
    );
    const notes = moves.map(describeMove);
    const summary = `${path}: ${plural(merged.rows.length, "row")}, ${plural(moves.length, "draft")} renumbered`;
    if (!(await mayBeUsed([...bySide.ours, ...bySide.theirs], repository, path)))
      return gateReport("merge", summary, { notes });
    const message = "the ledger is merged, and other files may still have its drafts' old IDs";
    return stop(summary, [{ path, message, help: "run: intrinsic-ledger reconcile" }], notes);
  });
}

/** A driver sees one file. It can rule out the others only where it can learn which commits are being merged. */
async function mayBeUsed(moves: readonly Move[], repository: Repository, ledger: string): Promise<boolean> {
  if (moves.length === 0) return false;
  const others = [...announcedHeads(), ...rebasedCommits(repository)];
  if (others.length === 0) return true;
  const ids = moves.map(({ from }) => from);
  const files = await filesMentioning(await gitOptionsFor(repository.root), ids, ["HEAD", ...others]);
  return files.some((file) => file.slice(file.indexOf(":") + 1) !== ledger);
}
