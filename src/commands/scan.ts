import { resolve } from "node:path";
import { CannotCheck } from "../core/errors.js";
import { below } from "../core/files.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import { plural } from "../core/text.js";
import { policyOf } from "../engine/history/judging-policy.js";
import { currentRevision, snapshotAt } from "../engine/history/revision.js";
import type { ScanRequest } from "../engine/scan/opening.js";
import { type Scan, scanRepository } from "../engine/scan/scan.js";
import type { OpenProject, RevisionOptions } from "../project/open.js";

export type { ScannedFile } from "../engine/scan/candidates.js";

export interface ScanOptions extends RevisionOptions, Pick<ScanRequest, "onProgress"> {
  /** The files and folders to look in, relative to the current folder; with `repoRoot` or in a bare repository, to the root. */
  paths?: readonly string[];
}

export interface ScanReport extends Report, Pick<Scan, "candidates" | "generated"> {}

/** Finds the files that hold stable IDs, and the generated files. It needs no policy, and changes nothing. */
export async function scan(project: OpenProject, options: ScanOptions = {}): Promise<ScanReport> {
  const report = await runGate("scan", async () => {
    const repository = await project.repository();
    const { ledgers } = await policyOf(project, undefined, await currentRevision(repository));
    const paths = await Promise.all((options.paths ?? []).map((path) => fromRoot(project, path, options)));
    const { candidates, generated, unread, filesSeen } = await scanRepository(repository, {
      paths,
      listed: ledgers,
      onProgress: options.onProgress,
    });
    const recommended = candidates.filter((file) => file.recommended).length;
    const notes = unread.map(({ path, why }) => `could not read ${path}: ${why}`);
    if ((await repository.shallowCuts()).size > 0)
      notes.push(
        "this clone is shallow, so older growth and breaks are unseen; to get them, run: git fetch --unshallow",
      );
    const summary = `${plural(candidates.length, "candidate")} in ${plural(filesSeen, "file")}, of which ${recommended} recommended`;
    return { ...gateReport("scan", summary, { checked: { files: filesSeen }, notes }), candidates, generated };
  });
  return { candidates: [], generated: [], ...report };
}

async function fromRoot(project: OpenProject, named: string, { repoRoot }: ScanOptions): Promise<string> {
  const repository = await project.repository();
  const { root, workTree } = repository;
  const path = below(root, resolve(workTree && repoRoot === undefined ? "" : root, named));
  const { snapshot } = await snapshotAt(repository);
  if (path !== undefined && (await snapshot.list(path)).length > 0) return path;
  throw new CannotCheck({
    message: `there is no ${named} in ${root}`,
    help: "name a file or a folder of this repository",
  });
}
