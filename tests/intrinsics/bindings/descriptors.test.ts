import { expect, test } from "vitest";
import { ROUTE_STAGES } from "../../../src/intrinsics/catalog/routes.js";
import { smallCatalog } from "../../support/catalog.js";
import { build, lacksRoute, sourceFor } from "./build.js";
import { referencePage } from "./pages.js";

/**
 * Each builder's arguments, and what CUTLASS 4.7 makes of the same: with `make_gmma_desc`, `make_umma_desc`,
 * `make_instr_desc`, `make_runtime_instr_desc_block_scaled` and `make_column_zero_mask`. `@` marks a shared address.
 */
const CASES = `
wgmma @0x9400 2048 128 SWIZZLE_NONE = 0x0000000800800940
wgmma @0x8400 256 2048 SWIZZLE_32B = 0xc000008000100840
wgmma @0x8420 16 512 SWIZZLE_64B = 0x8000002000010842
wgmma @0x8420 16 1024 SWIZZLE_128B = 0x4000004000010842
tcgen05 @0x9400 2048 128 SWIZZLE_NONE = 0x0000400800800940
tcgen05 @0x8400 16 256 SWIZZLE_32B = 0xc000401000010840
tcgen05 @0x9400 512 2048 SWIZZLE_64B = 0x8000408000200940
tcgen05 @0x8400 1024 2048 SWIZZLE_128B = 0x4000408000400840
tcgen05 @0x8400 512 1024 SWIZZLE_128B_ATOM_32B = 0x2000404000200840
tcgen05_instruction ACCUMULATOR_F32 INPUT_BF16 INPUT_BF16 128 256 0 = 0x08400490
tcgen05_instruction ACCUMULATOR_F16 INPUT_F16 INPUT_F16 64 8 MMA_TRANSPOSE_A|MMA_NEGATE_B|MMA_MAX_SHIFT_8 = 0x4402c000
tcgen05_instruction ACCUMULATOR_F32 INPUT_TF32 INPUT_TF32 256 96 MMA_TRANSPOSE_B|MMA_NEGATE_A|MMA_SPARSE = 0x10192914
tcgen05_instruction ACCUMULATOR_S32 INPUT_S8 INPUT_U8 32 64 MMA_SATURATE|MMA_MAX_SHIFT_16 = 0x821000a8
tcgen05_instruction ACCUMULATOR_F32 INPUT_E4M3 INPUT_E5M2 128 128 MMA_MAX_SHIFT_32 = 0xc8200410
tcgen05_instruction ACCUMULATOR_F32 INPUT_E2M3 INPUT_E3M2 128 16 0 = 0x08041190
tcgen05_scaled_instruction SCALE_UE8M0 INPUT_E2M1 INPUT_E4M3 128 192 1 3 MMA_TRANSPOSE_B = 0x28b102b0
tcgen05_scaled_instruction SCALE_UE4M3 INPUT_MXF4_E2M1 INPUT_MXF4_E2M1 256 256 0 0 MMA_SPARSE = 0x10400484
tcgen05_scaled_instruction SCALE_UE8M0 INPUT_MXF4_E2M1 INPUT_MXF4_E2M1 128 128 2 0 MMA_K96 = 0xc8a00480
tcgen05_zero_mask 1 13 8 0xb0907 0 = 0x000c0088000b0907
tcgen05_zero_mask 0 13 15 0 1 = 0x010c000f00000000
tcgen05_zero_mask 2 12 8 0xa0806 1 = 0x010b0188000a0806
`
  .trim()
  .split("\n")
  .map((line) => {
    const [call = "", bits = ""] = line.split(" = ");
    const [kind = "", ...args] = call.split(" ");
    return { name: `${kind}_descriptor`, args, bits: BigInt(bits), width: kind.endsWith("instruction") ? 32 : 64 };
  });

/** The page's table of constants, so that what it tells a user of Rust or of IR is tested too. */
const constants = new Map(
  (referencePage("descriptors.md").match(/^\| `PTX_.*/gm) ?? []).flatMap((row) => {
    const [, c = [], rust = [], llvm = []] = row.split("|").map((cell) => cell.match(/[\w:]+/g) ?? []);
    return c.map((name, n) => [name.slice("PTX_".length), { rust: rust[n], llvm: llvm[n] }] as const);
  }),
);

const NAME = /[A-Z]\w+/g;
const inC = (arg: string) => arg.replace(NAME, "PTX_$&").replace(/@(.*)/, "PTX_FROM_SHARED($1)");
const inRust = (arg: string) =>
  arg.replace(NAME, (name) => `${constants.get(name)?.rust}`).replace(/@(.*)/, "from_shared::<u8>($1)");
function inIr(arg: string) {
  if (arg.startsWith("@")) {
    return `ptr addrspacecast (ptr addrspace(3) inttoptr (i32 ${Number(arg.slice(1))} to ptr addrspace(3)) to ptr)`;
  }
  return `i32 ${arg.split("|").reduce((bits, part) => bits | Number(constants.get(part)?.llvm ?? part), 0)}`;
}

/** A kernel that stores each descriptor. */
const program = {
  c: `KERNEL k(volatile uint64_t *p) {
    ${CASES.map(({ name, args }) => `*p = ptx_${name}(${args.map(inC)});`).join("\n")} }`,
  rust: `kernel!(k(p: *mut u64) {
    ${CASES.map(({ name, args }) => `p.write_volatile(${name}(${args.map(inRust)}).into());`).join("\n")} });`,
  llvm: `${[
    ...new Set(
      CASES.map(
        ({ name, args, width }) => `declare i${width} @ptx_${name}(${args.map((arg) => inIr(arg).split(" ")[0])})`,
      ),
    ),
  ].join("\n")}
    define ptx_kernel void @k(ptr %p) {
    ${CASES.map(
      ({ name, args, width }, n) => `%d${n} = call i${width} @ptx_${name}(${args.map(inIr)})
      %w${n} = ${width === 32 ? "zext" : "bitcast"} i${width} %d${n} to i64
      store volatile i64 %w${n}, ptr %p, align 8`,
    ).join("\n")}
    ret void }`,
};

test("the cases use every constant that is documented", () => {
  expect(new Set(CASES.flatMap(({ args }) => args.join().match(NAME) ?? []))).toEqual(new Set(constants.keys()));
});

for (const stage of ROUTE_STAGES) {
  test.skipIf(lacksRoute(stage))(`under ${stage}, each builder folds to the bits that CUTLASS gives`, async () => {
    const { ptx } = await build(stage, await smallCatalog(), sourceFor(stage, program), "sm_90a");
    const stored = [...ptx.matchAll(/st\.volatile\S*\s+\[\S+\], (\S+);/g)].map(([, value = ""]) => {
      const moved = new RegExp(`mov\\S+\\s+${value}, (\\S+);`).exec(ptx)?.[1];
      return BigInt.asUintN(64, BigInt(moved ?? value));
    });
    expect(stored).toEqual(CASES.map(({ bits }) => bits));
  });
}
