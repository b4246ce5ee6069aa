import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cudaHeader } from "../../bindings/cuda/header.js";
import { cudaProbes } from "../../bindings/cuda/probe.js";
import { type Emitter, emitAll } from "../../bindings/emitter.js";
import { llvmLibrary } from "../../bindings/llvm/library.js";
import { llvmProbes } from "../../bindings/llvm/probe.js";
import { rustCrate } from "../../bindings/rust/crate.js";
import { rustProbes } from "../../bindings/rust/probe.js";
import type { Catalog, Definition } from "../../catalog/model.js";
import type { RouteStage } from "../../catalog/routes.js";
import type { FindOptions } from "../../toolchain/find.js";
import type { Compiler } from "../../toolchain/routes/compiler.js";
import { clangCompiler, nvccCompiler } from "../../toolchain/routes/cuda.js";
import { llvmCompiler } from "../../toolchain/routes/llvm.js";
import { nvrtcCompiler } from "../../toolchain/routes/nvrtc.js";
import { rustCompiler } from "../../toolchain/routes/rust.js";

export interface Stage {
  /** The bindings that it compiles. */
  emitters: readonly Emitter[];
  /** The name of the file that calls them. */
  source: string;
  /** Its compiler picks the PTX version itself. */
  ownPtx?: true;
  probes(entries: readonly Definition[]): string;
  /** `path` names llc. */
  open(options?: FindOptions): Promise<Compiler>;
}

export const STAGES: Readonly<Record<RouteStage, Stage>> = {
  llvm: { emitters: [llvmLibrary], source: "probes.ll", probes: llvmProbes, open: llvmCompiler },
  clang: { emitters: [cudaHeader], source: "probes.cu", probes: cudaProbes, open: clangCompiler },
  nvcc: { emitters: [cudaHeader], source: "probes.cu", ownPtx: true, probes: cudaProbes, open: nvccCompiler },
  nvrtc: { emitters: [cudaHeader], source: "probes.cu", ownPtx: true, probes: cudaProbes, open: nvrtcCompiler },
  rust: { emitters: [rustCrate, llvmLibrary], source: "probes.rs", probes: rustProbes, open: rustCompiler },
};

/** Lays out a build: the stage's bindings for a catalog, and a source file that uses them. */
export async function writeBuild(folder: string, stage: Stage, catalog: Catalog, source: string): Promise<void> {
  const files = stage.emitters.flatMap((emitter) =>
    emitAll(emitter, catalog).map(({ path, body }) => ({ path: join(emitter.directory, path), body })),
  );
  for (const { path, body } of [...files, { path: stage.source, body: source }]) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), body);
  }
}
