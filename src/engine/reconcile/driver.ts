import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { below } from "../../core/files.js";
import { mapSides, type Sides } from "../../core/merge/sides.js";
import { gateReport, type Report, runGate } from "../../core/report.js";
import { plural, rawText } from "../../core/text.js";
import { filesMentioning, mergeLines } from "../git/conflicts.js";
import type { Repository } from "../git/model.js";
import { announcedHeads, rebasedCommits } from "../git/operation.js";
import { gitOptionsFor, openRepository } from "../git/repository.js";
import { type Base, findBase } from "../history/base.js";
import { conductOf } from "../ledger/conduct.js";
import { storedLedger, syntaxOf } from "../ledger/formats/index.js";
import { conflictFindings, describeMove, type Move } from "../ledger/merge.js";
import { asIn } from "../ledger/pairing.js";
import type { LedgerFile } from "../ledger/table.js";
import type { Project } from "../outputs/project.js";
import { ledgerAt } from "../policy/policy.js";
import { renumberingOf } from "./renumbering.js";
import { type Files, publishedLedger } from "./stopped-merge.js";
import { RESHAPED_HELP, tablePast } from "./tables.js";

export interface DriverOptions {
  /** Git's temporary copies. The result replaces ours. */
  files: Sides<string>;
  /** The ledger, from the current folder. */
  path: string;
}

/** Git's merge driver for a ledger. It passes only if the merge needs nothing more; otherwise Git stops for `reconcile`. */
export function driveMerge(project: Project, { files, path: gitPath }: DriverOptions): Promise<Report> {
  return runGate("merge", async () => {
    const { root, policy } = await project.checkout();
    const path = below(root, resolve(gitPath)) ?? gitPath;
    const repository = await openRepository({ repoRoot: root, backend: "native" });
    const ledger = ledgerAt(policy, path);
    const trunk = await findBase(project);
    const bytes = mapSides(files, (file) => readFileSync(file));
    const { isFreeForm } = syntaxOf(ledger);
    const atTip = isFreeForm && trunk.commit && (await repository.snapshot(trunk.commit).read(path));
    if (isFreeForm && isReshaped(ledger, [...Object.values(bytes), ...(atTip ? [atTip] : [])])) {
      return mergeAsText(files, bytes, path);
    }
    const published = await publishedLedger(repository, trunk, ledger);
    const { base, ours, theirs } = mapSides(bytes, (content) => storedLedger(ledger, content));

    const past = await tablePast(project, trunk, ledger, () => forksOf(repository, trunk));
    // Git names the other side only in a merge. A cherry-pick, a revert and a rebase each apply one commit.
    const replay = announcedHeads().length === 0;
    const options = { ...past, published, released: ledger.released, replay };
    const merged = ours && theirs && syntaxOf(ledger).merge({ base, ours, theirs }, options);
    if (!merged?.rows) {
      writeFileSync(files.ours, (await mergeLines(mapSides(bytes, rawText))).text);
      const empty = { path, message: "one side's ledger is empty", help: "restore it on that side" };
      return gateReport("merge", "left a conflict", { findings: conflictFindings(merged?.conflicts ?? [empty]) });
    }
    writeFileSync(files.ours, merged.text);

    const { bySide, moves } = renumberingOf({ base, ours, theirs }, merged.rows);
    const notes = moves.map(describeMove);
    const summary = `${path}: ${plural(merged.rows.length, "row")}, ${plural(moves.length, "draft")} renumbered`;
    const allMoves = [...bySide.ours, ...bySide.theirs];
    if (!(await mayBeUsed(allMoves, repository, ledger))) return gateReport("merge", summary, { notes });
    const message = "the ledger is merged, and other files may still have its drafts' old IDs";
    const findings = conflictFindings([{ path, message, help: "run: intrinsic-ledger reconcile" }]);
    return gateReport("merge", summary, { findings, notes });
  });
}

/** Whether the policy here cannot read some version of a file of tables, or a side renamed one, so that rows cannot be matched. */
function isReshaped(ledger: LedgerFile, contents: readonly Uint8Array[]): boolean {
  const present = contents.filter((content) => content.length > 0);
  const versions = present.map((content) => syntaxOf(ledger).parse(content, ledger.path).ledger?.rows);
  const [first = []] = versions;
  return versions.some((rows) => !rows || asIn(rows, first) !== first);
}

/** As Git would merge it. The gates judge the result by the merged policy. */
async function mergeAsText(files: Sides<string>, bytes: Sides<Uint8Array>, path: string): Promise<Report> {
  const { text, clean } = await mergeLines(mapSides(bytes, rawText));
  writeFileSync(files.ours, text);
  const message =
    "the sides do not have the same tables as the policy here describes them, so the file was merged by lines";
  if (clean) return gateReport("merge", `${path}: merged by lines`, { notes: [`${path}: ${message}`] });
  return gateReport("merge", "left a conflict", {
    findings: conflictFindings([{ path, message, help: RESHAPED_HELP }]),
  });
}

/** Where each side last met the published branch, as far as Git names the sides. */
async function forksOf(repository: Repository, { commit }: Base): Promise<{ ours?: Files; theirs?: Files }> {
  const forkOf = async (revision: string | undefined): Promise<Files | undefined> => {
    const tip = revision && (await repository.resolve(revision));
    const [fork] = tip && commit ? await repository.mergeBases(tip, commit) : [];
    return fork ? repository.snapshot(fork) : undefined;
  };
  return { ours: await forkOf("HEAD"), theirs: await forkOf(announcedHeads()[0] ?? rebasedCommits(repository)[0]) };
}

/** A driver sees one file. It can rule out the others only where it can learn which commits are being merged. */
async function mayBeUsed(moves: readonly Move[], repository: Repository, ledger: LedgerFile): Promise<boolean> {
  if (moves.length === 0) return false;
  // A table's IDs are bare numbers, so the policy alone can say that other files hold them.
  if (!conductOf(ledger).hasEntries) return ledger.spec?.regenerate !== undefined;
  const others = [...announcedHeads(), ...rebasedCommits(repository)];
  if (others.length === 0) return true;
  const ids = moves.map(({ from }) => from);
  const files = await filesMentioning(await gitOptionsFor(repository.root), ids, ["HEAD", ...others]);
  return files.some((file) => file.slice(file.indexOf(":") + 1) !== ledger.path);
}
