import { readFileSync, renameSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { requireBindingTool } from "../../../src/intrinsics/toolchain/routes/prefix.js";
import { gpuSysroot } from "../../../src/intrinsics/toolchain/routes/rust.js";
import { ownedRepository } from "../../support/owned.js";
import { POLICY } from "../../support/paths.js";
import { projectRoot, Sandbox } from "../../support/sandbox.js";
import { assemble, lacksRoute } from "./build.js";
import { lacksDisassembler, machineCode } from "./machine-code.js";
import { blocksOf } from "./pages.js";

const { files, others: commands } = blocksOf("bindings.md", "The crate");
const CONFIG = ".cargo/config.toml";
const families = ["dotprod", "sreg"];

/** Runs the documented commands. */
async function cargo(sandbox: Sandbox, env: NodeJS.ProcessEnv = {}) {
  const rustc = await requireBindingTool("rustc");
  return sandbox.run("sh", ["-ec", commands.join("")], {
    PATH: dirname(rustc.path) + delimiter + process.env.PATH,
    CARGO_TARGET_NVPTX64_NVIDIA_CUDA_RUSTFLAGS: `--sysroot=${await gpuSysroot(rustc)}`,
    CARGO_NET_OFFLINE: "true",
    ...env,
  });
}

async function expectKernel(sandbox: Sandbox, env?: NodeJS.ProcessEnv) {
  const { status, output } = await cargo(sandbox, env);
  expect(status, output).toBe(0);
  const ptx = sandbox.read("dot.ptx");
  for (const text of [".target sm_61", ".entry dot(", "%tid.x", "dp4a.s32.s32"]) expect(ptx).toContain(text);
  expect(assemble(ptx, "sm_75")).toBeUndefined();
}

describe.skipIf(lacksRoute("rust"))("with cargo", () => {
  test("the documented kernel builds with no link flag", async () => {
    expect(files[CONFIG]).not.toContain("link");
    await expectKernel(await ownedRepository({ families, files }));
  });

  test("it builds in a workspace, where another member calls the crate", async () => {
    const repo = await ownedRepository({ families });
    repo.write({
      [CONFIG]: files[CONFIG] ?? "",
      "Cargo.toml": '[workspace]\nresolver = "3"\nmembers = ["gpu/*"]\n',
      "gpu/dot/Cargo.toml": files["Cargo.toml"]?.replace(/^ptx-intrinsics.*/m, 'sums = { path = "../sums" }') ?? "",
      "gpu/dot/src/lib.rs": files["src/lib.rs"]?.replace("ptx_intrinsics", "sums") ?? "",
      "gpu/sums/Cargo.toml": `[package]\nname = "sums"\nedition = "2024"
        [dependencies]\nptx-intrinsics = { path = "../../catalog/generated/rust" }`,
      "gpu/sums/src/lib.rs": `#![no_std]
        pub use ptx_intrinsics::dotprod;
        pub mod sreg { #[inline(never)] pub fn tid_x() -> u32 { ptx_intrinsics::sreg::tid_x() } }`,
    });
    await expectKernel(repo);
  });

  test("the crate finds the IR library after the policy has moved it", async () => {
    const repo = await ownedRepository({ families, files });
    repo.write({ [POLICY]: 'schema = 1\n[outputs]\ndirectories = { llvm = "gpu ir" }\n' }).cli("generate");
    expect(repo.exists("catalog/generated/llvm/sreg.ll")).toBe(false);
    await expectKernel(repo);
  });

  test("a library that was moved by hand fails the build, until its folder is named or it is linked by flags", async () => {
    const repo = await ownedRepository({ families, files });
    renameSync(repo.path("catalog/generated/llvm"), repo.path("ir"));
    const { status, output } = await cargo(repo);
    expect(status).not.toBe(0);
    expect(output).toMatch(/has no \S+dotprod\.ll.*PTX_INTRINSICS_LLVM_DIR/s);

    repo.replace(CONFIG, '"]', '", "-Clink-arg=ir/dotprod.ll", "-Clink-arg=ir/sreg.ll"]');
    await expectKernel(repo, { PTX_INTRINSICS_LLVM_DIR: repo.path("ir") });
    await expectKernel(repo, { PTX_INTRINSICS_LLVM_DIR: "" });
  });

  test.skipIf(lacksDisassembler)("the Hopper pipeline builds, and ptxas adds no wait", async () => {
    const source = readFileSync(join(projectRoot, "examples/kernels/hopper_pipeline.rs"), "utf8");
    const sandbox = new Sandbox().write({ ...files, "src/lib.rs": source });
    sandbox.replace(CONFIG, "sm_61", "sm_90a").replace(CONFIG, "+ptx50", "+ptx80");
    symlinkSync(join(projectRoot, "catalog"), sandbox.path("catalog"));
    const { status, output } = await cargo(sandbox);
    expect(status, output).toBe(0);

    expect(sandbox.read("dot.ptx")).not.toContain(".local");
    const { opcodes, remarks } = machineCode(sandbox.read("dot.ptx"), "sm_90a");
    expect(remarks).toBe("");
    const order = opcodes.flatMap((opcode) => opcode.match(/^HGMMA|^WARPGROUP\.DEPBAR/)?.[0][0] ?? []).join("");
    expect(order).toBe("HHHHWW");
  });
});
