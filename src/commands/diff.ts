import { CannotCheck } from "../core/errors.js";
import { gateReport, type Report, runGate } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import { plural } from "../core/text.js";
import type { Repository } from "../engine/git/model.js";
import { fetchCommand, mustResolve } from "../engine/git/repository.js";
import { snapshotAt } from "../engine/history/revision.js";
import { loadPolicy } from "../engine/policy/load.js";
import type { DescribedChange } from "../intrinsics/catalog/described-changes.js";
import type { OpenProject, RevisionOptions } from "../project/open.js";
import { type TableOptions, withTableFile } from "../project/table-file.js";
import { compareCatalogs } from "./diff-catalogs.js";
import { compareTableFiles, type Side } from "./diff-tables.js";

export interface DiffOptions extends RevisionOptions, TableOptions {
  /** A revision. With no `to` it may be `A..B`, or `A...B` for what `B` has done since their merge base. */
  from: string;
  /** The default is the work tree, or `HEAD` in a bare repository. */
  to?: string;
}

export type Change = DescribedChange;

export interface DiffReport extends Report {
  /** The commits that were compared; `null` for the work tree, or if the comparison did not start. */
  from: string | null;
  to: string | null;
  changes: Change[];
  /** Where the two sides are of different ABI versions. */
  abi?: { from: number; to: number };
}

/** What changed between two revisions, by meaning. It describes and does not judge: a breaking change still passes. */
export async function diff(project: OpenProject, options: DiffOptions): Promise<DiffReport> {
  const report = await runGate("diff", async () => {
    const { project: compared } = await withTableFile(project, options);
    return compare(compared, options);
  });
  return { from: null, to: null, changes: [], ...report };
}

async function compare(project: OpenProject, options: DiffOptions): Promise<DiffReport> {
  const repository = await project.repository();
  const sideOf = async (snapshot: Snapshot, other: Snapshot): Promise<Side> => [
    snapshot,
    await loadPolicy([snapshot, other], project.choice),
  ];
  const [from, to] = await endsOf(repository, options);
  const [older, newer] = [await snapshotAt(repository, from), await snapshotAt(repository, to)];
  const [before, after] = [await sideOf(older.snapshot, newer.snapshot), await sideOf(newer.snapshot, older.snapshot)];
  const tables = await compareTableFiles(before, after);
  const { changes, abi, abis, entries, findings, notes, unread } = await compareCatalogs(project, before, after);
  if (abis + tables.files === 0) {
    throw new CannotCheck({
      message: `neither ${older.snapshot.label} nor ${newer.snapshot.label} has a ledger at ${after[1].ledger}`,
      help: "check the revisions, or name the file that holds your IDs with --ledger FILE",
    });
  }

  const all = [...changes, ...tables.changes];
  const checked = { entries: entries + tables.rows, abis, ...(unread > 0 && { unread }) };
  const report = gateReport("diff", plural(all.length, "change"), { checked, findings, notes });
  return { ...report, from: older.commit ?? null, to: newer.commit ?? null, changes: all, ...(abi && { abi }) };
}

/** `A..B` or `A...B`. Dots in braces, as in `HEAD^{/a..b}`, or in a search such as `:/a..b`, make no range. */
const RANGE = /^(?!:\/)([^{]*?(?:\{[^}]*\}[^{]*?)*?)(\.\.\.?)(.*)$/;

async function endsOf(repository: Repository, { from, to }: DiffOptions): Promise<[string, string | undefined]> {
  const [, left, dots, right] = (to === undefined && RANGE.exec(from)) || [];
  if (!dots) return [from, to];
  const [start, end] = [await mustResolve(repository, left || "HEAD"), await mustResolve(repository, right || "HEAD")];
  const [base] = dots === ".." ? [start] : await repository.mergeBases(start, end);
  if (base) return [base, end];
  const shallow = (await repository.shallowCuts()).size > 0;
  throw new CannotCheck({
    message: `the two sides of ${from} have no merge base${shallow ? " in this shallow clone" : ""}`,
    help: shallow ? `run: ${fetchCommand(true)}` : "compare them directly, with two dots",
  });
}
