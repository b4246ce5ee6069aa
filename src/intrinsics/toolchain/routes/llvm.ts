import { ptxFeature } from "../../ptx/targets.js";
import { type FindOptions, requireTool } from "../find.js";
import { type Compiler, runSteps } from "./compiler.js";

/** Links a module with the IR library, inlines that, and lowers the result. `path` names llc. */
export async function llvmCompiler({ pins, path }: FindOptions = {}): Promise<Compiler> {
  const [link, opt, llc] = await Promise.all([
    requireTool("llvm-link", { pins }),
    requireTool("opt", { pins }),
    requireTool("llc", { pins, path }),
  ]);
  return {
    tools: [link, opt, llc],
    knows: () => true,
    compile(build) {
      const machine = [`-mcpu=${build.target}`, `-mattr=${ptxFeature(build.ptx)}`];
      const libraries = [...build.families, "ptx_prelude"].map((name) => `llvm/${name}.ll`);
      return runSteps(build.folder, [
        [link, build.source, ...libraries, "-o", "linked.bc"],
        [opt, "-O2", ...machine, "linked.bc", "-o", "optimised.bc"],
        [llc, ...machine, "optimised.bc", "-o", "-"],
      ]);
    },
  };
}
