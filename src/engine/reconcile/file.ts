import { posix } from "node:path";
import { readToml } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import { Disagreement } from "../../core/merge/keyed.js";
import { mapSides, type Sides, winner } from "../../core/merge/sides.js";
import { mergeToml } from "../../core/merge/toml.js";
import { isWithin } from "../../core/snapshot.js";
import { readImported } from "../../intrinsics/catalog/llvm/imported.js";
import { settleShard } from "../../intrinsics/catalog/shard/merge.js";
import { evidencePath } from "../../intrinsics/proofs/evidence.js";
import { routeEvidencePath } from "../../intrinsics/proofs/routes/evidence.js";
import { mergeEvidence, mergeRouteEvidence } from "../../intrinsics/sources/shards/merge-evidence.js";
import { mergeLines } from "../git/conflicts.js";
import type { Policy } from "../policy/policy.js";
import { withLineEndsOf } from "./line-ends.js";
import type { Situation } from "./stopped-merge.js";

/** A file of ours whose format we know, and so can prove a merge of. */
export function kindOf(path: string, { catalog, generator }: Policy): "shard" | "evidence" | "routes" | undefined {
  if (generator) return undefined;
  if (isWithin(path, posix.join(catalog.directory, "overlay")) && path.endsWith(".toml")) return "shard";
  const family = posix.basename(path, ".json");
  if (path === evidencePath(catalog.directory, family)) return "evidence";
  return path === routeEvidencePath(catalog.directory, family) ? "routes" : undefined;
}

interface Merged {
  text: string | undefined;
  /** Present for a conflict, whose text then has markers. */
  why?: string;
}

export async function mergeAsLines(
  texts: Sides<string | undefined>,
): Promise<{ text: string | undefined; clean: boolean }> {
  const side = winner(texts);
  if (side) return { text: texts[side], clean: true };
  if (texts.ours === undefined || texts.theirs === undefined) return { text: undefined, clean: false };
  return mergeLines(mapSides(texts, (text) => text ?? ""));
}

/** Merges one input: by lines where Git could, and else by what the file means. */
export async function mergeFile(situation: Situation, path: string, saved: Sides<string | undefined>): Promise<Merged> {
  const versions = mapSides(saved, (text) => text && withLineEndsOf(saved.ours, text));
  const side = winner(versions);
  if (side) return { text: saved[side] };
  const lines = await mergeAsLines(versions);
  if (lines.text === undefined) return { text: undefined, why: "one side changed this file, and the other deleted it" };

  const texts = mapSides(versions, (text) => text ?? "");
  const kind = kindOf(path, situation.policy);
  try {
    if (kind === "evidence") return { text: mergeEvidence(texts, path) };
    if (kind === "routes") return { text: mergeRouteEvidence(texts, path) };
    let text = lines.text;
    if (!lines.clean) {
      if (!path.endsWith(".toml")) throw new Disagreement("both sides changed the same lines");
      for (const version of Object.values(texts).filter(Boolean)) readToml(Buffer.from(version), path);
      // The side whose rows come first in the ledger comes first here too, whichever way the merge goes.
      const swap = await theirsIsPublished(situation);
      text = mergeToml(swap ? { ...texts, ours: texts.theirs, theirs: texts.ours } : texts, kind ? ["count"] : []);
    }
    if (kind !== "shard") return { text };
    const importedPath = posix.join(situation.policy.catalog.directory, "imported.json");
    const imported = await situation.staged.read(importedPath);
    if (!imported) throw new Disagreement(`the merge of this shard cannot be proved until ${importedPath} is resolved`);
    return { text: settleShard(text, texts, path, readImported(imported, importedPath)) };
  } catch (error) {
    if (error instanceof Disagreement || error instanceof InvalidInput) return { text: lines.text, why: error.message };
    throw error;
  }
}

async function theirsIsPublished({ repository, operation, published }: Situation): Promise<boolean> {
  if (!operation || !published.commit || published.source === "head") return false;
  return (await repository.mergeBases(operation.theirs, published.commit)).includes(operation.theirs);
}
