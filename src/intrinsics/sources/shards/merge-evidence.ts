import { isDeepStrictEqual } from "node:util";
import { mapSides, mergeKeyed, type Sides, winner } from "../../../core/merge/sides.js";
import { ROUTE_STAGES } from "../../catalog/routes.js";
import { type EvidenceRecord, formatEvidence, parseEvidence } from "../../proofs/evidence.js";
import { formatRouteFile, parseRouteFile, type RouteFile } from "../../proofs/routes/evidence.js";

/**
 * Merges a family's evidence entry by entry. A record is taken whole, so it stays what the tools wrote. Where both
 * sides recorded one entry, either will do: `check` holds it against the merged entry, and says if it is stale.
 */
export function mergeEvidence(texts: Sides<string>, path: string): string {
  const sides = mapSides(texts, (text) =>
    text === "" ? {} : Object.fromEntries(parseEvidence(Buffer.from(text), path)),
  );
  const merged = mergeRecords<EvidenceRecord>(sides, (record) => record.assembles !== undefined);
  return formatEvidence(new Map(Object.entries(merged)));
}

/** A file names one version of each stage's tools, so a proof that other versions gave cannot stay in it. */
export function mergeRouteEvidence(texts: Sides<string>, path: string): string {
  const read = (text: string): RouteFile => parseRouteFile(Buffer.from(text), path);
  const files = {
    base: texts.base === "" ? undefined : read(texts.base),
    ours: read(texts.ours),
    theirs: read(texts.theirs),
  };
  const tools = mergeRecords(mapSides(files, (file) => file?.tools ?? {}));
  const entries = mapSides(files, (file) => {
    const stages = ROUTE_STAGES.filter((stage) => isDeepStrictEqual(file?.tools[stage], tools[stage]));
    const records = Object.entries(file?.entries ?? {}).map(([id, { digest, stages: proofs }]) => {
      const kept = stages.flatMap((stage) => (proofs[stage] ? [[stage, proofs[stage]]] : []));
      return [id, { digest, stages: Object.fromEntries(kept) }];
    });
    return Object.fromEntries(records) as RouteFile["entries"];
  });
  return formatRouteFile({ ...files.ours, tools, entries: mergeRecords(entries) });
}

/** Where both sides changed a record, ours is taken, unless only theirs is whole. */
function mergeRecords<T>(
  sides: Sides<Record<string, T>>,
  isWhole: (record: T) => boolean = () => true,
): Record<string, T> {
  const merged = mergeKeyed(
    mapSides(sides, (records) => new Map(Object.entries(records))),
    (values, key) => {
      const side = winner(values, isDeepStrictEqual);
      const rivals = [values.ours, values.theirs].filter((record) => record !== undefined);
      const value = side ? values[side] : (rivals.find(isWhole) ?? rivals[0]);
      return value && ([key, value] as const);
    },
  );
  return Object.fromEntries(merged);
}
