import { posix } from "node:path";
import { withLf } from "../../../core/line-ends.js";
import { isWithin } from "../../../core/snapshot.js";
import { plural } from "../../../core/text.js";
import { readBanner } from "../../../engine/outputs/banner.js";
import { compareOutputs } from "../../../engine/outputs/compare.js";
import { explainMismatches } from "../../../engine/outputs/differences.js";
import { outputCandidates, readOutputs } from "../../../engine/outputs/files.js";
import { type CheckRequest, type Review, trustOf } from "../../../engine/outputs/source.js";
import { isInput } from "../../../engine/policy/resolve.js";
import type { OutputDifference } from "../../../engine/policy/rules/generated.js";
import type { LedgerRules } from "../../../engine/policy/rules/ledger/step.js";
import { type Catalog, type Family, runCatalogRules } from "../../catalog/model.js";
import { evidenceProblems } from "../../proofs/evidence.js";
import { planOutputs } from "./plan.js";

/** `catalog/meaning-changed` is not among them: it needs history. */
const RULES_RUN = [
  "catalog/invalid",
  "catalog/unassigned",
  "catalog/ledger-mismatch",
  "catalog/claims-too-little",
  "catalog/claim-corrected",
  "catalog/unknown-opcode",
  "generated",
  "evidence",
];

/** Holds the catalog, its evidence and its outputs against each other, where our generator builds them. */
export async function reviewShards(request: CheckRequest): Promise<Review> {
  const { policy, snapshot, parents, root, source } = request;
  const rules = await ownRules(request);
  const { loaded, problems, outputs } = await planOutputs(request);
  const { catalog } = loaded;
  const entries = catalog.entries.length;
  if (!outputs) {
    const differences = await editsByChecksum(request, () => true);
    const summary = "the inputs have faults, so the outputs were not rebuilt";
    return { summary, checked: { entries }, problems, differences, notes: [], rules };
  }

  const untouched = await untouchedFamilies(request, catalog);
  const quietShards = new Set(untouched.map(({ path }) => path));
  const changed = new Set(request.changed);
  const byOwnEmitter = (path: string): boolean => policy.emitters.some(({ directory }) => isWithin(path, directory));
  const notRun = (path: string): boolean => root === undefined && !outputs.has(path) && byOwnEmitter(path);
  const settled = (path: string): boolean =>
    quietShards.has(outputs.get(path)?.source ?? "") && !changed.has(path) && !byOwnEmitter(path);

  const mismatches = await compareOutputs(snapshot, source.files, outputs, (path) => settled(path) || notRun(path));
  const differences = await explainMismatches(mismatches, {
    wasEdited: (_, text) => !readBanner(text)?.intact,
    before: parents?.[0],
    total: outputs.size,
  });
  const notes: string[] = [];
  if (root === undefined && policy.emitters.length > 0) {
    differences.push(...(await editsByChecksum(request, notRun)));
    notes.push("the repository's own emitters were not run: their files were checked for hand edits alone");
  }

  const touched = catalog.families.filter((family) => !untouched.includes(family));
  const unproven = await evidenceProblems(snapshot, policy.catalog.directory, touched);
  const compared = [...outputs.keys()].filter((path) => !settled(path)).length;
  // Only where every rule ran on everything is a waiver that went unused known to be needless.
  const isComplete =
    untouched.length === 0 && notes.length === 0 && (root !== undefined || policy.ruleModules.length === 0);
  const catalogRules = rules.filter((rule) => !rule.check).map(({ id }) => id);
  return {
    summary: `${plural(entries, "entry")}, ${plural(compared, "output")}${compared < outputs.size ? " that the change can affect" : ""}`,
    checked: { entries, outputs: compared },
    problems: [...problems, ...unproven, ...runCatalogRules(rules, catalog)],
    differences,
    notes,
    rules,
    scope: isComplete ? { rules: [...RULES_RUN, ...catalogRules] } : undefined,
  };
}

async function ownRules(request: CheckRequest): Promise<LedgerRules> {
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

/**
 * The families that a change cannot have touched. A family's files depend on its shard and its rows alone, apart from
 * the inputs that all share, so a change to any of those leaves no family untouched.
 */
async function untouchedFamilies(request: CheckRequest, catalog: Catalog): Promise<Family[]> {
  const { policy, changed } = request;
  if (!changed) return [];
  const [shards = "", evidence = ""] = ["overlay", "evidence"].map((name) =>
    posix.join(policy.catalog.directory, name),
  );
  const inputs = changed.filter((path) => isInput(path, policy) && path !== policy.ledger);
  if (inputs.some((path) => !isWithin(path, shards) && !isWithin(path, evidence))) return [];
  const newIds = changed.includes(policy.ledger) ? await appendedIds(request) : new Set();
  if (!newIds) return [];
  const stems = new Set(inputs.map((path) => posix.parse(path).name));
  return catalog.families.filter(
    ({ name, path, entries }) =>
      !inputs.includes(path) && !stems.has(name) && !entries.some(({ abiId }) => newIds.has(abiId)),
  );
}

/** The IDs in the text that was added at the ledger's end; `undefined` if it changed in any other way. */
async function appendedIds({ policy, snapshot, parents }: CheckRequest): Promise<Set<string> | undefined> {
  const [before, after] = await Promise.all([parents?.[0]?.read(policy.ledger), snapshot.read(policy.ledger)]);
  if (!before || !after || Buffer.compare(before, after.subarray(0, before.length)) !== 0) return undefined;
  const added = Buffer.from(after.subarray(before.length)).toString();
  // An escape could spell an ID that the pattern misses, and a row that arrives retired is in no family's entries.
  return /\\|tombstone/.test(added) ? undefined : new Set(added.match(/i\d+/g));
}
