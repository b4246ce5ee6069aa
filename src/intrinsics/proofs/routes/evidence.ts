import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { readJson } from "../../../core/document.js";
import { digest } from "../../../core/hash.js";
import { memoize } from "../../../core/memo.js";
import type { Snapshot } from "../../../core/snapshot.js";
import { compareText } from "../../../core/text.js";
import { mustValidate } from "../../../core/validate.js";
import type { Definition, Family } from "../../catalog/model.js";
import { omission, ROUTE_STAGES, type RouteStage, routeOf } from "../../catalog/routes.js";
import type { Operand } from "../../ptx/operation.js";

const proofSchema = z.strictObject({
  target: z.string(),
  refusal: z
    .strictObject({ kind: z.enum(["rejected", "mismatch"]), tool: z.string(), words: z.array(z.string()) })
    .optional(),
});
const stageSchema = z.enum(ROUTE_STAGES);
const fileSchema = z.strictObject({
  schema: z.literal(1),
  family: z.string(),
  tools: z.partialRecord(stageSchema, z.record(z.string(), z.string())),
  entries: z.record(
    z.string(),
    z.strictObject({ digest: z.string(), stages: z.partialRecord(stageSchema, proofSchema) }),
  ),
});

/**
 * What came of compiling one entry on one route. With no `refusal`, it gave the expected instruction and that
 * assembled. The words of a `rejected` one are the tool's own; those of a `mismatch` are the PTX that came out.
 */
export type RouteProof = z.infer<typeof proofSchema>;
export type RouteFile = z.infer<typeof fileSchema>;

export type RouteResult =
  | ({ status: "passed" | "refused" /** Each tool's version, by name. */; tools: Record<string, string> } & RouteProof)
  | { status: "omitted"; reason: string }
  /** There is no proof, or only one of the entry as it was before an edit. */
  | { status: "unrecorded" };

export interface RouteEvidence {
  files: ReadonlyMap<string, RouteFile>;
  resultOf(entry: Definition, stage: RouteStage): RouteResult;
}

/** `directory` is the catalog's. */
export function routeEvidencePath(directory: string, family: string): string {
  return posix.join(directory, "evidence", "routes", `${family}.json`);
}

/** Throws `InvalidInput` for a file that is not route evidence. */
export async function readRouteEvidence(
  snapshot: Snapshot,
  directory: string,
  families: readonly { name: string }[],
): Promise<RouteEvidence> {
  const files = new Map<string, RouteFile>();
  for (const { name } of families) {
    const path = routeEvidencePath(directory, name);
    const bytes = await snapshot.read(path);
    if (bytes) files.set(name, parseRouteFile(bytes, path));
  }
  return {
    files,
    resultOf(entry, stage) {
      const reason = omission(entry, routeOf(stage));
      if (reason !== undefined) return { status: "omitted", reason };
      const file = files.get(entry.family);
      const proof = currentProofs(file, entry)[stage];
      if (!proof) return { status: "unrecorded" };
      return { status: proof.refusal ? "refused" : "passed", tools: file?.tools[stage] ?? {}, ...proof };
    },
  };
}

/** The results of one stage in one run. */
export interface StageRun {
  stage: RouteStage;
  tools: Record<string, string>;
  /** By catalog ID. */
  proofs: ReadonlyMap<string, RouteProof>;
}

/** A family's file with new results. An older one stays while its entry and its stage's tools are the same. */
export function routeEvidenceText(
  family: Family<Definition>,
  old: RouteFile | undefined,
  runs: readonly StageRun[],
): string {
  const stages = ROUTE_STAGES.map((stage) => {
    const run = runs.find((run) => run.stage === stage && family.entries.some(({ id }) => run.proofs.has(id)));
    const tools = run?.tools ?? old?.tools[stage];
    return { stage, run, tools, keepsOld: isDeepStrictEqual(tools, old?.tools[stage]) };
  });
  const entries = family.entries.flatMap((entry) => {
    const proofs = stages.flatMap(({ stage, run, keepsOld }) => {
      const proof = run?.proofs.get(entry.id) ?? (keepsOld ? currentProofs(old, entry)[stage] : undefined);
      return proof && omission(entry, routeOf(stage)) === undefined ? [[stage, proof] as const] : [];
    });
    return proofs.length > 0 ? [[entry.id, { digest: bindingDigest(entry), stages: Object.fromEntries(proofs) }]] : [];
  });
  const tools = Object.fromEntries(stages.flatMap(({ stage, tools }) => (tools ? [[stage, tools]] : [])));
  return formatRouteFile({ schema: 1, family: family.name, tools, entries: Object.fromEntries(entries) });
}

/** Throws `InvalidInput` for a file that is not route evidence. */
export function parseRouteFile(bytes: Uint8Array, path: string): RouteFile {
  return mustValidate(readJson(bytes, path), fileSchema);
}

/** One line for each stage's tools and for each entry, in an order that depends on the content alone. */
export function formatRouteFile({ family, tools, entries }: RouteFile): string {
  const block = (members: Record<string, object>, json: (value: object) => string): string =>
    `{${Object.entries(members)
      .sort(([a], [b]) => compareText(a, b))
      .map(([key, value]) => `\n    ${JSON.stringify(key)}: ${json(value)}`)
      .join(",")}\n  }`;
  const keys = ["digest", "stages", ...ROUTE_STAGES, "target", "refusal", "kind", "tool", "words"];
  return `{
  "schema": 1,
  "family": ${JSON.stringify(family)},
  "tools": ${block(tools, (versions) => JSON.stringify(versions, Object.keys(versions).sort()))},
  "entries": ${block(entries, (record) => JSON.stringify(record, keys))}
}
`;
}

function currentProofs(file: RouteFile | undefined, entry: Definition): Partial<Record<RouteStage, RouteProof>> {
  const record = file?.entries[entry.id];
  return record?.digest === bindingDigest(entry) ? record.stages : {};
}

/** Of all that decides what an entry's bindings compile to. Its prose is no part of that. */
const bindingDigest = memoize((entry: Definition): string => {
  const facts = ({ name, type, llvmTypes, space, immediate, inout, range, values, fixed }: Operand): unknown[] => [
    ...[name, type, llvmTypes, space, immediate, range, values, fixed],
    ...(inout ? ["inout"] : []),
  ];
  const { llvm, args, results, ptx, asm, effects, support, maximumPtx, targetOption } = entry;
  const claim = [support, maximumPtx, targetOption];
  return digest(JSON.stringify([llvm?.name, args.map(facts), results.map(facts), ptx, asm, effects, claim]));
});
