import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { foldersUpFrom } from "./files.js";
import { sha256 } from "./hash.js";
import { once } from "./memo.js";

/** The source, the bundle and the library each lie at another depth below it. */
const packageRoot = once((): string => {
  const folders = foldersUpFrom(dirname(fileURLToPath(import.meta.url)));
  return folders.find((folder) => existsSync(join(folder, "package.json"))) ?? "/";
});

/** A file that ships in the package. */
export function packagePath(...segments: string[]): string {
  return join(packageRoot(), ...segments);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
}

/**
 * Changes with all of the tool that can change a result: its code, whose digest the build wrote, the data that it reads
 * as it runs, its version, and the engine that runs it.
 */
export function buildId(): string {
  const data = ["assets/bindings", "assets/manual", "assets/ptx"].flatMap((folder) =>
    readdirSync(packagePath(folder)).map((name) => `${folder}/${name}`),
  );
  const files = ["dist/bin/build-id", "package.json", ...data.sort()];
  return sha256([process.versions.v8, ...files.map((path) => sha256(readFileSync(packagePath(path))))].join());
}
