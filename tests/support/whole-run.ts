import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEMORY = "/dev/shm";
const ROOM_NEEDED = 8 * 2 ** 30;

/**
 * Builds the command line, and gives the run a temporary folder of its own. What outlives a test goes with that:
 * prepared repositories, and whatever a compiler or a killed process leaves behind.
 */
export default function setUp() {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  const folder = mkdtempSync(join(process.env.TMPDIR || !fitsInMemory() ? tmpdir() : MEMORY, "ledger-tests-"));
  // One test runs a command as another user.
  chmodSync(folder, 0o1777);
  process.env.TMPDIR = folder;
  // Git's own template has a dozen sample hooks, for each of thousands of repositories.
  for (const name of ["hooks", "info"]) mkdirSync(join(folder, "template", name), { recursive: true });
  // A worker starts programs thousands of times, and each start copies its page tables. Large pages make those small.
  process.env.GLIBC_TUNABLES = "glibc.malloc.hugetlb=1";
  return () => rmSync(folder, { recursive: true, force: true });
}

/** Git and the package managers make many small files, which costs less there. It must have room, and let hooks run. */
function fitsInMemory() {
  const space = existsSync(MEMORY) && statfsSync(MEMORY);
  if (!space || space.bavail * space.bsize < ROOM_NEEDED) return false;
  const script = join(MEMORY, `ledger-tests-${process.pid}.sh`);
  writeFileSync(script, "#!/bin/sh\n", { mode: 0o755 });
  const { status } = spawnSync(script);
  rmSync(script);
  return status === 0;
}
