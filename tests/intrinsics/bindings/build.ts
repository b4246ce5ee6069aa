import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CannotCheck } from "../../../src/core/errors.js";
import type { Catalog } from "../../../src/intrinsics/catalog/model.js";
import { ROUTE_STAGES, type RouteStage } from "../../../src/intrinsics/catalog/routes.js";
import { STAGES, writeBuild } from "../../../src/intrinsics/proofs/routes/stages.js";
import { parseFunction, parsePtx } from "../../../src/intrinsics/ptx/parse.js";
import { findTarget } from "../../../src/intrinsics/ptx/targets.js";
import type { Compiler } from "../../../src/intrinsics/toolchain/routes/compiler.js";
import { lacks, projectRoot, Sandbox } from "../../support/sandbox.js";
import { ptxas } from "../../support/tools.js";

export const sample = readFileSync(join(projectRoot, "tests/fixtures/bindings/sample.toml"), "utf8");

const compilers: Partial<Record<RouteStage, Compiler>> = {};
for (const stage of ROUTE_STAGES) {
  try {
    const compiler = await STAGES[stage].open();
    if (compiler.tools.every((tool) => tool.pinned)) compilers[stage] = compiler;
  } catch (error) {
    if (!(error instanceof CannotCheck) || process.env.CI) throw error;
  }
}

export const lacksRoute = (...stages: RouteStage[]) => lacks(ptxas && stages.every((stage) => compilers[stage]));

export const toolPath = (stage: RouteStage, name: string = stage) =>
  compilers[stage]?.tools.find((tool) => tool.name === name)?.path ?? name;

/** Compiles a user's source against a catalog's bindings. `error` is what the compiler said if it stopped. */
export async function compile(stage: RouteStage, catalog: Catalog, source: string, target: string, ptx?: string) {
  const sandbox = new Sandbox();
  await writeBuild(sandbox.root, STAGES[stage], catalog, source);
  const compiled = await compilers[stage]?.compile({
    folder: sandbox.root,
    source: STAGES[stage].source,
    families: catalog.families.map(({ name }) => name),
    target,
    ptx: ptx ?? findTarget(target)?.firstPtx ?? "",
  });
  if (!compiled) throw new Error(`there is no compiler for ${stage}`);
  return { ptx: compiled.ptx ?? "", error: compiled.stopped?.output, sandbox };
}

/** As `compile`, for a source that must compile and assemble. Gives each function's opcodes. */
export async function build(stage: RouteStage, catalog: Catalog, source: string, target: string) {
  const { ptx, error } = await compile(stage, catalog, source, target);
  const failure = error ?? assemble(ptx, target);
  if (failure !== undefined) throw new Error(`${failure}\n${ptx}`);
  const { functions } = parsePtx(ptx);
  const statements = (name: string) => {
    const fn = functions.get(name);
    return fn ? parseFunction(fn).statements : [];
  };
  return { ptx, statements, opcodes: (name: string) => statements(name).map(({ opcode }) => opcode) };
}

/** What ptxas says if it refuses. It checks an old target's code when it assembles for its own oldest. */
export function assemble(ptx: string, target: string) {
  const arch = (findTarget(target)?.number ?? 0) < 75 ? "sm_75" : target;
  const sandbox = new Sandbox().write({ "k.ptx": ptx });
  const { status, output } = sandbox.run(ptxas?.path ?? "ptxas", [`-arch=${arch}`, "k.ptx", "-o", "k.cubin"]);
  return status === 0 ? undefined : output;
}

export const IR_HEAD = `target triple = "nvptx64-nvidia-cuda"\n`;
export const C_HEAD = `#include "ptx_intrinsics.h"\n#define KERNEL extern "C" __global__ void\n`;
const RUST_HEAD = `#![no_std]
#![feature(abi_ptx)]
#![allow(unused_imports, unused_unsafe)]
use ptx_intrinsics::*;
macro_rules! kernel { ($name:ident($($arg:ident: $type:ty),*) $body:block) => {
  #[unsafe(no_mangle)] pub unsafe extern "ptx-kernel" fn $name($($arg: $type),*) { unsafe { $body } }
} }
`;

/** The same program for each route, without the lines that every program starts with. */
export function sourceFor(stage: RouteStage, { llvm, c, rust }: { llvm: string; c: string; rust: string }) {
  return stage === "llvm" ? IR_HEAD + llvm : stage === "rust" ? RUST_HEAD + rust : C_HEAD + c;
}
