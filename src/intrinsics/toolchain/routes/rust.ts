import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CannotCheck } from "../../../core/errors.js";
import { digest } from "../../../core/hash.js";
import { runProcess } from "../../../core/process.js";
import { TRIPLE } from "../../ptx/probe-ir.js";
import type { FindOptions, Tool } from "../find.js";
import { type Compiler, runSteps } from "./compiler.js";
import { llvmCompiler } from "./llvm.js";
import { builtOnce, requireBindingTool } from "./prefix.js";

/** rustc compiles the crate and its user to IR, which then takes the IR library's route. */
export async function rustCompiler(options: FindOptions = {}): Promise<Compiler> {
  const [rustc, llvm] = await Promise.all([requireBindingTool("rustc"), llvmCompiler(options)]);
  const sysroot = await gpuSysroot(rustc);
  return {
    tools: [rustc, ...llvm.tools],
    knows: llvm.knows,
    async compile(build) {
      const common = [
        ...["--edition=2024", "--crate-type=rlib", `--target=${TRIPLE}`, `--sysroot=${sysroot}`, "-O"],
        ...["-Ccodegen-units=1", `-Ctarget-cpu=${build.target}`, `--cfg=ptx_target="${build.target}"`],
      ];
      const { stopped } = await runSteps(build.folder, [
        [rustc, ...common, "--crate-name=ptx_intrinsics", "rust/src/lib.rs"],
        [rustc, ...common, "--extern=ptx_intrinsics=libptx_intrinsics.rlib", "--emit=llvm-ir=user.ll", build.source],
      ]);
      return stopped ? { stopped } : llvm.compile({ ...build, source: "user.ll" });
    },
  };
}

const LIBRARIES = join("lib", "rustlib", TRIPLE, "lib");
/** Cargo's linker optimises all the code of `core` in every build, for seconds. So its callers make what they use. */
const CORE_FLAGS = ["--crate-name=core", "-Zforce-unstable-if-unmarked", "-Zcross-crate-inline-threshold=always"];
const BUILTINS = "#![feature(compiler_builtins)]\n#![compiler_builtins]\n#![no_std]\n";

/** A sysroot that has `core` for the GPU: rustc's own, or else one that is built once from its source and cached. */
export async function gpuSysroot(rustc: Tool): Promise<string> {
  const own = (await runProcess(rustc.path, ["--print", "sysroot"])).stdout.trim();
  if (existsSync(join(own, LIBRARIES))) return own;
  const identity = (await runProcess(rustc.path, ["-vV"])).stdout;
  return builtOnce(`rust-sysroot-${digest(identity + CORE_FLAGS)}`, async (draft) => {
    const source = join(own, "lib/rustlib/src/rust/library/core/src/lib.rs");
    const help = `run: rustup target add ${TRIPLE}; or run: intrinsic-ledger toolchain install --routes`;
    if (!existsSync(source)) {
      const message = `rustc ${rustc.version} has neither \`core\` for ${TRIPLE} nor its source`;
      throw new CannotCheck({ message, help });
    }
    await writeFile(join(draft, "compiler_builtins.rs"), BUILTINS);
    const common = ["--edition=2024", "--crate-type=rlib", `--target=${TRIPLE}`, "--cap-lints=allow", "-O"];
    const { stopped } = await runSteps(draft, [
      [rustc, ...common, `--out-dir=${LIBRARIES}`, ...CORE_FLAGS, source],
      [rustc, ...common, `--out-dir=${LIBRARIES}`, "--sysroot=.", "compiler_builtins.rs"],
    ]);
    if (!stopped) return draft;
    const excerpt = stopped.output.split("\n").slice(0, 10);
    throw new CannotCheck({ message: `rustc could not build \`core\` for ${TRIPLE}`, help, excerpt });
  });
}
