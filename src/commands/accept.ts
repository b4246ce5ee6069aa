import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import type { Finding } from "../core/finding.js";
import { groupBy } from "../core/group.js";
import { withLock } from "../core/lock.js";
import { didYouMean } from "../core/near.js";
import { gateReport, type Report, runGate, UNVERIFIED } from "../core/report.js";
import { plural, rawText } from "../core/text.js";
import { gitOptionsFor } from "../engine/git/repository.js";
import { runGit } from "../engine/git/run.js";
import type { BaseOptions } from "../engine/history/base.js";
import { checkPendingLedgers, findJudge } from "../engine/history/pending.js";
import { describeId } from "../engine/ledger/model.js";
import { newPolicy, withWaivers } from "../engine/policy/edit.js";
import { parsePolicy } from "../engine/policy/load.js";
import { POLICY_PATH, type Waiver } from "../engine/policy/policy.js";
import { IDLE, idleKey, reasonOf, termsOf, waiversIn } from "../engine/policy/waivers.js";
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

    const chosen = await withLastStep(project, options, choose(found, names));
    const idle = groupBy(found.idle, ({ key }) => key);
    const narrowed = policy.waivers.flatMap((waiver) =>
      offeredBy(idle.get(idleKey(waiver, policy)) ?? []).flatMap((own) =>
        // An old reason says nothing of a change that is still to land.
        found.coveredDrafts.has(termsOf(own)) ? [] : { ...own, reason: reasonOf(waiver) ?? reason },
      ),
    );
    const added = distinct([...narrowed, ...chosen.map((waiver) => ({ ...waiver, reason }))], policy.waivers);
    const newTerms = new Set(added.map(termsOf));
    const rewritten = policy.waivers.flatMap((waiver, place) =>
      idle.has(idleKey(waiver, policy)) || newTerms.has(termsOf(waiver)) ? place : [],
    );
    if (added.length + rewritten.length + chosen.length === 0)
      return gateReport("accept", "there is nothing to accept");

    await withLock(root, async () => {
      const saved = await tree.read(POLICY_PATH);
      const text = withWaivers(saved ? rawText(saved) : newPolicy(policy.preset), added, rewritten);
      // This throws rather than let a policy be saved that could not be read again.
      parsePolicy(Buffer.from(text), POLICY_PATH);
      await applyChanges(root, new Map([[POLICY_PATH, text]]));
      await runGit(["add", "--force", "--", POLICY_PATH], await gitOptionsFor(root));
    });
    const breaks = found.proposed.length > 0 && (await stillBlocks(project, options, chosen));
    const notes = [...describeWaivers(added, found), ...(breaks ? [LAND_FIRST] : [])];
    const summary = `staged ${POLICY_PATH}, with ${plural(added.length, "new waiver")}${rewritten.length > 0 ? ` and ${rewritten.length} rewritten` : ""}`;
    return gateReport("accept", summary, { checked: { waivers: added.length }, notes });
  });
}

const LAND_FIRST = `the waiver of a break counts only once it is published: land ${POLICY_PATH} by itself, and then the change`;

/** The findings, by whose they are. */
interface Current {
  /** Of the branch and the work tree, or else of the index. */
  proposed: Finding[];
  /** Of the published history. */
  published: Finding[];
  /** Taken only by name: those of the branch's commits if each were published in turn, and of the catalog. */
  inTurn: Finding[];
  ofCatalog: Finding[];
  /** Those about the waivers that excuse nothing. */
  idle: Finding[];
  /** The terms of the changes that such waivers cover, and that are not published. */
  coveredDrafts: Set<string>;
}

async function currentFindings(project: OpenProject, options: AcceptOptions): Promise<Current> {
  const { rules, names = [] } = options;
  const { base } = await findJudge(project, "work tree", options);
  const { policy } = await project.checkout();
  const proposed = await proposedFindings(project, options);
  const stop = proposed.find(({ rule, severity, waiver }) => severity === "error" && (rule === UNVERIFIED || !waiver));
  if (stop) throw new CannotCheck(stop);
  const audit = async (range: string): Promise<Finding[]> =>
    base.commit ? (await auditHistory(project, { rules, range })).findings : [];
  const published = await audit(`${base.commit}`);
  const inTurn = names.length > 0 ? await audit(`${base.commit}..HEAD`) : [];
  const needsCatalog = names.length > 0 || policy.waivers.some(({ rule }) => !rule.startsWith("ledger/"));
  const ofCatalog = needsCatalog ? (await checkCatalog(project, options)).findings : [];

  const idleIn = (findings: Finding[]): Finding[] => findings.filter(({ rule }) => rule === IDLE);
  const old = new Set(offeredBy(idleIn(published)).map(termsOf));
  const drafts = offeredBy(idleIn(proposed)).map(termsOf);
  return {
    proposed: proposed.filter(({ rule }) => !rule.startsWith("policy/")),
    published,
    inTurn,
    ofCatalog,
    idle: idleIn([...proposed, ...published, ...ofCatalog]),
    coveredDrafts: new Set(drafts.filter((terms) => !old.has(terms))),
  };
}

/** The index differs from the work tree where a change is only partly staged. It may lack the waivers that are written. */
async function proposedFindings(project: OpenProject, options: AcceptOptions): Promise<Finding[]> {
  const { findings } = await checkAbiHistory(project, options);
  if (findings.some(({ severity }) => severity === "error")) return findings;
  return [...findings, ...(await checkPendingLedgers(project, options)).findings.filter(({ waiver }) => waiver)];
}

/** A change's own findings come first, even if they are answered, so that it accepts no old fault by the way. */
function choose({ proposed, published, inTurn, ofCatalog }: Current, names: readonly string[]): Waiver[] {
  if (names.length === 0) return offeredBy(errorsIn(proposed.length > 0 ? proposed : published));
  const namesOf = ({ catalog_id, abi_id, table, rule, key }: Finding): string[] =>
    [catalog_id, abi_id, table, rule, key].filter((name) => name !== undefined);
  const named = (finding: Finding, name: string): Waiver[] => {
    // Of several removed rows, a name or an ID picks one.
    const own = offeredBy([finding]).filter(({ id, before }) => id === name || before === `${name} = ${id}`);
    return own.length === 0 && namesOf(finding).includes(name) ? offeredBy([finding]) : own;
  };
  return names.flatMap((name) => {
    const groups = [[...proposed, ...inTurn], published, ofCatalog].map((all) =>
      errorsIn(all).flatMap((one) => named(one, name)),
    );
    const first = groups.find((group) => group.length > 0);
    if (first) return first;
    const known = errorsIn([...proposed, ...published]).flatMap(namesOf);
    throw new CannotCheck({
      message: `no current finding is about ${name}`,
      help: didYouMean(name, known, "to see them, run: intrinsic-ledger check-abi-history"),
    });
  });
}

/**
 * A row that a branch changes twice, from B to X to Y, goes from B to Y if the branch is merged or squashed, and from X
 * to Y if its commits land in turn. One answer serves for both.
 */
async function withLastStep(project: OpenProject, options: AcceptOptions, chosen: Waiver[]): Promise<Waiver[]> {
  if (!chosen.some(({ table }) => table)) return chosen;
  const { findings } = await checkAbiHistory(project, { ...options, baseRef: "HEAD" });
  const endOf = ({ path, table, id, after }: Waiver): string => JSON.stringify([path, table, id, after]);
  const ends = new Set(chosen.map(endOf));
  return [...chosen, ...offeredBy(errorsIn(findings)).filter((waiver) => ends.has(endOf(waiver)))];
}

function errorsIn(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ severity, rule }) => severity === "error" && !rule.startsWith("policy/"));
}

function offeredBy(findings: readonly Finding[]): Waiver[] {
  return findings.flatMap(waiversIn);
}

/** The waivers that say something new, each once. */
function distinct(waivers: readonly Waiver[], present: readonly Waiver[]): Waiver[] {
  const known = new Set(present.filter(reasonOf).map(termsOf));
  return waivers.filter((waiver) => !known.has(termsOf(waiver)) && known.add(termsOf(waiver)));
}

async function stillBlocks(project: OpenProject, options: AcceptOptions, chosen: readonly Waiver[]): Promise<boolean> {
  const open = new Set(offeredBy(errorsIn((await checkAbiHistory(project, options)).findings)).map(termsOf));
  return chosen.some((waiver) => open.has(termsOf(waiver)));
}

/** Each pair of old and new. The waiver of a shift has only a digest of its rows, and its finding lists them. */
function describeWaivers(waivers: readonly Waiver[], { proposed, published }: Current): string[] {
  const offering = groupBy([...proposed, ...published], (finding) => `${offeredBy([finding]).map(termsOf)}`);
  return waivers.flatMap((waiver) => {
    const { rule, table, id, before, after, key } = waiver;
    const { excerpt = [] } = offering.get(termsOf(waiver))?.[0] ?? {};
    if (excerpt.length > 1 && excerpt.every((line) => line.includes(" → ")))
      return excerpt.map((line) => `${rule} ${line}`);
    const subject = id === undefined ? rule : `${rule} ${describeId(table, id)}`;
    return `${subject}: ${key ? `the finding ${key}` : `${before || "nothing"} → ${after || "nothing"}`}`;
  });
}
