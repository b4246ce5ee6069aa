import { type EvidenceRecord, formatEvidence, parseEvidence } from "../../catalog/evidence.js";
import { mergeKeyed } from "../../core/keyed-merge.js";
import { mapSides, type Sides, winner } from "../../core/three-way.js";

/**
 * Merges a family's evidence entry by entry. A record is taken whole, so it stays what the tools wrote. Where both
 * sides recorded one entry, either will do: `check` holds it against the merged entry, and says if it is stale.
 */
export function mergeEvidence(texts: Sides<string>, path: string): string {
  const sides = mapSides(texts, (text) => (text === "" ? new Map() : parseEvidence(Buffer.from(text), path)));
  const merged = mergeKeyed<EvidenceRecord, [string, EvidenceRecord]>(sides, (records, key) => {
    const side = winner(mapSides(records, (record) => JSON.stringify(record)));
    const { ours, theirs } = records;
    const record = side ? records[side] : ours?.assembles ? ours : theirs?.assembles ? theirs : (ours ?? theirs);
    return record && [key, record];
  });
  return formatEvidence(new Map(merged));
}
