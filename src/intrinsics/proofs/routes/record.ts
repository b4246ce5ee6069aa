import { applyChanges } from "../../../core/apply.js";
import { withLock } from "../../../core/lock.js";
import { decodeText } from "../../../core/text.js";
import type { Checkout } from "../../../engine/outputs/project.js";
import { type Selection, wholeFamilies } from "../selection.js";
import { readRouteEvidence, routeEvidencePath, routeEvidenceText, type StageRun } from "./evidence.js";

/** Adds the runs' results to the selected families' files, and resolves to the paths that changed. */
export async function writeRouteEvidence(
  { root, tree, policy }: Checkout,
  selection: Selection,
  runs: readonly StageRun[],
): Promise<string[]> {
  if (runs.length === 0) return [];
  const { directory } = policy.catalog;
  const families = wholeFamilies(selection);
  return withLock(root, async () => {
    const { files } = await readRouteEvidence(tree, directory, families);
    const changes = new Map<string, string>();
    for (const family of families) {
      const path = routeEvidencePath(directory, family.name);
      const old = await tree.read(path);
      const text = routeEvidenceText(family, files.get(family.name), runs);
      const isNeeded = old ? decodeText(old, path) !== text : family.entries.length > 0;
      if (isNeeded) changes.set(path, text);
    }
    await applyChanges(root, changes);
    return [...changes.keys()];
  });
}
