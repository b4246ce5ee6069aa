import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runProcess } from "../../../core/process.js";
import { withScratchFolder } from "../../../core/scratch.js";
import { ptxFeature } from "../../ptx/targets.js";
import { type FindOptions, requireTool, type Tool } from "../find.js";
import { type Compiler, runSteps } from "./compiler.js";
import { requireBindingTool } from "./prefix.js";

/** clang without the CUDA SDK. */
export async function clangCompiler({ pins }: FindOptions = {}): Promise<Compiler> {
  const clang = await requireTool("clang", { pins });
  // clang answers a processor that it does not know with a list of those that it does.
  const { stderr } = await runProcess(clang.path, [
    ...["-cc1", "-triple", "nvptx64-nvidia-cuda", "-target-cpu", "list", "-fsyntax-only"],
  ]);
  const known = new Set(stderr.match(/\bsm_\w+/g));
  return {
    tools: [clang],
    knows: (target) => known.has(target),
    compile: (build) =>
      runSteps(build.folder, [
        [
          clang,
          ...["-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-fno-crash-diagnostics"],
          // An SDK that clang found would raise the PTX version to its own.
          `--cuda-path=${build.folder}`,
          ...[`--cuda-gpu-arch=${build.target}`, `--cuda-feature=${ptxFeature(build.ptx)}`],
          ...["-O2", "-S", "-Icuda", build.source, "-o", "-"],
        ],
      ]),
  };
}

/** The nvcc that comes with ptxas gives its version, and cannot compile; nor can one that has no host compiler. */
function compileNothing(nvcc: Tool): Promise<string | undefined> {
  return withScratchFolder(async (folder) => {
    await writeFile(join(folder, "empty.cu"), "");
    const { stopped } = await runSteps(folder, [[nvcc, "-ptx", "empty.cu", "-o", "empty.ptx"]]);
    return stopped?.output.split("\n")[0];
  });
}

/** nvcc, which compiles with libNVVM. It always writes its own newest PTX version. */
export async function nvccCompiler(): Promise<Compiler> {
  const nvcc = await requireBindingTool("nvcc", compileNothing);
  const { stdout } = await runProcess(nvcc.path, ["--list-gpu-code"]);
  const known = new Set(stdout.match(/\bsm_\d+/g));
  return {
    tools: [nvcc],
    knows: (target) => known.has(target.replace(/[af]$/, "")),
    async compile({ folder, source, target }) {
      // Without -rdc, nvcc drops a device function that no kernel calls.
      const { stopped } = await runSteps(folder, [
        [nvcc, "-ptx", "-rdc=true", `-arch=${target}`, "-Icuda", source, "-o", "out.ptx"],
      ]);
      return stopped ? { stopped } : { ptx: await readFile(join(folder, "out.ptx"), "utf8") };
    },
  };
}
