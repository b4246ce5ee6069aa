import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileSources } from "./compiled.js";

/**
 * Builds the command line and the modules, and gives the run a temporary folder of its own. What outlives a test goes with that:
 * prepared repositories, and whatever a compiler or a killed process leaves behind.
 */
export default async function setUp() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  await compileSources();
  const folder = mkdtempSync(join(tmpdir(), "ledger-tests-"));
  // One test runs a command as another user.
  chmodSync(folder, 0o1777);
  process.env.TMPDIR = folder;
  // Git's own template has a dozen sample hooks, for each of thousands of repositories.
  for (const name of ["hooks", "info"]) mkdirSync(join(folder, "template", name), { recursive: true });
  // A worker starts programs thousands of times, and each start copies its page tables. Large pages make those small.
  process.env.GLIBC_TUNABLES = "glibc.malloc.hugetlb=1";
  return () => rmSync(folder, { recursive: true, force: true });
}
