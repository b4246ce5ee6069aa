import type { Catalog, Entry, Family } from "../../catalog/model.js";
import { digest } from "../../core/hash.js";
import { compareText } from "../../core/text.js";
import { type Operand, rustType } from "../../ptx/operation.js";
import type { Support } from "../../ptx/targets.js";
import { assemblyTemplate } from "../../ptx/template.js";
import { rustdocLines } from "../binding/comment.js";
import { familyFile } from "../binding/family-file.js";
import type { Emitter } from "../emitter.js";
import { manifest, moduleDeclarations, moduleName } from "./package.js";
import { rustString } from "./signature.js";
import { TABLE_ROOT } from "./table-root.js";

export const rustTable: Emitter = {
  name: "rust-table",
  directory: "rust/table",
  emit: (catalog) => [
    manifest(catalog, "ptx-intrinsics-table", "GPU intrinsics as data, for compilers"),
    { path: "src/lib.rs", source: catalog.paths.overlay, body: tableRoot(catalog) },
    ...catalog.families.map((family) => familyFile(`src/${family.name}.rs`, family, familyTable)),
  ],
};

function tableRoot({ families, intrinsicAbi }: Catalog): string {
  return `${TABLE_ROOT}${moduleDeclarations(families)}
/// The ABI that the IDs belong to.
pub const INTRINSIC_ABI: u32 = ${intrinsicAbi};

/// Each family's name and intrinsics.
#[rustfmt::skip]
pub static FAMILIES: &[(&str, &[Intrinsic])] = &[
${families.map((family) => `    ("${family.name}", ${moduleName(family)}::INTRINSICS),\n`).join("")}];
`;
}

/** Values that rows share. Each is named after its content, so a new entry renames none. */
class Shared {
  private readonly names = new Map<string, string>();

  constructor(private readonly prefix: string) {}

  nameOf(text: string): string {
    const name = this.names.get(text) ?? `${this.prefix}_${digest(text).slice(0, 8).toUpperCase()}`;
    this.names.set(text, name);
    return name;
  }

  lines(): string[] {
    return [...this.names].map(([text, name]) => `${name}: ${text}`).sort();
  }
}

function familyTable(family: Family): string {
  const signatures = new Shared("S");
  const targets = new Shared("T");
  const targetNames = new Map<readonly Support[], string>();
  const rows = family.entries
    .toSorted((a, b) => a.abiId.length - b.abiId.length || compareText(a.abiId, b.abiId))
    .map((entry) => {
      const { support } = entry;
      const on =
        targetNames.get(support) ??
        targets.nameOf(`${support.map(({ target, ptx }) => `"${target}" "${ptx}"`).join(", ")};`);
      targetNames.set(support, on);
      const fixed = entry.args.flatMap((arg, index) => (arg.fixed === undefined ? [] : `(${index}, ${arg.fixed})`));
      const details = `${fixed.length > 0 ? ` [${fixed.join(", ")}]` : ""}${entry.llvm ? ` ${rustString(entry.llvm.name)}` : ""}`;
      const signature = signatures.nameOf(signatureText(entry));
      return `${entry.abiId} "${entry.id}" ${signature} ${on}${details} => ${rustString(assemblyTemplate(entry))};`;
    });
  const block = (macro: string, lines: readonly string[]): string =>
    `${macro}! {${lines.map((line) => `\n    ${line}`).join("")}${lines.length > 0 ? "\n" : ""}}\n`;
  return [
    rustdocLines(family.title, "//!"),
    block("intrinsics", rows),
    block("signatures", signatures.lines()),
    block("targets", targets.lines()),
  ]
    .filter(Boolean)
    .join("\n");
}

function signatureText({ args, results, effects, maximumPtx, targetOption }: Entry): string {
  return [
    `[${args.map(operandText).join(" ")}] -> [${results.map(operandText).join(" ")}]`,
    ...effects.map((effect) => ` ${effect.charAt(0).toUpperCase()}${effect.slice(1)}`),
    maximumPtx === undefined ? "" : `, until "${maximumPtx}"`,
    targetOption === undefined ? "" : `; with ${rustString(targetOption)}`,
    " .",
  ].join("");
}

function operandText({ name, type, llvmTypes, immediate, range, values }: Operand): string {
  const allowed = `${range ? ` in (${range.join(", ")})` : ""}${values ? ` of ${values.join(", ")}` : ""}`;
  return `{${immediate ? "const " : ""}"${name}": "${rustType(type)}" = ${llvmTypes.length} x "${llvmTypes[0]}"${allowed}}`;
}
