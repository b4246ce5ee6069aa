import { isWithin } from "../../../core/snapshot.js";
import { plural } from "../../../core/text.js";
import { readBanner } from "../../../engine/outputs/banner.js";
import type { Review, Subject } from "../../../engine/outputs/check-request.js";
import { compareOutputs } from "../../../engine/outputs/compare.js";
import { explainMismatches } from "../../../engine/outputs/differences.js";
import { outputCandidates, outputText, readOutputs } from "../../../engine/outputs/files.js";
import type { OutputDifference } from "../../../engine/policy/rules/generated/difference.js";
import { runCatalogRules } from "../../catalog/own-rule.js";
import { evidenceProblems } from "../../proofs/evidence.js";
import { untouchedFamilies } from "./affected.js";
import { planOwned } from "./plan.js";

/** Holds the catalog, its evidence and its outputs against each other, where our generator builds them. */
export async function reviewOwned(subject: Subject): Promise<Review> {
  const { policy, snapshot, parents, root, rules = [] } = subject;
  const { loaded, problems, outputs } = await planOwned(subject);
  const { catalog } = loaded;
  const entries = catalog.entries.length;
  if (!outputs) {
    const differences = await editsByChecksum(subject, () => true);
    const summary = "the inputs have faults, so the outputs were not rebuilt";
    return { summary, checked: { entries }, problems, differences, notes: [], complete: false };
  }

  const untouched = await untouchedFamilies(subject, catalog);
  const quietShards = new Set(untouched.map(({ path }) => path));
  const changed = new Set(subject.changed);
  const byOwnEmitter = (path: string): boolean => policy.emitters.some(({ directory }) => isWithin(path, directory));
  const notRun = (path: string): boolean => root === undefined && !outputs.has(path) && byOwnEmitter(path);
  const settled = (path: string): boolean =>
    quietShards.has(outputs.get(path)?.source ?? "") && !changed.has(path) && !byOwnEmitter(path);

  const mismatches = await compareOutputs(snapshot, policy, outputs, (path) => settled(path) || notRun(path));
  const differences = await explainMismatches(mismatches, {
    wasEdited: (_, text) => !readBanner(text)?.intact,
    before: parents?.[0],
    total: outputs.size,
  });
  const notes: string[] = [];
  if (root === undefined && policy.emitters.length > 0) {
    differences.push(...(await editsByChecksum(subject, notRun)));
    notes.push("the repository's own emitters were not run: their files were checked for hand edits alone");
  }

  const touched = catalog.families.filter((family) => !untouched.includes(family));
  const unproven = await evidenceProblems(snapshot, policy.catalog.directory, touched);
  const compared = [...outputs.keys()].filter((path) => !settled(path)).length;
  return {
    summary: `${plural(entries, "entry")}, ${plural(compared, "output")}${compared < outputs.size ? " that the change can affect" : ""}`,
    checked: { entries, outputs: compared },
    problems: [...problems, ...unproven, ...runCatalogRules(rules, catalog)],
    differences,
    notes,
    complete: untouched.length === 0 && notes.length === 0,
  };
}

/** The hand edits that can be seen without building anything. */
async function editsByChecksum(
  { policy, snapshot }: Subject,
  wanted: (path: string) => boolean,
): Promise<OutputDifference[]> {
  const files = await readOutputs(snapshot, (await outputCandidates(snapshot, policy)).filter(wanted), policy);
  return [...files].flatMap(([path, bytes]): OutputDifference[] => {
    const { intact, source = "its input" } = readBanner(outputText(bytes)) ?? {};
    return intact ? [] : [{ path, kind: "edited", source }];
  });
}
