import * as z from "zod";
import type { Document } from "../../../core/document.js";
import { memoize } from "../../../core/memo.js";
import type { BackendRoute, CatalogOf, Entry, RecordedFacts, SelectorClaim } from "../../catalog/model.js";
import { isCompound } from "../../ptx/opcodes.js";
import type { Effect, Operand, Scalar, ValueType } from "../../ptx/operation.js";
import { anySupport, claimsOf, usable } from "./claims.js";
import {
  entryFields,
  llvmFields,
  lowering,
  opcodeOf,
  type Pattern,
  readFields,
  requirement,
  rustPaths,
  spellPattern,
} from "./format.js";

const stage = z.object({
  stage: z.string(),
  outcome: z.string(),
  targets: z.array(z.string()),
  mechanism: z.string().nullish(),
  detail: z.string().default(""),
});

const range = z.object({ lower: z.string(), upper_exclusive: z.string() });

const describedEntry = entryFields.extend({
  summary: z.string(),
  rust: rustPaths.extend({
    abi_id: z.string(),
    canonical_path: z.string(),
    arguments: z.array(z.string()),
    result: z.string(),
    safe: z.boolean(),
    safe_allowlist_reason: z.string().nullish(),
  }),
  llvm: llvmFields.extend({ result_facts: z.object({ range: range.nullish() }).nullish() }).nullish(),
  target: requirement.extend({ ptx_isa_section: z.string().default(""), ptx_isa_url: z.string().default("") }),
  backend: z.object({
    profile: z.string(),
    version: z.string(),
    status: z.string(),
    gpu_target: z.string(),
    ptx_feature: z.string(),
  }),
  backend_lowerings: z
    .array(
      lowering.extend({
        evidence_profile: z.string(),
        version: z.string(),
        status: z.string(),
        stages: z.array(stage).default([]),
      }),
    )
    .default([]),
  special_register: z
    .object({ llvm_exclusion: z.object({ llvm_symbol: z.string(), reason: z.string() }).nullish() })
    .nullish(),
});

const describedCatalog = z.object({
  catalog_version: z.string(),
  intrinsic_abi: z.number(),
  source: z.object({ llvm_tblgen_version: z.string() }),
  intrinsics: z.array(describedEntry),
});

type Described = z.infer<typeof describedEntry>;

export type RecordedEntry = Entry & { recorded: RecordedFacts };

export type RecordedCatalog = CatalogOf<RecordedEntry>;

export interface Entries {
  catalogVersion: string;
  intrinsicAbi: number;
  /** Such as `LLVM version 22.1.2`. */
  llvm: string;
  entries: RecordedEntry[];
  /** The LLVM records that an entry goes round on purpose. */
  excluded: { symbol: string; family: string; reason: string; note: string }[];
}

/** The entries of a `catalog.json`, in our model. Throws `InvalidInput` if it lacks a field. */
export function readEntries(document: Document): Entries {
  const { catalog_version, intrinsic_abi, source, intrinsics } = readFields(document, describedCatalog);
  const entries = intrinsics.map((entry, index) =>
    entryOf(entry, { path: document.path, line: () => document.lineOf(["intrinsics", index, "id"]) }),
  );
  const excluded = intrinsics.flatMap(({ id, family, special_register: register }) => {
    const { llvm_symbol: symbol, reason } = register?.llvm_exclusion ?? {};
    return symbol && reason ? [{ symbol, family, reason, note: `${id} is inline PTX in its place.` }] : [];
  });
  const llvm = source.llvm_tblgen_version;
  return { catalogVersion: catalog_version, intrinsicAbi: intrinsic_abi, llvm, entries, excluded };
}

/** Entries with equal claims share one array, as the manual expects. */
const supportOf = memoize((claims: readonly SelectorClaim[]) => usable(anySupport(claims)));

function entryOf(entry: Described, source: Entry["source"]): RecordedEntry {
  const { rust, llvm, target, semantics, expected_ptx: expected } = entry;
  const claims = claimsOf(target);
  const operands = expected.operands.map(({ value }) => value ?? "_").join(", ");
  return {
    abiId: rust.abi_id,
    id: entry.id,
    key: entry.operation_key,
    family: entry.family,
    operation: operationOf(expected),
    summary: entry.summary,
    description: "",
    safety: rust.safe ? null : "The catalog does not record what a caller must ensure.",
    isa: target.ptx_isa_section,
    llvm: llvm ? { symbol: llvm.symbol, name: llvm.resolved_symbol ?? llvm.symbol } : null,
    args: rust.arguments.map((type, index) => operandOf(`arg${index}`, type)),
    results: resultsOf(entry),
    ptx: [`${opcodeOf(expected)} ${operands}`.trim()],
    instruction: opcodeOf(expected),
    effects: effectsOf(entry),
    support: supportOf(claims),
    minimumPtx: target.minimum_ptx,
    aliases: [],
    externs: [],
    omit: {},
    source,
    recorded: {
      rust: {
        path: rust.public_path,
        canonical: rust.canonical_path,
        compatibility: rust.compatibility_paths,
        safe_because: rust.safe_allowlist_reason ?? null,
      },
      pattern: spellPattern(expected),
      scope: semantics.execution_scope,
      claims,
      backends: backendsOf(entry),
      isa_url: target.ptx_isa_url,
    },
  };
}

/** The catalog has no pages, so an entry shares one with those of its instruction, or of its special register. */
function operationOf({ mnemonic, modifiers: [first], operands }: Pattern): string {
  const register = mnemonic === "mov" ? operands[1]?.value?.match(/^%[a-z_]+\d*/)?.[0] : undefined;
  return register ?? (isCompound(mnemonic) && first ? `${mnemonic}.${first.split("::")[0]}` : mnemonic);
}

function resultsOf({ rust: { result }, llvm }: Described): Operand[] {
  if (result === "()" || result === "!") return [];
  const members = /^\((.*)\)$/.exec(result)?.[1]?.split(", ");
  if (members) return members.map((type, index) => operandOf(`result${index}`, type));
  const bounds = llvm?.result_facts?.range;
  const operand = operandOf("result", result);
  return [bounds ? { ...operand, range: [Number(bounds.lower), Number(bounds.upper_exclusive)] } : operand];
}

function operandOf(name: string, type: string): Operand {
  return { name, type: valueType(type), llvmTypes: [], description: "" };
}

/** A type that our own shards cannot have is kept under its Rust name, so that it still prints as it was written. */
function valueType(rust: string): ValueType {
  const [, element, length] = /^\[(.+); (\d+)\]$/.exec(rust) ?? [];
  if (element) return { kind: "array", scalar: element as Scalar, length: Number(length) };
  const [, access, pointee] = /^\*(mut|const) (.+)$/.exec(rust) ?? [];
  if (pointee) return { kind: "pointer", scalar: pointee as Scalar, mutable: access === "mut" };
  return { kind: "scalar", scalar: rust as Scalar };
}

function effectsOf({ semantics: { pure, memory, convergent }, rust }: Described): Effect[] {
  const isVisible = memory !== "none" && !memory.startsWith("inaccessible");
  const has: Record<Effect, boolean> = {
    reads: isVisible && memory !== "write",
    writes: isVisible && memory !== "read",
    volatile: !pure && !isVisible,
    convergent,
    noreturn: rust.result === "!",
  };
  return (Object.keys(has) as Effect[]).filter((effect) => has[effect]);
}

/** An entry that lists no route has one piece of evidence, from llc. */
function backendsOf({ backend_lowerings: lowerings, backend, target }: Described): BackendRoute[] {
  if (lowerings.length === 0) {
    const { status, profile, version, gpu_target: gpu, ptx_feature: ptx } = backend;
    const mechanism = "typed_nvvm";
    const targets = [gpu, ptx.replace("+", "")];
    const stages = [{ stage: "backend_codegen", outcome: "succeeded", targets, mechanism, detail: "" }];
    return [{ name: "llvm_nvptx", mechanism, claims: claimsOf(target), status, profile, version, stages }];
  }
  return lowerings.map((route) => ({
    name: route.backend,
    mechanism: route.mechanism,
    claims: claimsOf(route.target),
    status: route.status,
    profile: route.evidence_profile,
    version: route.version,
    stages: route.stages.map((step) => ({ ...step, mechanism: step.mechanism ?? route.mechanism })),
  }));
}
