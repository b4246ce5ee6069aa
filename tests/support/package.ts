import { cpSync } from "node:fs";
import { join } from "node:path";
import { projectRoot, Sandbox } from "./sandbox.js";

const FILES = ["package.json", "dist/bin", "assets", "hooks", "policy/presets", "schemas"];
const CATALOG = ["overlay.toml", "imported.json", "upstream.lock", "overlay/dotprod.toml", "evidence/dotprod.json"];

/** A copy of the package with one family, which a test edits to stand for another release. */
export function packageCopy() {
  const copy = new Sandbox();
  for (const path of [...FILES, ...CATALOG.map((name) => `catalog/${name}`)]) {
    cpSync(join(projectRoot, path), copy.path(path), { recursive: true });
  }
  return Object.assign(copy, { bin: copy.path("dist/bin/intrinsic-ledger.js") });
}

/** The last form of dotprod, which gives the eight `dp2a` entries. */
export const DP2A_FORM = /\n\[\[form\]\]\noperation = "dp2a"[\s\S]*/;
