import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { groupBy } from "../../../src/core/group.js";
import { specialRegisters } from "../../../src/intrinsics/manual/readers/search-terms.js";
import { buildIndex } from "../../../src/intrinsics/manual/search/build-index.js";
import { opcodeKey } from "../../../src/intrinsics/manual/search/opcode.js";
import { catalogOf } from "../../../src/intrinsics/proofs/routes/prover.js";
import { projectRoot, Sandbox } from "../../support/sandbox.js";
import { definitions, families } from "../../support/whole-catalog.js";
import { build, lacksRoute } from "../bindings/build.js";

const TARGET = "sm_100a";
const HEADERS = ["cuda_fp16.h", "cuda_bf16.h", "cuda_pipeline.h"];

const { spellings } = buildIndex({ chapters: [], targets: { label: "", values: [] } });
const claims = definitions.flatMap((entry) => (entry.cudaUses ?? []).map((use) => ({ use, entry })));

function functionFor(use: string, n: number) {
  const [name, list] = use.split(/[()]/);
  const types = list ? list.split(",") : [];
  const call = list === undefined ? name : `${name}(${types.map((_, at) => `a${at}`)})`;
  return `extern "C" __device__ auto use${n}(${types.map((type, at) => `${type} a${at}`)}) { return ${call}; }`;
}

/** Compiles them all at once, and gives the uses whose code has the instruction of none of their entries. */
async function unproven(list: typeof claims) {
  const source = [...HEADERS.map((name) => `#include <${name}>`), ...list.map(({ use }, n) => functionFor(use, n))];
  const { statements } = await build("nvcc", catalogOf([]), source.join("\n"), TARGET);
  const isProven = ({ entry }, n: number) =>
    statements(`use${n}`).some(
      ({ opcode, tokens }) =>
        opcodeKey(opcode, spellings) === opcodeKey(entry.instruction, spellings) &&
        specialRegisters(entry).every((register) => tokens.includes(register)),
    );
  return [...groupBy(list.keys(), (n) => list[n].use)].flatMap(([use, all]) =>
    all.some((n) => isProven(list[n], n)) ? [] : use,
  );
}

test("each of CUDA's names is given to an entry of its shard", () => {
  const repo = new Sandbox(projectRoot);
  const written = families.flatMap(({ path }) =>
    Object.entries(parse(repo.read(path)).cuda_names ?? {}).flatMap(([use, ids]) => [ids].flat().map(() => use)),
  );
  expect(claims.map(({ use }) => use).sort()).toEqual(written.sort());
  expect(new Set(written.map((use) => use.split("(")[0])).size).toBeGreaterThanOrEqual(150);
});

test.skipIf(lacksRoute("nvcc"))("nvcc makes each name its entry's instruction, and false claims show", async () => {
  const wrong = [
    { use: "threadIdx.y", entry: definitions.find(({ id }) => id === "tid_x") },
    { use: "__fadd_rz(float, float)", entry: definitions.find(({ id }) => id === "add_rn_f32") },
  ];
  expect(await unproven(claims)).toEqual([]);
  expect(await unproven(wrong)).toEqual(wrong.map(({ use }) => use));
});
