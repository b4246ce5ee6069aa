// Builds the library in dist/lib. Its declarations take seconds, and an installation from a Git URL asks for it twice,
// so it is left as it is while neither it nor its sources have changed.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { mustSetUp, root, TUNING } from "./steps.mjs";

const LIBRARY = "dist/lib";
const ENTRIES = ["src/index.ts", "src/ledger.ts"];
const SOURCES = ["src", "scripts/library.mjs", "scripts/declarations.mjs", "tsconfig.json", "package-lock.json"];
const stamp = `${root}dist/library-id`;

function filesAt(path) {
  if (!existsSync(root + path)) return [];
  if (statSync(root + path).isFile()) return [path];
  return readdirSync(root + path).flatMap((name) => filesAt(`${path}/${name}`));
}

function currentState() {
  const hash = createHash("sha256");
  for (const path of [...SOURCES, LIBRARY].flatMap(filesAt).sort()) hash.update(path).update(readFileSync(root + path));
  return hash.digest("hex");
}

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== currentState()) {
  rmSync(root + LIBRARY, { recursive: true, force: true });
  // Node loads a few large modules in half the time of many small ones. What is imported on demand stays apart.
  await build({
    absWorkingDir: root,
    entryPoints: ENTRIES,
    outdir: LIBRARY,
    bundle: true,
    splitting: true,
    packages: "external",
    format: "esm",
    platform: "node",
    target: "node20",
    logLevel: "warning",
  });
  mustSetUp([...TUNING, "scripts/declarations.mjs", ...ENTRIES]);
  writeFileSync(stamp, currentState());
}
