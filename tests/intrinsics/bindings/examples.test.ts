import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { catalogOf } from "../../../src/intrinsics/proofs/routes/prover.js";
import { findTarget } from "../../../src/intrinsics/ptx/targets.js";
import { findLibrary } from "../../../src/intrinsics/toolchain/routes/library.js";
import { projectRoot, Sandbox } from "../../support/sandbox.js";
import { definitions, families } from "../../support/whole-catalog.js";
import { assemble, compile, lacksRoute, toolPath } from "./build.js";

describe.each(families.filter(({ entries }) => entries.length > 0))("the example of $name", ({ example, entries }) => {
  const { code = "", target = "" } = example ?? {};
  const names = new Set(code.match(/(?<=\bptx_)\w+/g));
  // A header of only the entries that it names compiles far faster than the whole.
  const catalog = catalogOf(definitions.filter(({ id }) => names.has(id)));
  const own = entries.filter(({ id }) => names.has(id));
  const ptx = catalog.entries
    .map(({ support }) => support.find((on) => on.target === target)?.ptx ?? "")
    .sort()
    .at(-1);

  test("calls one of its entries", () => {
    expect(own).not.toHaveLength(0);
  });

  // nvcc starts at sm_75, and clang has no `f` target.
  const stages = [
    ...(target.endsWith("f") ? [] : ["clang" as const]),
    ...((findTarget(target)?.number ?? 0) < 75 ? [] : ["nvcc" as const]),
  ];
  for (const stage of stages) {
    test.skipIf(lacksRoute(stage))(`compiles under ${stage} and assembles`, async () => {
      const builtins = stage === "clang" ? "#include <__clang_cuda_builtin_vars.h>\n" : "";
      const compiled = await compile(stage, catalog, `${builtins}#include "ptx_intrinsics.h"\n${code}`, target, ptx);
      expect(compiled.error).toBeUndefined();
      for (const { instruction } of own) expect(compiled.ptx).toContain(instruction);
      expect(assemble(compiled.ptx, target)).toBeUndefined();
    });
  }
});

test.skipIf(lacksRoute("nvcc"))("the program that runs on a GPU compiles against the whole header", async () => {
  const source = readFileSync(join(projectRoot, "tests/gpu/execute.cu"), "utf8");
  const { ptx, error } = await compile("nvcc", catalogOf(definitions), source, "sm_90");
  expect(error).toBeUndefined();
  expect(assemble(ptx, "sm_90")).toBeUndefined();
});

test.skipIf(lacksRoute("nvrtc"))("NVRTC compiles the whole header without 128-bit integers", () => {
  const sandbox = new Sandbox().write({
    "k.cu": `#include "ptx_intrinsics.h"\nextern "C" __global__ void k(int *a) { *a = ptx_dp4a_s32(a[1], a[2], 0); }`,
  });
  const include = `-I${join(projectRoot, "catalog/generated/cuda")}`;
  const { stdout, stderr } = sandbox.run(toolPath("nvrtc"), [
    findLibrary("nvrtc"),
    "k.cu",
    "-arch=compute_100",
    include,
  ]);
  expect(stderr).toBe("");
  expect(stdout).toContain("dp4a.s32.s32");
});
