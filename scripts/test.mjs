// `npm test`: installs what is missing, runs the tests, and ends with a count.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { bin, installAndBuild, node, root, setUp, TUNING } from "./steps.mjs";

/** How many tests were skipped because they read `../shared`, which a clone does not bring. CI allows no other skip. */
function excusedSkips(files) {
  if (existsSync(join(root, "../shared"))) return 0;
  return files
    .filter(({ name }) => resolve(name).startsWith(join(root, "tests/corpus/")))
    .flatMap(({ assertionResults }) => assertionResults)
    .filter(({ status }) => status === "skipped").length;
}

installAndBuild();
if (setUp([bin, "toolchain", "install", "--routes"]) !== 0) {
  console.error("Not every compiler could be installed. Outside CI, a test that needs a missing one is skipped.");
}

const folder = mkdtempSync(join(tmpdir(), "intrinsic-ledger-"));
const results = join(folder, "results.json");
try {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${results}`];
  const status = node([...TUNING, "node_modules/vitest/vitest.mjs", "run", ...reporters, ...process.argv.slice(2)]);
  const {
    numPassedTests: passed,
    numFailedTests,
    numTotalTests,
    testResults,
  } = JSON.parse(readFileSync(results, "utf8"));
  const skipped = numTotalTests - passed - numFailedTests;
  // A file that does not load fails the run with no failed test.
  const failed = status === 0 ? numFailedTests : Math.max(numFailedTests, 1);
  const skippedInCi = process.env.CI && skipped > excusedSkips(testResults);
  if (skippedInCi) console.error("No test may be skipped in CI, except the corpus tests where ../shared is absent.");
  console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
  process.exitCode = failed > 0 || skippedInCi ? 1 : 0;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
