// The fields that we read of the catalog.json that cuda-intrinsics-gen writes. Any others are ignored.
import { posix } from "node:path";
import * as z from "zod";
import type { Document } from "../../../core/document.js";
import { InvalidInput } from "../../../core/errors.js";
import { validate } from "../../../core/validate.js";
import type { Policy } from "../../../engine/policy/policy.js";
import { REGENERATE } from "./read.js";

const NEWEST_SCHEMA = 46;

export function catalogJsonPath({ catalog }: Policy): string {
  return posix.join(catalog.directory, "catalog.json");
}

/** `schema` rises with each new family, so a newer file is read if it has the fields. Throws `InvalidInput` if not. */
export function readFields<Fields>(document: Document, fields: z.ZodType<Fields>): Fields {
  const { value, faults } = validate(document, fields, Infinity);
  if (!faults) return value;
  const [fault] = faults;
  const newer = newerSchema(document);
  if (!newer) throw new InvalidInput({ ...fault, help: REGENERATE });
  throw new InvalidInput({ ...fault, message: `${newer}, and ${fault.message}`, help: "upgrade intrinsic-ledger" });
}

export function schemaNotes(document: Document): string[] {
  const newer = newerSchema(document);
  return newer ? [`${newer}; it has the fields that we read, and what it adds is ignored`] : [];
}

function newerSchema({ path, data }: Document): string | undefined {
  const schema = (data as { schema?: unknown } | null)?.schema;
  if (typeof schema !== "number" || schema <= NEWEST_SCHEMA) return undefined;
  return `${path} has schema ${schema}, which is newer than this version knows (${NEWEST_SCHEMA})`;
}

export const ptxVersion = z.string().regex(/^\d+\.\d$/, 'expected a version such as "7.0"');

const hardware = z.object({ kind: z.enum(["minimum_sm", "exact_architecture", "family_target"]), sm: z.number() });

const contract = z.object({
  selectors: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  alternatives: z.array(z.object({ minimum_ptx: ptxVersion, hardware })),
});

export const requirement = z.object({
  minimum_ptx: ptxVersion,
  hardware: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("all") }),
    z.object({ kind: z.literal("any_of"), alternatives: z.array(hardware) }),
    z.object({ kind: z.literal("target_matrix"), contracts: z.array(contract) }),
  ]),
});

export const patternSchema = z.object({
  mnemonic: z.string(),
  modifiers: z.array(z.string()),
  operands: z.array(z.object({ kind: z.string(), value: z.string().optional(), length: z.number().optional() })),
});

const semantics = z.object({
  pure: z.boolean(),
  memory: z.string(),
  convergent: z.boolean(),
  execution_scope: z.string(),
});

export const llvmFields = z.object({ symbol: z.string(), resolved_symbol: z.string().nullish() });

/** What every reader needs of an entry. Each extends it with its own, so that it demands nothing it does not use. */
export const entryFields = z.object({
  id: z.string(),
  operation_key: z.string(),
  family: z.string(),
  llvm: llvmFields.nullish(),
  semantics,
  target: requirement,
  expected_ptx: patternSchema,
});

export const rustPaths = z.object({ public_path: z.string(), compatibility_paths: z.array(z.string()).default([]) });

export const lowering = z.object({ backend: z.string(), mechanism: z.string(), target: requirement });

export type Hardware = z.infer<typeof hardware>;
export type Requirement = z.infer<typeof requirement>;
export type Pattern = z.infer<typeof patternSchema>;
export type Semantics = z.infer<typeof semantics>;

/** The mnemonic with its modifiers. */
export function opcodeOf({ mnemonic, modifiers }: Pattern): string {
  return [mnemonic, ...modifiers].join(".");
}

/** Such as `vote.sync.all.pred <register>, <register>, <register_or_immediate>`. */
export function spellPattern(expected: Pattern): string {
  const spelt = expected.operands.map(
    ({ kind, value, length }) => value ?? `<${kind}${length ? ` of ${length}` : ""}>`,
  );
  return `${opcodeOf(expected)} ${spelt.join(", ")}`.trim();
}
