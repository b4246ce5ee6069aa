import { digest } from "../../../core/hash.js";
import { compareAbiIds } from "../../../engine/ledger/abi-id.js";
import type { CatalogHead, Family } from "../../catalog/model.js";
import { assemblyTemplate } from "../../ptx/assembly.js";
import { type Operand, type Operation, rustType } from "../../ptx/operation.js";
import { perShape } from "../../ptx/shape.js";
import type { Support } from "../../ptx/targets.js";
import { assetText } from "../common/asset.js";
import { rustdocLines } from "../common/comment.js";
import type { Emitter } from "../emitter.js";
import { manifest, moduleDeclarations, moduleName } from "./package.js";
import { rustString } from "./signature.js";

export const rustTable: Emitter = {
  name: "rust-table",
  directory: "rust/table",
  familyFiles: (family) => [{ path: `src/${family.name}.rs`, body: familyTable(family) }],
  sharedFiles: (catalog) => [
    manifest(catalog, "ptx-intrinsics-table", "GPU intrinsics as data, for compilers"),
    { path: "src/lib.rs", body: tableRoot(catalog) },
  ],
};

function tableRoot({ families, intrinsicAbi }: CatalogHead): string {
  return `${assetText("table-root.rs")}${moduleDeclarations(families)}
/// The ABI that the IDs belong to.
pub const INTRINSIC_ABI: u32 = ${intrinsicAbi};

/// Each family's name and intrinsics.
#[rustfmt::skip]
pub static FAMILIES: &[(&str, &[Intrinsic])] = &[
${families.map((family) => `    ("${family.name}", ${moduleName(family)}::INTRINSICS),\n`).join("")}];
`;
}

/** A value that rows share. It is named after its content, so a new entry renames none. */
interface Shared {
  name: string;
  line: string;
}

function shared(prefix: string, text: string): Shared {
  const name = `${prefix}_${digest(text).slice(0, 8).toUpperCase()}`;
  return { name, line: `${name}: ${text}` };
}

const signatureOf = perShape((shape) => shared("S", signatureText(shape)));

function familyTable(family: Family): string {
  const signatures = new Set<string>();
  const targets = new Map<readonly Support[], Shared>();
  const rows = family.entries
    .toSorted((a, b) => compareAbiIds(a.abiId, b.abiId))
    .map((entry) => {
      const { abiId, id, llvm, support } = entry;
      const signature = signatureOf(entry);
      const on =
        targets.get(support) ?? shared("T", `${support.map(({ target, ptx }) => `"${target}" "${ptx}"`).join(", ")};`);
      targets.set(support, on);
      signatures.add(signature.line);
      const lowering = `${llvm ? ` ${rustString(llvm.name)}` : ""} => ${rustString(assemblyTemplate(entry))}`;
      return `${abiId} "${id}" ${signature.name} ${on.name}${rowDetails(entry)}${lowering};`;
    });
  const block = (macro: string, lines: readonly string[]): string =>
    `${macro}! {${lines.map((line) => `\n    ${line}`).join("")}${lines.length > 0 ? "\n" : ""}}\n`;
  return [
    rustdocLines(family.title, "//!"),
    block("intrinsics", rows),
    block("signatures", [...signatures].sort()),
    block("targets", [...new Set([...targets.values()].map(({ line }) => line))].sort()),
  ]
    .filter(Boolean)
    .join("\n");
}

function rowDetails({ args, maximumPtx, targetOption }: Operation): string {
  let fixed = "";
  for (let n = 0; n < args.length; n++) {
    if (args[n]?.fixed !== undefined) fixed += `${fixed && ", "}(${n}, ${args[n]?.fixed})`;
  }
  const limits = `${maximumPtx ? ` until "${maximumPtx}"` : ""}${targetOption ? ` with "${targetOption}"` : ""}`;
  return `${fixed && ` [${fixed}]`}${limits}`;
}

function signatureText({ args, results, effects }: Operation): string {
  const words = effects.map((effect) => ` ${effect.charAt(0).toUpperCase()}${effect.slice(1)}`).join("");
  return `[${args.map(operandText).join(" ")}] -> [${results.map(operandText).join(" ")}]${words};`;
}

function operandText({ name, type, llvmTypes, immediate, inout, range, values }: Operand): string {
  const allowed = `${range ? ` in (${range.join(", ")})` : ""}${values ? ` of ${values.join(", ")}` : ""}`;
  return `{${immediate ? "const " : ""}"${name}": ${inout ? "inout " : ""}"${rustType(type)}" = ${llvmTypes.length} x "${llvmTypes[0]}"${allowed}}`;
}
