import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import type { Finding } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate, UNVERIFIED } from "../core/report.js";
import { plural, rawText } from "../core/text.js";
import { gitOptionsFor } from "../engine/git/repository.js";
import { runGit } from "../engine/git/run.js";
import type { BaseOptions } from "../engine/history/base.js";
import { checkPendingLedgers, findJudge } from "../engine/history/pending.js";
import { newPolicy, withWaivers } from "../engine/policy/edit.js";
import { parsePolicy } from "../engine/policy/load.js";
import { POLICY_PATH, type Policy, type Waiver } from "../engine/policy/policy.js";
import { isAbout, reasonOf, termsOf, waiversIn } from "../engine/policy/waivers.js";
import type { OpenProject, ProjectOptions, RuleOptions } from "../project/open.js";
import { auditHistory } from "./audit.js";
import { checkCatalog } from "./check.js";
import { checkAbiHistory } from "./check-abi-history.js";

export interface AcceptOptions extends ProjectOptions, RuleOptions, BaseOptions {
  /** Why the changes are safe. */
  reason: string;
  /** Only the findings with one of these as their name, ID, table, rule or key. */
  names?: readonly string[];
}

/** Writes the waiver of each current finding into the policy, and stages that. */
export function accept(project: OpenProject, options: AcceptOptions): Promise<Report> {
  return runGate("accept", async () => {
    const { reason, names = [] } = options;
    if (!reason?.trim() || !reasonOf({ reason }))
      throw new CannotCheck({
        message: "a waiver needs a reason",
        help: "say why the change is safe, with --reason TEXT",
      });
    if (options.policy !== undefined)
      throw new CannotCheck({
        message: `accept writes ${POLICY_PATH}, so it cannot be used with --policy`,
        help: "leave that out",
      });
    const { root, tree, policy } = await project.checkout();
    const found = await currentFindings(project, options);

    const rewritten = policy.waivers.filter((waiver) => found.idle.some((finding) => isAbout(finding, waiver)));
    const narrowed = rewritten.flatMap((waiver) =>
      offeredBy(
        found.idle.filter((finding) => isAbout(finding, waiver)),
        reasonOf(waiver) ?? reason,
      ),
    );
    const chosen = choose(found, names, narrowed);
    const kept = policy.waivers.filter((waiver) => !rewritten.includes(waiver));
    const added = distinct([...narrowed, ...offeredBy(chosen, reason)], kept);
    if (added.length + rewritten.length === 0 && chosen.length === 0)
      return gateReport("accept", "there is nothing to accept");

    await withLock(root, async () => {
      const saved = await tree.read(POLICY_PATH);
      const text = withWaivers(
        saved ? rawText(saved) : newPolicy(policy.preset),
        added,
        rewritten.map((waiver) => policy.waivers.indexOf(waiver)),
      );
      // This throws rather than let a policy be saved that could not be read again.
      parsePolicy(Buffer.from(text), POLICY_PATH);
      await applyChanges(root, new Map([[POLICY_PATH, text]]));
      await runGit(["add", "--force", "--", POLICY_PATH], await gitOptionsFor(root));
    });
    const breaks = found.proposed.length > 0 && chosen.length > 0 && (await stillBlocks(project, options, chosen));
    const notes = [...added.map(describeWaiver), ...(breaks ? [LAND_FIRST] : [])];
    const summary = `staged ${POLICY_PATH}, with ${plural(added.length, "new waiver")}${rewritten.length > 0 ? ` and ${rewritten.length} rewritten` : ""}`;
    return gateReport("accept", summary, { checked: { waivers: added.length }, notes });
  });
}

const LAND_FIRST = `the waiver of a break counts only once it is published: land ${POLICY_PATH} by itself, and then the change`;

/** The errors that offer a waiver, by whose they are. */
interface Current {
  /** Of the branch, the index and the work tree. */
  proposed: Finding[];
  /** Of the published history. */
  published: Finding[];
  /** Of the catalog and its outputs, which are to be mended and not waived unless they are asked for. */
  ofCatalog: Finding[];
  /** Those about the waivers that excuse nothing. */
  idle: Finding[];
}

async function currentFindings(project: OpenProject, options: AcceptOptions): Promise<Current> {
  const { base } = await findJudge(project, "work tree", options);
  const proposed = await proposedFindings(project, options);
  const stop = proposed.find(({ rule, severity, waiver }) => severity === "error" && (rule === UNVERIFIED || !waiver));
  if (stop) throw new CannotCheck(stop);
  const published = base.commit
    ? (await auditHistory(project, { rules: options.rules, range: base.commit })).findings
    : [];
  const { policy } = await project.checkout();
  const ofCatalog = needsCatalog(policy, options) ? (await checkCatalog(project, options)).findings : [];
  const errorsIn = (findings: Finding[]): Finding[] =>
    findings.filter(({ severity, waiver }) => severity === "error" && waiver);
  const idle = [...proposed, ...published, ...ofCatalog].filter(({ rule }) => rule === "policy/broad-waiver");
  return { proposed: errorsIn(proposed), published: errorsIn(published), ofCatalog: errorsIn(ofCatalog), idle };
}

async function proposedFindings(project: OpenProject, options: AcceptOptions): Promise<Finding[]> {
  const branch = await checkAbiHistory(project, options);
  const { policy } = await project.checkout();
  // The index differs from the work tree where a change is only partly staged. It may lack the waivers that are written.
  const staged = (await checkPendingLedgers(project, options)).findings.filter(
    (finding) => finding.waiver && distinct(offeredBy([finding], ""), policy.waivers).length > 0,
  );
  return [...branch.findings, ...staged];
}

function needsCatalog({ waivers }: Policy, { names = [] }: AcceptOptions): boolean {
  return names.length > 0 || waivers.some(({ rule }) => !rule.startsWith("ledger/"));
}

/** The change's own findings come first, so that answering a question accepts no old fault with it. */
function choose(
  { proposed, published, ofCatalog }: Current,
  names: readonly string[],
  narrowed: readonly Waiver[],
): Finding[] {
  if (names.length === 0) return proposed.length + narrowed.length > 0 ? proposed : published;
  const namesOf = ({ catalog_id, abi_id, table, rule, key }: Finding): string[] =>
    [catalog_id, abi_id, table, rule, key].filter((name) => name !== undefined);
  return names.flatMap((name) => {
    const groups = [proposed, published, ofCatalog].map((findings) =>
      findings.filter((finding) => namesOf(finding).includes(name)),
    );
    const named = groups.find((group) => group.length > 0);
    if (named) return named;
    const known = [...proposed, ...published].flatMap(namesOf);
    throw new CannotCheck({
      message: `no current finding is about ${name}`,
      help: didYouMean(name, known, "to see them, run: intrinsic-ledger check-abi-history"),
    });
  });
}

function offeredBy(findings: readonly Finding[], reason: string): Waiver[] {
  return findings.flatMap(({ waiver = "" }) => waiversIn(waiver).map((own) => ({ ...own, reason })));
}

/** The waivers that say something new, each once. */
function distinct(waivers: readonly Waiver[], present: readonly Waiver[]): Waiver[] {
  const known = new Set(present.filter(reasonOf).map(termsOf));
  return waivers.filter((waiver) => !known.has(termsOf(waiver)) && known.add(termsOf(waiver)));
}

async function stillBlocks(project: OpenProject, options: AcceptOptions, chosen: readonly Finding[]): Promise<boolean> {
  const { findings } = await checkAbiHistory(project, options);
  return findings.some(({ key, severity }) => severity === "error" && chosen.some((finding) => finding.key === key));
}

function describeWaiver({ rule, table, id, before, after, key }: Waiver): string {
  const subject = [rule, table, id].filter(Boolean).join(" ");
  return `${subject}: ${key ? `the finding ${key}` : `${before || "nothing"} → ${after || "nothing"}`}`;
}
