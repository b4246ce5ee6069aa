import { posix } from "node:path";
import type { Sides } from "../../../core/merge/sides.js";
import { Disagreement } from "../../../core/merge/sides.js";
import { isWithin } from "../../../core/snapshot.js";
import type { InputMerger, MergeMeans } from "../../../engine/outputs/source.js";

/** For a file of ours whose format we know, and so can prove a merge of. */
export function shardMerger(directory: string, path: string): InputMerger | undefined {
  const at = (name: string): string => posix.join(directory, name);
  if (isWithin(path, at("overlay")) && path.endsWith(".toml")) {
    return { handWritten: true, merge: (texts, means) => mergeShard(texts, means, path, directory) };
  }
  const isJsonIn = (folder: string): boolean => posix.dirname(path) === at(folder) && path.endsWith(".json");
  if (!isJsonIn("evidence") && !isJsonIn("evidence/routes")) return undefined;
  return {
    handWritten: false,
    async merge(texts) {
      const { mergeEvidence, mergeRouteEvidence } = await import("./merge-evidence.js");
      return isJsonIn("evidence") ? mergeEvidence(texts, path) : mergeRouteEvidence(texts, path);
    },
  };
}

async function mergeShard(texts: Sides<string>, means: MergeMeans, path: string, directory: string): Promise<string> {
  const importedPath = posix.join(directory, "imported.json");
  const text = await means.asText(["count"]);
  const imported = await means.staged.read(importedPath);
  if (!imported) throw new Disagreement(`the merge of this shard cannot be proved until ${importedPath} is resolved`);
  const { settleShard } = await import("../../catalog/shard/merge.js");
  const { readImported } = await import("../../catalog/llvm/imported.js");
  const { targetTable } = await (await import("../../toolchain/pins.js")).readPins(means.staged, directory);
  return settleShard(text, texts, path, { ...readImported(imported, importedPath), targetTable });
}
