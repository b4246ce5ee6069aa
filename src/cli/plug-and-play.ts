import { existsSync } from "node:fs";
import { createRequire, register } from "node:module";
import { join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { foldersUpFrom } from "../core/files.js";

/**
 * Under Yarn's Plug'n'Play there is no node_modules, so our parsers and a policy's modules resolve their packages only
 * through `.pnp.cjs`. Yarn loads that into whatever it starts, but a hook is started by Git.
 */
export function joinPlugAndPlay(directory: string): void {
  const isUnplugged = directory.includes(`${sep}intrinsic-ledger-`) && directory.includes(`${sep}node_modules${sep}`);
  if (process.versions.pnp || !isUnplugged) return;
  const project = foldersUpFrom(directory).find((folder) => existsSync(join(folder, ".pnp.cjs")));
  if (!project) return;
  const [resolver, loader] = [join(project, ".pnp.cjs"), join(project, ".pnp.loader.mjs")];
  createRequire(resolver)(resolver).setup();
  if (existsSync(loader)) register(pathToFileURL(loader));
}
