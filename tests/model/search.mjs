// Runs search.ts as one bundle. A step starts dozens of processes, which costs much less outside Vitest's workers.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const bundle = new URL("../../dist/model/search.mjs", import.meta.url);

await import("../../scripts/build.mjs");
await build({
  entryPoints: [fileURLToPath(new URL("search.ts", import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: "external",
  format: "esm",
  platform: "node",
});
await import(bundle.href);
