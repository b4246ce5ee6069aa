import { TRIPLE } from "../../ptx/probe-ir.js";
import type { FindOptions } from "../find.js";
import { type Compiler, runSteps } from "./compiler.js";
import { llvmCompiler } from "./llvm.js";
import { requireBindingTool } from "./prefix.js";
import { gpuSysroot } from "./sysroot.js";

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
