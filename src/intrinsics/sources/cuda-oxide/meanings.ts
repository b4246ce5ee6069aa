import * as z from "zod";
import { readJson } from "../../../core/document.js";
import { mustValidate } from "../../../core/validate.js";
import type { EntryMeaning } from "../../catalog/meaning.js";
import { findTarget, type Support, TARGETS, targetsFrom } from "../../ptx/targets.js";

const hardware = z.object({ kind: z.enum(["minimum_sm", "exact_architecture", "family_target"]), sm: z.number() });

const target = z.object({
  minimum_ptx: z.string(),
  hardware: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("all") }),
    z.object({ kind: z.literal("any_of"), alternatives: z.array(hardware) }),
    z.object({
      kind: z.literal("target_matrix"),
      contracts: z.array(z.object({ alternatives: z.array(z.object({ minimum_ptx: z.string(), hardware })) })),
    }),
  ]),
});

const operand = z.object({ kind: z.string(), value: z.string().optional(), length: z.number().optional() });

const semantics = z.object({
  pure: z.boolean(),
  memory: z.string(),
  convergent: z.boolean(),
  execution_scope: z.string(),
});

// Its `schema` rises with each new family, so we go by the fields that we need and ignore the number.
const catalogSchema = z.object({
  intrinsics: z.array(
    z.object({
      id: z.string(),
      operation_key: z.string(),
      family: z.string(),
      llvm: z.object({ symbol: z.string() }).nullish(),
      semantics,
      target,
      expected_ptx: z.object({ mnemonic: z.string(), modifiers: z.array(z.string()), operands: z.array(operand) }),
    }),
  ),
});

/** The meanings in the `catalog.json` that cuda-intrinsics-gen writes. Throws `InvalidInput` for any other file. */
export function readCudaOxideCatalog(bytes: Uint8Array, path: string): EntryMeaning[] {
  const document = readJson(bytes, path);
  return mustValidate(document, catalogSchema, Infinity).intrinsics.map((entry, index) => {
    const { pure, memory, convergent, execution_scope: scope } = entry.semantics;
    const { mnemonic, modifiers, operands } = entry.expected_ptx;
    const spelt = operands.map(({ kind, value, length }) => value ?? `<${kind}${length ? ` of ${length}` : ""}>`);
    return {
      id: entry.id,
      key: entry.operation_key,
      family: entry.family,
      llvm: entry.llvm ? { name: entry.llvm.symbol } : null,
      ptx: [`${[mnemonic, ...modifiers].join(".")} ${spelt.join(", ")}`.trim()],
      args: [],
      results: [],
      effects: [pure ? "pure" : "impure", `memory ${memory}`, `scope ${scope}`, ...(convergent ? ["convergent"] : [])],
      cautions: cautionsOf(entry.semantics),
      externs: [],
      aliases: [],
      support: supportOf(entry.target),
      source: { path, line: () => document.lineOf(["intrinsics", index, "operation_key"]) },
    };
  });
}

/** What each word for memory covers. Memory that no other code can reach is a part of all memory. */
const ACCESSES = new Map([
  ["none", []],
  ["inaccessible_read", ["inaccessible_read"]],
  ["inaccessible_write", ["inaccessible_write"]],
  ["inaccessible_read_write", ["inaccessible_read", "inaccessible_write"]],
  ["read", ["inaccessible_read", "read"]],
  ["write", ["inaccessible_write", "write"]],
  ["read_write", ["inaccessible_read", "inaccessible_write", "read", "write"]],
]);

/** Each scope covers those before it. */
const SCOPES = "thread < warp < warpgroup < cta < cluster < grid < system".split(" < ");

/** A word that we do not know covers only itself and the least of its kind, so that giving it up is breaking. */
function cautionsOf({ pure, memory, convergent, execution_scope: scope }: z.infer<typeof semantics>): string[] {
  const scopes = SCOPES.includes(scope) ? SCOPES.slice(0, SCOPES.indexOf(scope) + 1) : ["thread", scope];
  return [
    ...(pure ? [] : ["impure"]),
    ...(convergent ? ["convergent"] : []),
    ...(ACCESSES.get(memory) ?? [memory]).map((access) => `memory ${access}`),
    ...scopes.map((covered) => `scope ${covered}`),
  ];
}

function supportOf({ minimum_ptx: floor, hardware: claim }: z.infer<typeof target>): Support[] {
  if (claim.kind === "all") return TARGETS.map(({ name }) => ({ target: name, ptx: floor }));
  const alternatives =
    claim.kind === "any_of"
      ? claim.alternatives.map((hardware) => ({ hardware, minimum_ptx: floor }))
      : claim.contracts.flatMap((contract) => contract.alternatives);
  const floors = new Map<string, string>();
  for (const { hardware, minimum_ptx: ptx } of alternatives) {
    for (const name of namesOf(hardware)) if (!(Number(floors.get(name)) <= Number(ptx))) floors.set(name, ptx);
  }
  return [...floors].map(([name, ptx]) => ({ target: name, ptx }));
}

function namesOf({ kind, sm }: z.infer<typeof hardware>): string[] {
  if (kind === "minimum_sm") return TARGETS.filter(({ number }) => number >= sm).map(({ name }) => name);
  const name = `sm_${sm}${kind === "family_target" ? "f" : "a"}`;
  const first = findTarget(name);
  return first ? targetsFrom(first).map((later) => later.name) : [name];
}
