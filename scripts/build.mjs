// Bundles the command line. Each workflow is its own chunk, so a command loads only the code that it runs.
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
rmSync(`${root}dist/bin`, { recursive: true, force: true });
const common = {
  absWorkingDir: root,
  outdir: "dist/bin",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // CommonJS dependencies call `require`, which an ES module lacks.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module";\nconst require = __createRequire(import.meta.url);',
  },
  logLevel: "warning",
};
await Promise.all([
  build({ ...common, entryPoints: ["src/cli/main.ts"], splitting: true }),
  build({ ...common, entryPoints: { "intrinsic-ledger": "src/cli/entry.ts" }, external: ["./main.js"] }),
]);
chmodSync(`${root}dist/bin/intrinsic-ledger.js`, 0o755);
