import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "../../../src/core/group.js";
import { catalogOf } from "../../../src/intrinsics/proofs/routes/prover.js";
import { parsePtx } from "../../../src/intrinsics/ptx/parse.js";
import { findTarget } from "../../../src/intrinsics/ptx/targets.js";
import { findLibrary } from "../../../src/intrinsics/toolchain/routes/library.js";
import { projectRoot, Sandbox } from "../../support/sandbox.js";
import { definitions, families } from "../../support/whole-catalog.js";
import { assemble, compile, lacksRoute, toolPath } from "./build.js";

const examples = families
  .filter(({ entries }) => entries.length > 0)
  .map(({ name, example: { code = "", target = "" } = {}, entries }) => {
    const names = new Set(code.match(/(?<=\bptx_)\w+/g));
    const called = definitions.filter(({ id }) => names.has(id));
    const floors = called.map(({ support }) => support.find((on) => on.target === target)?.ptx ?? "");
    const kernel = `example_${name}`;
    const own = entries.filter(({ id }) => names.has(id));
    return {
      name,
      kernel,
      code: code.replace(/(?<=__global__ void )\w+/, kernel),
      target,
      ptx: floors.sort().at(-1),
      called,
      own,
    };
  });

test.each(examples)("the example of $name calls one of its entries", ({ own }) => {
  expect(own).not.toHaveLength(0);
});

// A compiler takes longer to start than to compile an example, so those for one target share a file.
const builds = [
  // clang has no `f` target, and is given the oldest PTX version that will do.
  ...[
    ...groupBy(
      examples.filter(({ target }) => !target.endsWith("f")),
      ({ target, ptx }) => `${target} with PTX ${ptx}`,
    ),
  ].map(([on, group]) => ({ stage: "clang" as const, on, group })),
  // nvcc starts at sm_75, and chooses its own.
  ...[
    ...groupBy(
      examples.filter(({ target }) => (findTarget(target)?.number ?? 0) >= 75),
      ({ target }) => target,
    ),
  ].map(([on, group]) => ({ stage: "nvcc" as const, on, group })),
];

for (const { stage, on, group } of builds) {
  test.skipIf(lacksRoute(stage))(`the examples for ${on} compile under ${stage} and assemble`, async () => {
    const [{ target, ptx }] = group;
    // A header of only the entries that they name compiles far faster than the whole.
    const catalog = catalogOf([...new Set(group.flatMap(({ called }) => called))]);
    const builtins = stage === "clang" ? "#include <__clang_cuda_builtin_vars.h>\n" : "";
    const source = `${builtins}#include "ptx_intrinsics.h"\n${group.map(({ code }) => code).join("")}`;
    const compiled = await compile(stage, catalog, source, target, ptx);
    expect(compiled.error).toBeUndefined();
    const { functions } = parsePtx(compiled.ptx);
    for (const { kernel, own } of group) {
      for (const { instruction } of own) expect(functions.get(kernel)?.text, kernel).toContain(instruction);
    }
    expect(assemble(compiled.ptx, target)).toBeUndefined();
  });
}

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
