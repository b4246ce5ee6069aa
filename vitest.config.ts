import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { TUNING } from "./scripts/steps.mjs";
import { COMPILED, compiledSources } from "./tests/support/compiled.js";

/** A file that replaces a module or a global would change it for other files, or find it already loaded. */
const replacing = readdirSync(new URL("tests", import.meta.url), { recursive: true, encoding: "utf8" })
  .map((name) => `tests/${name}`)
  .filter((path) => path.endsWith(".test.ts"))
  .filter((path) => /\bvi\.(mock|spyOn|stubGlobal)\(/.test(readFileSync(new URL(path, import.meta.url), "utf8")));

/** These are long, or hold much memory. Each gets a process of its own, as each of those above does. */
const long = ["tests/{package,model,corpus}/*.test.ts"];
const alone = [...long, ...replacing];

/**
 * The other files share a process with their group, and so load and warm up `src/` once. The groups are apart because
 * a process starts Git more slowly the more memory it holds, and the whole catalog, the random files and the
 * TypeScript compiler take much.
 */
const intrinsics = ["tests/intrinsics/{bindings,catalog,manual}/*.test.ts"];
const readers = [
  "tests/engine/{readers,formats,merge}/**/*.test.ts",
  "tests/architecture.test.ts",
  "tests/compatibility/library.test.ts",
];

const group = (
  name: string,
  include: string[],
  exclude: string[],
  { isolate = false, plugins = [compiledSources] } = {},
) => ({
  plugins,
  test: {
    name,
    include,
    exclude,
    isolate,
    execArgv: TUNING,
    server: { deps: { external: [new RegExp(COMPILED)] } },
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
      group("alone", long, replacing, { isolate: true }),
      group("intrinsics", intrinsics, alone),
      group("readers", readers, alone),
      // Only a module that Vitest runs itself can be replaced.
      group("replacing", replacing, [], { isolate: true, plugins: [] }),
      group("rest", ["tests/**/*.test.ts"], [...alone, ...intrinsics, ...readers]),
    ],
    globalSetup: "tests/support/whole-run.ts",
    // One more than the cores, since a test often waits for the disk, a download or a time limit.
    maxWorkers: availableParallelism() + 1,
  },
});
