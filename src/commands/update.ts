import { applyChanges } from "../core/apply.js";
import { CannotCheck } from "../core/errors.js";
import type { Problem } from "../core/finding.js";
import { withLock } from "../core/lock.js";
import { combineReports, gateReport, type Report, runGate } from "../core/report.js";
import { type Changes, withChanges } from "../core/snapshot.js";
import { plural } from "../core/text.js";
import type { BaseOptions } from "../engine/history/base.js";
import { frozenTest } from "../engine/history/drafts.js";
import type { Checkout } from "../engine/outputs/project.js";
import { judge } from "../engine/policy/judge.js";
import { currentLedger } from "../engine/policy/policy.js";
import { planAssignment } from "../intrinsics/catalog/assignment.js";
import { planCorrections } from "../intrinsics/catalog/corrections.js";
import type { Definition, Family } from "../intrinsics/catalog/model.js";
import { requireFamilies } from "../intrinsics/catalog/names.js";
import { readShards } from "../intrinsics/catalog/shards.js";
import { shippedFamilies } from "../intrinsics/catalog/shipped.js";
import { type Commitments, mayCorrect } from "../intrinsics/sources/shards/update/breaks.js";
import { type FamilyPlan, type FamilyUpdate, planFamilyUpdate } from "../intrinsics/sources/shards/update/plan.js";
import { openShards } from "../project/catalog.js";
import type { OpenProject, ProjectOptions } from "../project/open.js";
import { generate } from "./generate.js";

export interface UpdateOptions extends ProjectOptions, BaseOptions {
  /** Default: every family that came from the package. */
  families?: readonly string[];
  /** Say what would change, and write nothing. */
  dryRun?: boolean;
}

export interface UpdateReport extends Report {
  families?: FamilyUpdate[];
}

/** Merges the installed package's version of each shipped family with the team's own edits. No compiler runs. */
export function update(project: OpenProject, options: UpdateOptions = {}): Promise<UpdateReport> {
  return runGate("update", async () => {
    const checkout = await openShards(project, "update");
    return withLock(checkout.root, () => updateFamilies(project, checkout, options));
  });
}

async function updateFamilies(project: OpenProject, checkout: Checkout, options: UpdateOptions): Promise<UpdateReport> {
  const loaded = await readShards(checkout, "update");
  if ("findings" in loaded) return loaded;
  const { overlay, ledger } = loaded;
  const { root, tree, policy, source } = checkout;
  const isFrozen = await frozenTest(project, currentLedger(policy), options);
  const commitments = { policy, reader: source.meanings, rows: ledger?.rows ?? [], isFrozen };
  const plans: FamilyPlan[] = [];
  for (const family of chosenFamilies(overlay.families, options.families)) {
    plans.push(await planFamilyUpdate(tree, overlay, family, commitments));
  }

  const families = plans.map((plan) => plan.update);
  const shards = new Map(plans.flatMap(({ changes }) => [...changes]));
  const hasConflict = plans.some((plan) => plan.hasConflictMarkers);
  const rows = hasConflict ? undefined : await planRows(checkout, shards, commitments);
  if (rows?.problems.length) return gateReport("update", "wrote nothing", { findings: judge(rows.problems, policy) });
  const changes = new Map([...shards, ...(rows?.changes ?? [])]);
  if (!options.dryRun) await applyChanges(root, changes);

  const updated = families.filter(({ status }) => status === "updated").length;
  const counts = `${updated} of ${plural(families.length, "shipped family")}, with ${plural(rows?.added ?? 0, "new row")}`;
  const report = gateReport("update", `${options.dryRun ? "would update" : "updated"} ${counts}`, {
    checked: { families: families.length },
    findings: plans.flatMap(({ findings }) => findings),
    notes: plans.flatMap(({ notes }) => notes),
  });
  if (options.dryRun || hasConflict) return { ...report, families };
  return { ...combineReports([report, await generate(project)]), families };
}

function chosenFamilies(
  own: readonly Family<Definition>[],
  asked: readonly string[] | undefined,
): Family<Definition>[] {
  const shipped = shippedFamilies();
  requireFamilies(asked, shipped);
  const absent = asked?.find((name) => !own.some((family) => family.name === name));
  if (absent) {
    const help = `run: intrinsic-ledger init --family ${absent}`;
    throw new CannotCheck({ message: `this catalog does not have the family ${absent}`, help });
  }
  const names = asked ?? shipped.map(({ name }) => name);
  return own.filter(({ name }) => names.includes(name));
}

/** The ledger that the merged shards need. */
async function planRows(
  { tree, policy }: Checkout,
  shards: Changes,
  commitments: Commitments,
): Promise<{ changes: Changes; added: number; problems: Problem[] }> {
  const merged = withChanges(tree, shards);
  const corrections = await planCorrections(merged, policy, (pair) => mayCorrect(commitments, pair));
  const { changes, rows, problems } = await planAssignment(withChanges(merged, corrections.changes), policy);
  return { changes: new Map([...corrections.changes, ...changes]), added: rows.length, problems };
}
