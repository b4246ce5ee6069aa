import { withLf } from "../../../core/line-ends.js";
import { isWithin } from "../../../core/snapshot.js";
import { plural } from "../../../core/text.js";
import { readBanner } from "../../../engine/outputs/banner.js";
import { compareOutputs } from "../../../engine/outputs/compare.js";
import { explainMismatches } from "../../../engine/outputs/differences.js";
import { outputCandidates, readOutputs } from "../../../engine/outputs/files.js";
import { type CheckRequest, type Review, trustOf } from "../../../engine/outputs/source.js";
import type { OutputDifference } from "../../../engine/policy/rules/generated.js";
import { type OwnRule, runCatalogRules } from "../../catalog/model.js";
import { planOutputs } from "./plan.js";

/** `catalog/meaning-changed` is not among them: it needs history. */
const RULES_RUN = [
  "catalog/invalid",
  "catalog/unassigned",
  "catalog/ledger-mismatch",
  "catalog/claims-too-little",
  "catalog/operand-misused",
  "catalog/carry-unpaired",
  "catalog/unknown-opcode",
  "generated",
  "evidence",
];

/** Holds the catalog, its evidence and its outputs against each other, where our generator builds them. */
export async function reviewShards(request: CheckRequest): Promise<Review> {
  const { policy, snapshot, parents, root, source } = request;
  const rules = await ownRules(request);
  const { entries, problems, unproven, outputs, load } = await planOutputs(request);
  if (!outputs) {
    const differences = await editsByChecksum(request, () => true);
    const summary = "the inputs have faults, so the outputs were not rebuilt";
    return { summary, checked: { entries }, problems, differences, notes: [], rules };
  }

  const isUnbuilt = (path: string): boolean =>
    root === undefined && !outputs.has(path) && policy.emitters.some(({ directory }) => isWithin(path, directory));
  const differences = await explainMismatches(await compareOutputs(snapshot, source.files, outputs, isUnbuilt), {
    wasEdited: (_, text) => !readBanner(text)?.intact,
    before: parents?.[0],
    total: outputs.size,
  });
  const notes: string[] = [];
  if (root === undefined && policy.emitters.length > 0) {
    differences.push(...(await editsByChecksum(request, isUnbuilt)));
    notes.push("the repository's own emitters were not run: their files were checked for hand edits alone");
  }

  const byOwnRules = rules.some((rule) => rule.checkCatalog) ? runCatalogRules(rules, (await load()).catalog) : [];
  // Only where every rule ran on everything is a waiver that went unused known to be needless.
  const isComplete = notes.length === 0 && (root !== undefined || policy.ruleModules.length === 0);
  const catalogRules = rules.filter((rule) => !rule.check).map(({ id }) => id);
  return {
    summary: `${plural(entries, "entry")}, ${plural(outputs.size, "output")}`,
    checked: { entries, outputs: outputs.size },
    problems: [...problems, ...unproven, ...byOwnRules],
    differences,
    notes,
    rules,
    scope: isComplete ? { rules: [...RULES_RUN, ...catalogRules] } : undefined,
  };
}

async function ownRules(request: CheckRequest): Promise<readonly OwnRule[]> {
  const { policy, rules = [] } = request;
  const trust = trustOf(request);
  if (!trust || policy.ruleModules.length === 0) return rules;
  const { loadOwnRules } = await import("../../../engine/policy/modules.js");
  return [...rules, ...(await loadOwnRules(policy, trust))];
}

/** The hand edits that can be seen without building anything. */
async function editsByChecksum(
  { source, snapshot }: CheckRequest,
  wanted: (path: string) => boolean,
): Promise<OutputDifference[]> {
  const candidates = await outputCandidates(snapshot, source.files);
  const files = await readOutputs(snapshot, candidates.filter(wanted), source.files);
  return [...files].flatMap(([path, bytes]): OutputDifference[] => {
    const { intact, source = "its input" } = readBanner(withLf(bytes)) ?? {};
    return intact ? [] : [{ path, kind: "edited", source }];
  });
}
