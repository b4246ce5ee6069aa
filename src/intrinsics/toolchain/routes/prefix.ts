import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheFolder, requireTool, type Tool, toolVariable } from "../find.js";

/** The conda-forge packages that give rustc with its library's source, an nvcc that can compile, and NVRTC. */
export const BINDING_PACKAGES: readonly string[] = [
  "rust=1.96",
  "rust-src=1.96",
  "cuda-nvcc-tools=13.2",
  "cuda-nvcc-dev_linux-64=13.2",
  "cuda-nvvm-tools=13.2",
  "cuda-nvvm-impl=13.2",
  "cuda-crt-dev_linux-64=13.2",
  "cuda-cudart-dev_linux-64=13.2",
  "cuda-nvrtc=13.2",
];

/** Where they are installed: beside the toolchain, whose own nvcc comes with ptxas and lacks the compiler proper. */
export function bindingsFolder(): string {
  return join(dirname(cacheFolder()), "bindings");
}

/** Whether the folder has every package. One that an earlier release filled lacks those that were added since. */
export function hasBindingPackages(): boolean {
  const records = join(bindingsFolder(), "conda-meta");
  const installed = existsSync(records) ? readdirSync(records) : [];
  return BINDING_PACKAGES.every((spec) => installed.some((record) => record.startsWith(`${spec.replace("=", "-")}.`)));
}

export function requireBindingTool(name: "nvcc" | "rustc"): Promise<Tool> {
  const own = join(bindingsFolder(), "bin", name);
  const path = !process.env[toolVariable(name)] && existsSync(own) ? own : undefined;
  return requireTool(name, { path }, "or run: intrinsic-ledger toolchain install --routes");
}
