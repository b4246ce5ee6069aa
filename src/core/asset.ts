import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { packagePath } from "./package.js";

/** A TOML file below the package's `assets/`. We wrote it, so its shape is taken on trust. */
export function readTomlAsset<Data>(path: string): Data {
  return parse(readFileSync(packagePath("assets", path), "utf8")) as Data;
}
