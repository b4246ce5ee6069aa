// Tests import `src/`, and get plain modules that Node loads itself. Vitest would read every imported name through a
// getter, and transform each file as it is asked for, which together take a third longer.
import { rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import type { Plugin } from "vitest/config";
import { root } from "../../scripts/steps.mjs";

export const COMPILED = "dist/modules";

export async function compileSources() {
  rmSync(join(root, COMPILED), { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: ["src/**/*.ts"],
    outdir: COMPILED,
    format: "esm",
    target: "node20",
    sourcemap: "linked",
    logLevel: "error",
  });
}

export const compiledSources: Plugin = {
  name: "compiled-sources",
  enforce: "pre",
  resolveId(specifier, importer) {
    if (!importer || !/^\..*\.js$/.test(specifier)) return undefined;
    const inSources = relative(join(root, "src"), resolve(dirname(importer), specifier));
    return inSources.startsWith("..") ? undefined : join(root, COMPILED, inSources);
  },
};
