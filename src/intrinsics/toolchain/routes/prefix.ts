import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, requireTool, type Tool, toolVariable } from "../find.js";

/** The conda-forge packages that give rustc with its library's source, and an nvcc that can compile. */
export const BINDING_PACKAGES: readonly string[] = [
  "rust=1.96",
  "rust-src=1.96",
  "cuda-nvcc-tools=13.2",
  "cuda-nvcc-dev_linux-64=13.2",
  "cuda-nvvm-tools=13.2",
  "cuda-nvvm-impl=13.2",
  "cuda-crt-dev_linux-64=13.2",
  "cuda-cudart-dev_linux-64=13.2",
];

/** Where they are installed: beside the toolchain, whose own nvcc comes with ptxas and lacks the compiler proper. */
export function bindingsFolder(): string {
  return join(dirname(cacheFolder()), "bindings");
}

export function requireBindingTool(name: "nvcc" | "rustc"): Promise<Tool> {
  const own = join(bindingsFolder(), "bin", name);
  const path = !process.env[toolVariable(name)] && existsSync(own) ? own : undefined;
  return requireTool(name, { path }, "or run: intrinsic-ledger toolchain install --routes");
}
