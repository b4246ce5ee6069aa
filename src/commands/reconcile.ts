import { withLock } from "../core/lock.js";
import { runGate } from "../core/report.js";
import type { BaseOptions } from "../engine/history/base.js";
import { mend, type ReconcileReport } from "../engine/reconcile/mend.js";
import { readStoppedMerge } from "../engine/reconcile/stopped-merge.js";
import { mendPolicy } from "../engine/reconcile/waivers.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";

export interface ReconcileOptions extends ProjectOptions, BaseOptions {}

/** Mends a stopped merge, rebase or cherry-pick: renumbers drafts, regenerates and stages. It never commits. */
export async function reconcile(project: OpenProject, options: ReconcileOptions = {}): Promise<ReconcileReport> {
  const report = await runGate("reconcile", () =>
    withLock(project.root, async () => {
      const notes = await mendPolicy(project);
      const mended = await mend(project, await readStoppedMerge(project, options), options);
      return { ...mended, notes: [...notes, ...mended.notes] };
    }),
  );
  return { moves: [], ...report };
}
