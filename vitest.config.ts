import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { TUNING } from "./scripts/steps.mjs";

/** Each gets a process of its own, since it replaces a module or a global, or else leaves much memory in use. */
const alone = [
  "tests/{package,model,corpus}/*.test.ts",
  "tests/cli/progress.test.ts",
  "tests/intrinsics/proofs/no-ptxas.test.ts",
  "tests/intrinsics/sources/{cache,second-thread}.test.ts",
  "tests/intrinsics/toolchain/toolchain.test.ts",
];

/**
 * The other files share a process with their group, and so load and warm up `src/` once. The groups are apart because
 * a process starts Git more slowly the more memory it holds, and the whole catalog and the random files take much.
 */
const intrinsics = ["tests/intrinsics/**/*.test.ts"];
const readers = ["tests/engine/{readers,formats,merge}/**/*.test.ts"];

const group = (name: string, include: string[], exclude: string[], isolate = false) => ({
  test: {
    name,
    include,
    exclude,
    isolate,
    execArgv: TUNING,
    setupFiles: "tests/support/environment.ts",
    // Tests start Git and real compilers. The limit only stops a hang; no test is a measure of speed.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});

export default defineConfig({
  test: {
    // They run in the order of their names, so the longest files start first.
    projects: [
      group("alone", alone, [], true),
      group("intrinsics", intrinsics, alone),
      group("readers", readers, alone),
      group("rest", ["tests/**/*.test.ts"], [...alone, ...intrinsics, ...readers]),
    ],
    globalSetup: "tests/support/whole-run.ts",
    // One more than the cores, since a test often waits for the disk, a download or a time limit.
    maxWorkers: availableParallelism() + 1,
  },
});
