import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const header = fileURLToPath(new URL("../../../catalog/generated/cuda", import.meta.url));
const installed = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "intrinsic-ledger/bindings/bin/nvcc");

export default function (bench) {
  const cwd = bench.scratch();
  writeFileSync(join(cwd, "ours.cu"), '#include "ptx_intrinsics.h"\n');
  writeFileSync(join(cwd, "cccl.cu"), "#include <cuda/ptx>\n");
  const program = process.env.INTRINSIC_LEDGER_NVCC ?? (existsSync(installed) ? installed : "nvcc");
  for (const options of ["-ptx -arch=sm_90a", "-ptx -arch=sm_100a", "-c -arch=sm_90a"]) {
    const nvcc = (source) => ({ program, cwd, args: [...options.split(" "), `-I${header}`, source] });
    bench.ratio(`nvcc ${options} of the whole header, over <cuda/ptx>`, nvcc("ours.cu"), nvcc("cccl.cu"), {
      atMost: 1.5,
      runs: 7,
    });
  }
}
