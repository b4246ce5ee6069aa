import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: "tests/support/build.ts",
    setupFiles: "tests/support/environment.ts",
    maxWorkers: "100%",
    // Tests start Git and real compilers. The limit only stops a hang; no test is a measure of speed.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
