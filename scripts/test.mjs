// `npm test`: installs what is missing, runs the tests, and ends with a count.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bin, installAndBuild, node, setUp } from "./steps.mjs";

installAndBuild();
if (setUp([bin, "toolchain", "install", "--routes"]) !== 0) {
  console.error("Not every compiler could be installed. Outside CI, a test that needs a missing one is skipped.");
}

const folder = mkdtempSync(join(tmpdir(), "intrinsic-ledger-"));
const results = join(folder, "results.json");
try {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${results}`];
  const status = node(["node_modules/vitest/vitest.mjs", "run", ...reporters, ...process.argv.slice(2)]);
  const { numPassedTests: passed, numFailedTests, numTotalTests } = JSON.parse(readFileSync(results, "utf8"));
  const skipped = numTotalTests - passed - numFailedTests;
  // A file that does not load fails the run with no failed test.
  const failed = status === 0 ? numFailedTests : Math.max(numFailedTests, 1);
  if (skipped > 0 && process.env.CI) console.error("No test may be skipped in CI.");
  console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
  process.exitCode = failed > 0 || (skipped > 0 && process.env.CI) ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
