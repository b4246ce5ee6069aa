// Bundles the command line, as CommonJS, which Node starts sooner than ES modules. docs/development/architecture.md has the reasons.
import { createHash } from "node:crypto";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeBytecode } from "./bytecode.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const bin = `${root}dist/bin`;
rmSync(bin, { recursive: true, force: true });
// Its main file hides its `require` calls from a bundler, and it does not say that it may be left out where unused.
const jsoncParser = {
  name: "jsonc-parser",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^jsonc-parser$/ }, () => ({
      path: fileURLToPath(import.meta.resolve("jsonc-parser/lib/esm/main.js")),
      sideEffects: false,
    })),
};
const common = {
  absWorkingDir: root,
  outdir: bin,
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  // Names are kept, so that a stack trace and a profile can be read.
  minifyWhitespace: true,
  lineLimit: 200,
  // As if the code lay in dist/, so that `packagePath` does not stop at the package.json that is written below.
  define: { "import.meta.url": "moduleUrl" },
  plugins: [jsoncParser],
  logLevel: "warning",
};
const prologue = '"use strict";const moduleUrl = require("node:url").pathToFileURL(__dirname).href;';

// These stay files of their own: two large libraries that few commands need, and the one module that calls `import()`,
// which does not work in a script that comes from bytecode.
const apart = {
  "isomorphic-git": "isomorphic-git",
  python: "@lezer/python",
  "import-module": "./src/core/import-module.ts",
};
const leaveApart = {
  name: "leave-apart",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^(isomorphic-git|@lezer\/python)$|\/import-module\.js$/ }, ({ path }) => ({
      path: `./${basename(path, ".js")}.js`,
      external: true,
    })),
};

// Every site that `manual` writes holds a copy of this bundle, and so must hold its libraries' licences.
const licences = ["fastest-levenshtein/LICENSE.md"].map(
  (path) => `/* ${dirname(path)}\n\n${readFileSync(`${root}node_modules/${path}`, "utf8")}*/`,
);

await Promise.all([
  build({
    ...common,
    entryPoints: { "site-matcher": "src/intrinsics/manual/search/matcher.ts" },
    format: "iife",
    globalName: "manualSearch",
    platform: "browser",
    target: "es2022",
    footer: { js: licences.join("\n") },
  }),
  build({ ...common, entryPoints: { "intrinsic-ledger": "src/cli/entry.ts" }, banner: { js: prologue } }),
  build({ ...common, entryPoints: apart }),
  build({
    ...common,
    entryPoints: { "family-thread": "src/intrinsics/sources/shards/compile/thread-entry.ts" },
    banner: { js: prologue },
  }),
  build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    plugins: [jsoncParser, leaveApart],
    // The whole bundle is one function, which `runBundle` calls.
    banner: { js: `(function (require, __dirname, relatedCommitIn) {${prologue}` },
    footer: { js: "})" },
  }),
]);
writeFileSync(`${bin}/package.json`, '{ "type": "commonjs" }\n');
chmodSync(`${bin}/intrinsic-ledger.js`, 0o755);

// V8 takes an ASCII text as it lies, and widens any other to twice its size. esbuild leaves only patterns unescaped.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
const code = readFileSync(`${bin}/main.js`, "utf8").replace(/[\u0080-\uffff]/g, escaped);
writeFileSync(`${bin}/main.js`, code);

// The cache of compiled families is keyed by this, so that no result of other code is ever read.
writeFileSync(`${bin}/build-id`, `${createHash("sha256").update(code).digest("hex")}\n`);

writeBytecode(bin);
