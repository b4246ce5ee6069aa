import { posix } from "node:path";
import * as z from "zod";
import { readJson } from "../../core/document.js";
import { InvalidInput } from "../../core/errors.js";
import type { Fault, Problem } from "../../core/finding.js";
import { digest } from "../../core/hash.js";
import { byText, memoize, once } from "../../core/memo.js";
import type { Snapshot } from "../../core/snapshot.js";
import { compareText } from "../../core/text.js";
import { mustValidate } from "../../core/validate.js";
import { Mistake } from "../catalog/mistake.js";
import type { Definition, Family } from "../catalog/model.js";
import { placeOf } from "../catalog/place.js";
import { readClaim } from "../catalog/shard/support.js";
import { byClaim } from "../ptx/claim.js";
import { freeImmediates } from "../ptx/immediates.js";
import { couldEmit } from "../ptx/match.js";
import type { Operand, Operation } from "../ptx/operation.js";
import { probeConstants } from "../ptx/probe-ir.js";
import type { Support } from "../ptx/targets.js";
import type { Pins } from "../toolchain/pins.js";

const recordSchema = () =>
  z.strictObject({
    /** The `probeDigest` of the entry at the time. */
    probe: z.string(),
    /** The instructions as llc wrote them for the first target of `lowers`. */
    emitted: z.array(z.string()),
    lowers: z.strictObject({ llc: z.string(), on: z.string() }).optional(),
    assembles: z
      .strictObject({
        ptxas: z.string(),
        on: z.string(),
        /** What was tried outside the claim: a target, or `target@version` for a PTX version. */
        refused: z.string().optional(),
        /** The `immediatesDigest` of the entry, if it has immediates and their values were tried. */
        immediates: z.string().optional(),
      })
      .optional(),
  });

/** What the tools were seen to do with one entry's probe. Targets are written as in a shard, each tried at its floor. */
export type EvidenceRecord = z.infer<ReturnType<typeof recordSchema>>;

/** One family's records, by operation key. */
export type Evidence = ReadonlyMap<string, EvidenceRecord>;

// Compiled, because `check` holds thousands of records to it.
const evidenceSchema = once(() =>
  z.compile(z.strictObject({ schema: z.literal(1), entries: z.record(z.string(), recordSchema()) })),
);

export function evidencePath(directory: string, family: string): string {
  return posix.join(directory, "evidence", `${family}.json`);
}

/** Throws `InvalidInput` for a bad file. */
export function parseEvidence(bytes: Uint8Array, path: string): Evidence {
  return new Map(Object.entries(mustValidate(readJson(bytes, path), evidenceSchema()).entries));
}

/** One line for each entry, sorted by key, so that Git merges two branches' records and a diff names the entry. */
export function formatEvidence(evidence: Evidence): string {
  const lines = [...evidence]
    .sort(([a], [b]) => compareText(a, b))
    .map(
      ([key, { probe, emitted, lowers, assembles }]) =>
        `${JSON.stringify(key)}: ${JSON.stringify({ probe, emitted, lowers, assembles })}`,
    );
  return `{"schema": 1, "entries": {\n${lines.join(",\n")}\n}}\n`;
}

/** A family's records; none if it has no file. Throws `InvalidInput` for a bad file. */
export async function readEvidence(snapshot: Snapshot, directory: string, family: string): Promise<Evidence> {
  const path = evidencePath(directory, family);
  const bytes = await snapshot.read(path);
  return bytes ? parseEvidence(bytes, path) : new Map();
}

const claimDigest = memoize((support: readonly Support[]) =>
  digest(support.map((on) => `${on.target}@${on.ptx}`).join()),
);

const probedShape = memoize((operands: readonly Operand[]) => {
  const constants = probeConstants({ args: operands });
  const shape = (operand: Operand): string =>
    `${operand.inout ? "inout " : ""}${operand.name}:${operand.llvmTypes.join()}:${operand.type.kind === "array" ? operand.type.length : ""}=${constants.get(operand) ?? ""}`;
  return operands.map(shape).join(" ");
});

/** Changes with anything that a probe tests: the call, its constants, the expected PTX and the claimed targets. */
export function probeDigest({ llvm, args, results, ptx, asm, support, maximumPtx, targetOption }: Operation): string {
  const call = llvm?.name ?? asm;
  return digest(
    [call, probedShape(args), probedShape(results), ptx.join(";"), claimDigest(support), maximumPtx, targetOption].join(
      "\n",
    ),
  );
}

/** Changes with the values that an operation claims for its immediates. It has none if it has no immediate. */
export function immediatesDigest(operation: Pick<Operation, "args">): string | undefined {
  const claims = freeImmediates(operation).map(({ range, values, type }) => values ?? range?.join("..") ?? type.scalar);
  return claims.length > 0 ? digest(claims.join(" ")) : undefined;
}

/** The claimed targets, with their floors, on which a stage passed. */
export function provenOn(
  { support, targetTable }: Pick<Operation, "support" | "targetTable">,
  stage: { on: string } | undefined,
): Support[] {
  if (!stage?.on) return [];
  try {
    const named = readClaim(stage.on, "", "", targetTable).support;
    return support.filter(({ target }) => named.some((on) => on.target === target));
  } catch (error) {
    if (error instanceof Mistake) return [];
    throw error;
  }
}

const provesAll = byClaim((claim) => byText((on) => provenOn(claim, { on }).length === claim.support.length));

/** Why a record does not prove an entry, if it does not. */
export function evidenceGap(
  operation: Operation,
  record: EvidenceRecord | undefined,
  pins: Pins,
): { rule: "evidence/missing" | "evidence/stale"; message: string } | undefined {
  const { id } = operation;
  if (!record) return { rule: "evidence/missing", message: `${id} has no evidence` };
  if (record.probe !== probeDigest(operation)) {
    return {
      rule: "evidence/stale",
      message: `${id} has changed its call, its PTX or its targets since its evidence was recorded`,
    };
  }
  if (record.assembles?.immediates && record.assembles.immediates !== immediatesDigest(operation)) {
    return { rule: "evidence/stale", message: `${id} claims other values for an immediate than were proven` };
  }
  if (!record.lowers || !provesAll(operation)(record.lowers.on) || record.emitted.length !== operation.ptx.length) {
    const message = `the evidence of ${id} does not show that llc lowered it on every target that it claims`;
    return { rule: "evidence/missing", message };
  }
  if (!couldEmit(operation, record.emitted)) {
    return { rule: "evidence/stale", message: `the evidence of ${id} records another instruction than its own` };
  }
  if (record.lowers.llc !== pins.llvm) {
    return {
      rule: "evidence/stale",
      message: `the evidence of ${id} is from llc ${record.lowers.llc}, but ${pins.llvm} is pinned`,
    };
  }
  return undefined;
}

/** Holds each entry of a family against its record. No tool runs. */
export async function evidenceProblems(
  snapshot: Snapshot,
  directory: string,
  { name, entries }: Family<Definition & { abiId?: string }>,
  pins: Pins,
): Promise<Problem[]> {
  try {
    const evidence = await readEvidence(snapshot, directory, name);
    return entries.flatMap((entry) => {
      const gap = evidenceGap(entry, evidence.get(entry.key), pins);
      return gap ? [{ ...gap, ...placeOf(entry), help: "run: intrinsic-ledger sync" }] : [];
    });
  } catch (error) {
    return [{ rule: "evidence/missing", ...damageOf(error, `--family ${name}`) }];
  }
}

/** The fault that `readEvidence` threw, with the flags by which to record the file anew. Throws any other error. */
export function damageOf(error: unknown, flags: string): Fault {
  if (!(error instanceof InvalidInput)) throw error;
  const again = `delete the file and run: intrinsic-ledger probe ${flags} --record`;
  return { ...error.fault, help: `${error.fault.help}; or ${again}` };
}
