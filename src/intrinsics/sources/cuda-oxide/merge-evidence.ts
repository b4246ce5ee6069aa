import { readJson } from "../../../core/document.js";
import { mergeJsonRecords } from "../../../core/merge/json.js";
import { Disagreement, type Sides } from "../../../core/merge/sides.js";
import type { MergeMeans } from "../../../engine/outputs/source.js";

/** Records are much alike, so a merge of lines takes two new ones for edits of each other. */
export async function mergeEvidence(texts: Sides<string>, means: MergeMeans, path: string): Promise<string> {
  for (const text of Object.values(texts).filter(Boolean)) readJson(Buffer.from(text), path);
  try {
    return mergeJsonRecords(await means.publishedFirst(), nameOf);
  } catch (error) {
    if (!(error instanceof Disagreement)) throw error;
    // Two edits of one record may still lie far enough apart for Git.
    return means.asText([]).catch(() => Promise.reject(error));
  }
}

/** A record and a fixture have an `id`, and a matrix has one in its template. */
function nameOf(record: unknown): string | undefined {
  const { id, template } = Object(record);
  const name = id ?? template?.id;
  return typeof name === "string" ? name : undefined;
}
