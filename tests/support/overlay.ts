// A small repository whose shards are in cuda-oxide's format, with a generator of our own making.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { stringify } from "smol-toml";
import { appendRows, newLedger } from "../../src/engine/formats/abi-toml/edit.js";
import { pattern } from "./cuda-oxide.js";
import { Sandbox } from "./sandbox.js";

export const SHARD = "intrinsics/overlay/toys.toml";
export const LEDGER = "intrinsics/abi-v1.toml";
const GENERATOR = "crates/cuda-intrinsics-gen/gen.mjs";
const R = "register";

const routes = (llc: string, nvvm: string) => [
  { backend: "llvm_nvptx", mechanism: llc, evidence_profile: "their-llc" },
  { backend: "lib_nvvm", mechanism: nvvm, evidence_profile: "their-nvvm", minimum_sm: "sm_75" },
];

const COMMON = {
  family: "toys",
  safe: true,
  rust_arguments: ["u32"],
  rust_result: "u32",
  targets: "all",
  summary: "A toy.",
};

/** Each is inline PTX or a call on each back end in another way. `toy_ir` is the probe that the generator writes. */
const TOYS = {
  lane: {
    source_record: "int_laneid",
    llvm_symbol: "llvm.nvvm.read.ptx.sreg.laneid",
    llvm_results: ["i32"],
    rust_arguments: [],
    minimum_ptx: "2.0",
    expected_ptx: pattern("mov.u32", R, "=%laneid"),
    toy_ir: "define i32 @probe() {\n  %n = call i32 @llvm.nvvm.read.ptx.sreg.laneid()\n  ret i32 %n\n}\n",
  },
  swell: {
    source: { kind: "ptx_native", instruction: "atom.global.add.noftz.f16x2" },
    minimum_sm: "sm_70",
    minimum_ptx: "6.2",
    backend_lowerings: routes("inline_ptx", "inline_ptx"),
    expected_ptx: pattern("atom.global.add.noftz.f16x2", R, "address", R),
    toy_ir: `define i32 @probe(ptr addrspace(1) %at, i32 %by) {
  %was = call i32 asm sideeffect "atom.global.add.noftz.f16x2 $0, [$1], $2;", "=r,l,r"(ptr addrspace(1) %at, i32 %by)
  ret i32 %was
}
`,
  },
  dot: {
    source_record: "int_dot",
    llvm_symbol: "llvm.nvvm.idp4a.u.u",
    llvm_arguments: ["i32", "i32", "i32"],
    llvm_results: ["i32"],
    minimum_sm: "sm_61",
    minimum_ptx: "5.0",
    backend_lowerings: routes("typed_nvvm", "inline_ptx"),
    expected_ptx: pattern("dp4a.u32.u32", R, R, R, R),
    toy_ir: `declare i32 @llvm.nvvm.idp4a.u.u(i32, i32, i32)
define i32 @probe(i32 %x, i32 %y, i32 %z) {
  %sum = call i32 @llvm.nvvm.idp4a.u.u(i32 %x, i32 %y, i32 %z)
  ret i32 %sum
}
`,
  },
};

/** An `[[intrinsic]]`, as a contributor would append it. */
export function toy(id: keyof typeof TOYS, abi_id: string | undefined, more: object = {}) {
  return `\n${stringify({ intrinsic: [{ id, abi_id, operation_key: `toy.${id}`, ...COMMON, ...TOYS[id], ...more }] })}`;
}

function evidence(backend_profile: string, backend_kind: string, records: object[]) {
  const head = { schema: 5, backend_profile, backend_kind, backend_sha256: "0".repeat(64) };
  return `${JSON.stringify({ ...head, records }, null, 2)}\n`;
}

/** On a branch, with `lane` published on `main`. Its evidence is by binaries that are not ours. */
export function overlayRepository() {
  const { source_record, llvm_symbol, llvm_results, expected_ptx } = TOYS.lane;
  const record = {
    id: "lane",
    source_record,
    llvm_symbol,
    llvm_results,
    gpu_target: "sm_70",
    ptx_feature: "+ptx60",
    expected_ptx,
  };
  const signature = { safe: true, arguments: [], result: "u32" };
  const row = { abiId: "i0001", status: "active" as const, catalogId: "lane", operationKey: "toy.lane", signature };
  const parser = createRequire(import.meta.url).resolve("smol-toml");
  const generate = [GENERATOR, parser, "generate", "--repo-root"];
  const imported = [{ source_record: "int_dot", llvm_name: TOYS.dot.llvm_symbol, properties: ["IntrNoMem"] }];
  const repo = Sandbox.repository().write({
    "policy/policy.toml": stringify({
      schema: 1,
      extends: "cuda-oxide",
      generator: { generate: [process.execPath, ...generate, "{root}"] },
    }),
    [GENERATOR]: readFileSync(new URL("../fixtures/guarded/overlay-gen.mjs", import.meta.url)),
    [LEDGER]: appendRows(newLedger(1), [row]),
    [SHARD]: `family = "toys"\n${toy("lane", "i0001")}`,
    "intrinsics/overlay/sizes.toml": 'family = "sizes"\n\n[sizes]\nabi_ids = []\n',
    "intrinsics/overlay.toml":
      'intrinsic_abi = 1\nbackend_profile = "their-llc"\nshards = ["overlay/toys.toml", "overlay/sizes.toml"]\n',
    "intrinsics/imported.json": JSON.stringify({ intrinsics: imported }),
    "intrinsics/upstream.lock": '[llvm]\nrevision = "abc123"\n',
    "intrinsics/evidence/their-llc.json": evidence("their-llc", "llvm_nvptx", [record]),
    "intrinsics/evidence/their-nvvm.json": evidence("their-nvvm", "lib_nvvm", []),
  });
  const { status, output } = repo.run(process.execPath, [...generate, "."]);
  if (status !== 0) throw new Error(output);
  repo.commit();
  repo.git("switch", "--quiet", "--create", "mine");
  return repo;
}

export const withToys = (repo: Sandbox, ...toys: string[]) => repo.write({ [SHARD]: repo.read(SHARD) + toys.join("") });
