import { existsSync, readdirSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { withScratchFolder } from "../../../core/scratch.js";
import { cacheFolder, type FindOptions, programFolders, requireTool, type Tool } from "../find.js";
import { cudaPlatform } from "../install.js";

/** The conda-forge packages of each compiler: rustc with its library's source; a whole nvcc, and its libraries. */
export function bindingPackages(): string[][] {
  const rust = ["rust=1.96", "rust-src=1.96"];
  const platform = cudaPlatform();
  if (!platform) return [rust];
  const programs = ["cuda-nvcc-tools", "cuda-nvvm-tools", "cuda-nvvm-impl", "cuda-nvrtc", "libnvjitlink"];
  const headers = ["cuda-nvcc-dev", "cuda-crt-dev", "cuda-cudart-dev"].map((name) => `${name}_${platform}`);
  return [rust, [...programs, ...headers].map((name) => `${name}=13.2`)];
}

/** Where they are installed: beside the toolchain, whose own nvcc comes with ptxas and lacks the compiler proper. */
export function bindingsFolder(): string {
  return join(dirname(cacheFolder()), "bindings");
}

/** The path of something that is built once, and kept beside the toolchain. `build` gives the path of what it made. */
export async function builtOnce(name: string, build: (scratch: string) => Promise<string>): Promise<string> {
  const kept = join(dirname(cacheFolder()), name);
  if (existsSync(kept)) return kept;
  await mkdir(dirname(kept), { recursive: true });
  const buildAndKeep = async (scratch: string): Promise<void> =>
    rename(await build(scratch), kept).catch((error: unknown) => {
      // Another run has built the same in the meantime.
      if (!existsSync(kept)) throw error;
    });
  // Beside its final place, since a rename cannot cross file systems.
  await withScratchFolder(buildAndKeep, `${kept}.`);
  return kept;
}

/** The compilers of which the folder lacks a package. One that an earlier release filled lacks those added since. */
export function missingBindingPackages(): string[][] {
  const records = join(bindingsFolder(), "conda-meta");
  const installed = existsSync(records) ? readdirSync(records) : [];
  const has = (spec: string): boolean => installed.some((record) => record.startsWith(`${spec.replace("=", "-")}.`));
  return bindingPackages().filter((packages) => !packages.every(has));
}

export function requireBindingTool(name: "nvcc" | "rustc", trial?: FindOptions["trial"]): Promise<Tool> {
  const options = { folders: programFolders(bindingsFolder()), trial };
  return requireTool(name, options, "or run: intrinsic-ledger toolchain install --routes");
}
