import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readImported } from "../../../src/intrinsics/catalog/llvm/imported.js";
import { ROUTE_STAGES } from "../../../src/intrinsics/catalog/routes.js";
import { settleShard } from "../../../src/intrinsics/catalog/shard/merge.js";
import { formatRouteFile, type RouteFile } from "../../../src/intrinsics/proofs/routes/evidence.js";
import { mergeRouteEvidence } from "../../../src/intrinsics/sources/shards/merge-evidence.js";
import { projectRoot } from "../../support/sandbox.js";

const imported = readImported(readFileSync(join(projectRoot, "catalog/imported.json")), "imported.json");
const shard = (rounding: string, types: string, count: number) => `title = "Sums"
introduction = "Sums."
[axes.type]
f32 = { llvm = "f" }
f64 = { llvm = "d" }
[[form]]
count = ${count}
axes = { rnd = [${rounding}], type = [${types}] }
id = "add_{rnd}_{type}"
llvm = "llvm.nvvm.add.{rnd}.{type.llvm}"
args = "a, b"
result = "d"
ptx = "add.{rnd}.{type} $d, $a, $b"
targets = "all"
safety = "safe"
summary = "Adds."
operands = { a = "A term.", b = "The other term.", d = "The sum." }
`;
const base = shard('"rn"', '"f32"', 1);
const ours = shard('"rn", "rz"', '"f32"', 2);
const settle = (merged: string, theirs: string) =>
  settleShard(merged, { base, ours, theirs }, "overlay/sums.toml", imported);

test("a count that both sides raised by one is raised by two", () => {
  expect(settle(shard('"rn", "rz", "rm"', '"f32"', 2), shard('"rn", "rm"', '"f32"', 2))).toBe(
    shard('"rn", "rz", "rm"', '"f32"', 3),
  );
});

test("values added to two axes are a conflict, as their product is an entry that nobody added", () => {
  expect(() => settle(shard('"rn", "rz"', '"f32", "f64"', 2), shard('"rn"', '"f32", "f64"', 2))).toThrow(
    "ptx.add_rz_f64",
  );
});

test("route evidence keeps both sides' proofs, but none from a tool that the file no longer names", () => {
  const [stage] = ROUTE_STAGES;
  const file = (version: string, proved: string[], unproved: string[] = []) => {
    const entries: RouteFile["entries"] = {};
    for (const id of proved) entries[id] = { digest: id, stages: { [stage]: { target: "sm_75" } } };
    for (const id of unproved) entries[id] = { digest: id, stages: {} };
    return formatRouteFile({ schema: 1, family: "sums", tools: { [stage]: { llc: version } }, entries });
  };
  const merge = (ours: string, theirs: string) =>
    mergeRouteEvidence({ base: file("1", ["a"]), ours, theirs }, "sums.json");
  expect(merge(file("1", ["a", "c"]), file("1", ["a", "b"]))).toBe(file("1", ["a", "b", "c"]));
  expect(merge(file("1", ["a", "c"]), file("2", ["a", "b"]))).toBe(file("2", ["a", "b"], ["c"]));
});
