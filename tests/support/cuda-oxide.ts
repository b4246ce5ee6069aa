// A small catalog of our own making, in the format that cuda-oxide's generator writes.
import { createHash } from "node:crypto";
import { appendRows, newLedger } from "../../src/engine/formats/abi-toml/edit.js";
import { Sandbox } from "./sandbox.js";

export const CATALOG = "intrinsics/catalog.json";
export const probePath = (id: string) => `intrinsics/probes/${id}.ll`;
export const ISA = "https://docs.nvidia.com/cuda/parallel-thread-execution/";

const hardware = (name: string) => ({
  kind: name.endsWith("a") ? "exact_architecture" : name.endsWith("f") ? "family_target" : "minimum_sm",
  sm: Number.parseInt(name, 10),
});

/** Such as `on("7.0", "80")` or `on("8.6", "100a", "100f")`. */
export const on = (ptx: string, ...names: string[]) => ({
  minimum_ptx: ptx,
  hardware: { kind: "any_of", alternatives: names.map(hardware) },
});

/** Targets that depend on the selector `kind`. */
export const byKind = (kinds: Record<string, string[]>) => ({
  minimum_ptx: "8.6",
  hardware: {
    kind: "target_matrix",
    contracts: Object.entries(kinds).map(([value, names]) => ({
      selectors: [{ name: "kind", value }],
      alternatives: names.map((name) => ({ minimum_ptx: "8.6", hardware: hardware(name) })),
    })),
  },
});

export const TENSOR_CORES = ["100a", "100f", "101a", "101f", "103a", "103f", "110a", "110f"];

/** Such as `pattern("neg.s32", "register", "=4", 2)`: `=` starts an exact operand, and a number is a list's length. */
export function pattern(opcode: string, ...operands: (string | number)[]) {
  const [mnemonic, ...modifiers] = opcode.split(".");
  const read = (kind: string | number) => {
    if (typeof kind === "number") return { kind: "register_list", length: kind };
    return kind.startsWith("=") ? { kind: "exact", value: kind.slice(1) } : { kind };
  };
  return { mnemonic, modifiers, operands: operands.map(read) };
}

// Tests change any field of an entry, to any value.
type Loose = ReturnType<typeof JSON.parse>;

function entry(id: string, family: string, { target, probedOn, rust, symbol, semantics, ...rest }: Loose): Loose {
  const [gpu_target, ptx] = probedOn;
  const lowering = (backend: string, mechanism: string) => ({
    backend,
    mechanism,
    evidence_profile: `toy-${backend}`,
    target,
    version: `${backend} 1.0`,
    status: "validated",
    stages: [
      { stage: "backend_codegen", mechanism, outcome: "succeeded", targets: [gpu_target, ptx], detail: "It lowered." },
      { stage: "ptx_assembly", mechanism, outcome: "failed", targets: ["sm_20"], detail: "It is too old." },
    ],
  });
  return {
    id,
    operation_key: `toy.${id}`,
    family,
    rust: {
      arguments: [],
      result: "()",
      safe: false,
      public_path: `toy::${family}::${id}`,
      compatibility_paths: [`old::${id}`],
      ...rust,
    },
    llvm: symbol ? { symbol } : null,
    semantics: { pure: true, memory: "none", convergent: false, execution_scope: "thread", ...semantics },
    target: { ...target, ptx_isa_section: `The section on ${id}`, ptx_isa_url: `${ISA}#${family}` },
    backend: { profile: "toy", version: "llc 1.0", status: "lowered", gpu_target, ptx_feature: `+${ptx}` },
    backend_lowerings: [
      lowering("llvm_nvptx", symbol ? "typed_nvvm" : "inline_ptx"),
      lowering("lib_nvvm", "inline_ptx"),
    ],
    summary: `Does what ${id} does.`,
    ...rest,
  };
}

const R = "register";
const COLLECTIVE = { pure: false, convergent: true, execution_scope: "warp" };
const TENSOR_MMA = "tcgen05.mma.cta_group::1.kind::f16";

/** By ID. `probe` is the body of the entry's probe file, and `suffix` follows the ID in that file's name. */
function toyEntries(): Record<string, Loose> {
  const dot = (id: string, letter: string) =>
    entry(id, "dots", {
      symbol: `llvm.nvvm.idp4a.${letter}.${letter}`,
      rust: { arguments: ["u32", "u32", "i32"], result: "i32", safe: true, safe_allowlist_reason: "it only adds." },
      target: on("5.0", "61"),
      probedOn: ["sm_61", "ptx50"],
      expected_ptx: pattern(`dp4a.${letter}32.${letter}32`, R, R, R, R),
      probe: `declare i32 @llvm.nvvm.idp4a.${letter}.${letter}(i32, i32, i32)
define i32 @probe_${id}(i32 %x, i32 %y, i32 %z) {
  %sum = call i32 @llvm.nvvm.idp4a.${letter}.${letter}(i32 %x, i32 %y, i32 %z)
  ret i32 %sum
}`,
    });
  const entries = [
    dot("dot_signed", "s"),
    dot("dot_unsigned", "u"),
    entry("lane", "registers", {
      symbol: "llvm.nvvm.read.ptx.sreg.laneid",
      rust: { result: "u32", safe: true },
      target: { minimum_ptx: "1.3", hardware: { kind: "all" } },
      probedOn: ["sm_70", "ptx60"],
      backend_lowerings: undefined,
      expected_ptx: pattern("mov.u32", R, "=%laneid"),
      suffix: ".llvm_nvptx",
      probe: "define i32 @probe_lane() {\n  %n = call i32 @llvm.nvvm.read.ptx.sreg.laneid()\n  ret i32 %n\n}",
    }),
    entry("meet", "warps", {
      symbol: "llvm.nvvm.bar.warp.sync",
      rust: { arguments: ["u32"] },
      semantics: { ...COLLECTIVE, memory: "read_write" },
      target: on("6.0", "30"),
      probedOn: ["sm_30", "ptx60"],
      warp_barrier: {},
      expected_ptx: pattern("bar.warp.sync", "register_or_immediate"),
      probe: `declare void @llvm.nvvm.bar.warp.sync(i32) #0
define void @probe_meet(i32 %lanes) #0 {
  call void @llvm.nvvm.bar.warp.sync(i32 %lanes)
  ret void
}
define void @probe_meet_all() #0 {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ret void
}
attributes #0 = { convergent }`,
    }),
    entry("multiply", "matrices", {
      rust: { arguments: ["[f64; 2]", "f64", "f64"], result: "[f64; 2]" },
      semantics: COLLECTIVE,
      target: on("7.0", "80"),
      probedOn: ["sm_80", "ptx70"],
      expected_ptx: pattern("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", 2, 1, 1, 2),
      probe: `define { double, double } @probe_multiply(double %x) #0 {
  %d = call { double, double } asm sideeffect "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0, $1}, {$2}, {$2}, {$2, $2};", "=d,=d,d"(double %x)
  ret { double, double } %d
}
attributes #0 = { convergent nounwind }`,
    }),
    entry("tensor_multiply", "matrices", {
      rust: { arguments: ["*mut u32", "u64"] },
      semantics: { ...COLLECTIVE, memory: "write" },
      target: byKind({ f16: TENSOR_CORES, i8: ["100a", "101a", "110a"] }),
      probedOn: ["sm_100a", "ptx86"],
      expected_ptx: pattern(TENSOR_MMA, "address", R, R, R, "=%go"),
      probe: `define void @probe_tensor_multiply(i32 %to, i64 %from) {
  call void asm sideeffect "{ .reg .pred %go; setp.ne.s32 %go, $0, 0; ${TENSOR_MMA} [$0], $1, $1, $0, %go; }", "r,l"(i32 %to, i64 %from)
  ret void
}`,
    }),
  ];
  for (const [index, { rust }] of entries.entries()) {
    rust.abi_id = `i000${index + 1}`;
    rust.canonical_path = `toy::abi::${rust.abi_id}`;
  }
  return Object.fromEntries(entries.map((one) => [one.id, structuredClone(one)]));
}

const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");
const sized = (text: string) => [Buffer.from(new BigUint64Array([BigInt(text.length)]).buffer), Buffer.from(text)];

export type Edit = (entries: Record<string, Loose>) => unknown;

/** The inputs, and the outputs with the right stamps. */
export function cudaOxideFiles(edit: Edit = () => {}, schema = 44) {
  const byId = toyEntries();
  edit(byId);
  const entries = Object.values(byId);
  const rows = entries.map(({ id, operation_key, rust }) => ({
    abiId: rust.abi_id,
    status: "active" as const,
    catalogId: id,
    operationKey: operation_key,
    signature: { safe: rust.safe, arguments: rust.arguments, result: rust.result },
  }));
  const symbols = [...entries.flatMap(({ llvm }) => llvm?.symbol ?? []), "llvm.nvvm.mul24.i"];
  const imported = JSON.stringify({ schema: 2, intrinsics: symbols.map((llvm_name) => ({ llvm_name })) });
  const ledger = appendRows(newLedger(1), rows);
  const overlay = {
    "intrinsics/overlay.toml": 'intrinsic_abi = 1\nshards = ["overlay/toys.toml"]\n',
    "intrinsics/overlay/toys.toml": `entries = "${sha256(JSON.stringify(entries))}"\n`,
  };
  const inputs = {
    imported_sha256: sha256(imported),
    overlay_sha256: sha256(Buffer.concat(Object.entries(overlay).flat().flatMap(sized))),
    abi_ledger_sha256: sha256(ledger),
    evidence_sha256: [],
  };
  const head = { schema, catalog_version: "0.3.0", intrinsic_abi: 1, source: { llvm_tblgen_version: "LLVM 22.1" } };
  const intrinsics = entries.map(({ probe: _body, suffix: _suffix, ...recorded }) => recorded);
  const catalog = `${JSON.stringify({ ...head, inputs, intrinsics }, null, 2)}\n`;
  const banner = `; @generated by cuda-intrinsics-gen.\n; catalog SHA-256: ${sha256(catalog)}.\n`;
  const probes = entries.map(({ id, suffix = "", probe }) => [
    probePath(id + suffix),
    `${banner}\ntarget triple = "nvptx64-nvidia-cuda"\n\n${probe}\n`,
  ]);
  return {
    "crates/cuda-intrinsics-gen/src/main.rs": "fn main() {}\n",
    "intrinsics/abi-v1.toml": ledger,
    "intrinsics/imported.json": imported,
    ...overlay,
    [CATALOG]: catalog,
    ...Object.fromEntries(probes),
  };
}

export function cudaOxideRepository(edit?: Edit, schema?: number) {
  const repo = Sandbox.repository();
  repo.commit(cudaOxideFiles(edit, schema), "Start the toys");
  return repo;
}
