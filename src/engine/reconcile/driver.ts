import { readFileSync, writeFileSync } from "node:fs";
import { unlessInvalid } from "../../core/errors.js";
import type { Fault } from "../../core/finding.js";
import { awaitSides, mapSides, type Sides } from "../../core/merge/sides.js";
import { gateReport, type Report } from "../../core/report.js";
import { listSome, losslessBytes, losslessText, plural } from "../../core/text.js";
import { mergeLines } from "../git/conflicts.js";
import { announcedHeads, rebasedCommits } from "../git/operation.js";
import { findBase } from "../history/base.js";
import { conflictFindings, describeMove, type Move } from "../merge/model.js";
import type { Project } from "../outputs/project.js";
import { dependsOnItself, isRead, writerOf } from "../policy/generators.js";
import { findPolicy } from "../policy/load.js";
import { ledgerAt, ledgerOf, type Policy } from "../policy/policy.js";
import { mergeSides } from "./ledger-file.js";
import { mentioningIn } from "./mentions.js";
import { filesIn, pastOf, publishedCommit, unpushable, withFile } from "./past.js";
import { renumberingOf } from "./renumbering.js";
import { taggedMove } from "./tags.js";

const RECONCILE = "run: intrinsic-ledger reconcile";

/**
 * Git's merge driver for a ledger. It passes only if the merge needs nothing more; otherwise Git stops for `reconcile`.
 * `copies` are Git's temporary files, of which the result replaces ours. `path` is the file's in the project, if it is in it.
 */
export async function driveMerge(project: Project, copies: Sides<string>, path: string | undefined): Promise<Report> {
  const bytes = mapSides(copies, (file) => readFileSync(file));
  const byLines = () => mergeLines(mapSides(bytes, losslessText));
  const leave = async (conflict: Fault | undefined): Promise<Report> => {
    const { text, clean } = await byLines();
    writeFileSync(copies.ours, losslessBytes(text));
    const plain = clean
      ? []
      : [{ message: "both sides changed the same lines", help: "resolve the file, and stage it" }];
    return gateReport("merge", conflict || !clean ? "left a conflict" : "merged by lines", {
      findings: conflictFindings(conflict ? [conflict] : plain),
    });
  };
  if (path === undefined) return leave(undefined);

  const [repository, base] = [await project.repository(), await findBase(project)];
  const head = await repository.resolve("HEAD");
  // Git names the other side in a merge, and a rebase keeps a list. Nothing names the commit of a cherry-pick.
  const [announced] = announcedHeads();
  const other = announced ?? (await repository.resolve(rebasedCommits(repository)[0] ?? ""));
  const [policy, theirs] = await policiesFor(project, path, other);
  const ledger = ledgerOf(policy, path);
  if (!ledger) {
    // An output comes here only once the project has moved. Ours stays, until it is generated again.
    const { files } = (await project.checkout()).source;
    const isOutput = files.isOutput(path, bytes.ours) && files.isOutput(path, bytes.theirs);
    if (!isOutput || dependsOnItself(path, policy)) return leave(undefined);
    const stale = { path, message: "both sides changed this generated file", help: RECONCILE };
    return gateReport("merge", "kept one side", { findings: conflictFindings([stale]) });
  }

  const trunk = publishedCommit(base);
  const commits = { base: head, ours: head, theirs: other };
  const forks = await awaitSides(
    mapSides(commits, async (tip) => tip && (await repository.mergeBases(tip, trunk ?? head ?? tip))[0]),
  );
  const inherited = mapSides(forks, (fork) => filesIn(project, fork));
  const sides = mapSides(commits, (commit, side) => withFile(filesIn(project, commit ?? head), path, bytes[side]));
  const file = ledgerAt(policy, path);
  const options = await pastOf(project, { base, policy })(ledger, path, inherited);
  const { versions, merged, conflict } = await mergeSides(
    file,
    sides,
    { ...options, replay: !announced },
    ledgerAt(theirs, path),
  );
  if (!merged) return leave(writerOf(path, policy)?.generate ? { ...conflict, help: RECONCILE } : conflict);
  const { bySide, moves } = renumberingOf(versions, merged.rows);
  const obstacle = announced && (await unpushable(repository, base, path, bySide.ours));
  if (obstacle) return leave(obstacle);
  const tagged = ledger.released && (await taggedMove(project, { base, policy }, file, moves));
  if (tagged) return leave(tagged);
  writeFileSync(copies.ours, losslessBytes(merged.text));

  /** The files in which a side's commits mention its old IDs. `undefined` if that cannot be ruled out for any. */
  const usersOf = async (
    moved: Move[],
    tip: string | undefined,
    fork: string | undefined,
  ): Promise<string[] | undefined> => {
    if (moved.length === 0) return [];
    const isDerivedFrom = ledger.spec?.regenerate || policy.generators.some((own) => isRead(path, own));
    if (!tip || isDerivedFrom) return undefined;
    const [own, met, users] = [filesIn(project, tip), filesIn(project, fork), [] as string[]];
    for (const changed of new Set([path, ...(await repository.changedPaths(fork, tip))]))
      if ((await mentioningIn(policy, changed, own, met, moved)).mentions.length > 0) users.push(changed);
    return users;
  };
  const tip = announced ?? rebasedCommits(repository)[1];
  const users = [await usersOf(bySide.ours, head, forks.ours), await usersOf(bySide.theirs, tip, forks.theirs)].flat();
  const where = users.includes(undefined) ? "other files" : listSome(users as string[], 5);
  const message = `the ledger is merged, and its drafts' old IDs may still be used in ${where}`;
  const findings = conflictFindings(users.length > 0 ? [{ path, message, help: RECONCILE }] : []);
  const summary = `${path}: ${plural(merged.rows.length, "row")}, ${plural(moves.length, "draft")} renumbered`;
  return gateReport("merge", summary, { findings, notes: moves.map(describeMove) });
}

/** The work tree's, unless only the other side guards the file, with the waivers of both; and then the other side's. */
async function policiesFor(project: Project, path: string, other: string | undefined): Promise<[Policy, Policy]> {
  const { policy } = await project.checkout();
  const files = { ...filesIn(project, other), label: "the other side", list: async () => [] };
  const theirs = (await findPolicy(files).catch(unlessInvalid)) ?? policy;
  const guard = ledgerOf(policy, path) ? policy : theirs;
  return [{ ...guard, waivers: [...policy.waivers, ...theirs.waivers] }, theirs];
}
