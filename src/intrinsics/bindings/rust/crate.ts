import { digest } from "../../../core/hash.js";
import type { CatalogHead, Entry, Family } from "../../catalog/model.js";
import { underEachName } from "../../catalog/notice.js";
import { BASE_TABLE } from "../../ptx/targets.js";
import { assetText } from "../common/asset.js";
import { rustdocLines } from "../common/comment.js";
import { offered } from "../common/convention.js";
import { gatesOf, type TargetGate, targetCode } from "../common/gate.js";
import type { Emitter } from "../emitter.js";
import { llvmLibrary, modulePaths } from "../llvm/library.js";
import { rustFunction } from "./function.js";
import { manifest, moduleDeclarations, moduleName } from "./package.js";
import { rustName, rustString } from "./signature.js";

export const CRATE_NAME = "ptx_intrinsics";

/** Safety conditions that more functions than this share are written once, and rustdoc shows them on each. */
const MAX_REPEATS = 16;

/**
 * The crate calls the IR library, because the shorter ways give wrong code. `link_llvm_intrinsics` refuses half-precision
 * vectors, and passes a generic pointer where another address space is due. A barrier in `asm!` is not `convergent`, so
 * LLVM copies it onto divergent paths.
 */
export const rustCrate: Emitter = {
  name: "rust",
  directory: "rust",
  familyFiles: (family) => [{ path: `src/${family.name}.rs`, body: familyModule(family) }],
  sharedFiles: (catalog, _, pathTo) => [
    manifest(catalog, CRATE_NAME.replace("_", "-"), "GPU intrinsics for nvptx64-nvidia-cuda"),
    { path: "src/lib.rs", body: crateRoot(catalog) },
    { path: "src/ptx_prelude.rs", body: assetText("prelude.rs") },
    { path: "build.rs", body: buildScript(catalog, pathTo(llvmLibrary)) },
  ],
};

function buildScript(catalog: CatalogHead, libraryFolder: string): string {
  const modules = modulePaths(catalog).map((path) => `    ${rustString(path)},\n`);
  return assetText("build-script.rs", { FOLDER: rustString(libraryFolder), MODULES: modules.join("") });
}

function crateRoot({ families, intrinsicAbi, targetTable = BASE_TABLE }: CatalogHead): string {
  const exports = families.map((family) => `\n    pub use crate::${moduleName(family)}::abi::*;\n`).join("");
  // rustc turns on the features of every older target too, so the newest that is on is the target.
  const newestFirst = targetTable.targets.toSorted((a, b) => targetCode(b) - targetCode(a));
  const targets = newestFirst.map((target) => `    "${target.name}" = ${targetCode(target)},`).join("\n");
  // The modules come after the macros, which are scoped by position.
  return `${assetText("crate-root.rs", { TARGETS: targets })}${moduleDeclarations(families)}
/// Every function under its ABI ID, which keeps its meaning for ever.
#[allow(unused_imports)]
pub mod abi_v${intrinsicAbi} {${exports}}
`;
}

function familyModule(family: Family): string {
  const entries = offered(family, "rust");
  const sections = safetySections(entries);
  const names = entries.map((entry) => `    ${entry.abiId} = ${rustName(entry.betterName ?? entry.id)},\n`).join("");
  return [
    rustdocLines(`${family.title}\n\n${family.introduction}`, "//!"),
    // The module of ABI IDs names each function. Only their callers are to be warned.
    entries.some(({ deprecation }) => deprecation) ? "#![allow(deprecated)]\n" : "",
    entries.length > 0 ? `use crate::Target;\n\n${gatesOf(entries).map(gateDefinition).join("")}` : "",
    ...[...sections.values()].map(({ definition }) => definition),
    ...entries
      .flatMap(underEachName)
      .map((entry) => rustFunction(entry, entry.safety === null ? undefined : sections.get(entry.safety)?.lines)),
    `abi! {${names && "\n"}${names}}\n`,
  ]
    .filter(Boolean)
    .join("\n");
}

function gateDefinition(gate: TargetGate): string {
  const patterns = gate.runs.map(({ first, last }) =>
    first === last ? `${first}` : `${first}..${last === undefined ? "" : `=${last}`}`,
  );
  return `gate! { ${gate.type}, "this intrinsic needs ${gate.claim}", ${patterns.join(" | ")} }\n`;
}

function safetySections(entries: readonly Entry[]): Map<string, { lines: string; definition: string }> {
  const counts = new Map<string, number>();
  for (const { safety } of entries) if (safety !== null) counts.set(safety, (counts.get(safety) ?? 0) + 1);
  return new Map(
    [...counts].map(([safety, count]) => {
      const lines = rustdocLines(safety, "///");
      if (count <= MAX_REPEATS) return [safety, { lines, definition: "" }];
      const name = `safety_${digest(safety).slice(0, 8)}`;
      const text = rustString(lines.replace(/^\/{3}/gm, "").trimEnd());
      const definition = `#[rustfmt::skip]\nmacro_rules! ${name} { () => { ${text} }; }\n`;
      return [safety, { lines: `#[doc = ${name}!()]\n`, definition }];
    }),
  );
}
