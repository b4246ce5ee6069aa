import { expect, test } from "vitest";
import { lacksRoute, toolPath } from "../bindings/build.js";
import { cudaPtxLines } from "./cuda-ptx.js";
import { findsItsEntry, matcher } from "./whole-catalog.js";

/** What `cuda::ptx` puts around an instruction to pass its operands, and the one form that is too new for the catalog. */
const UNCOVERED = /^\.reg |^mov\.b128 |\.ignore_oob /;

test.skipIf(lacksRoute("nvcc"))("each line that nvcc makes of cuda::ptx finds its entry first, or needs none", () => {
  const { calls, lines, refused } = cudaPtxLines(toolPath("nvcc"), "sm_100a");
  expect(calls.length).toBeGreaterThan(1500);
  // The headers accept this kind, and give no instruction for it.
  expect(refused.filter((call) => !call.includes("kind_i8"))).toEqual([]);

  const covered = lines.filter((line) => !UNCOVERED.test(line) && !matcher.search(line).excluded);
  expect(covered.length).toBeGreaterThan(1400);
  expect(covered.filter((line) => !findsItsEntry(line))).toEqual([]);
});
