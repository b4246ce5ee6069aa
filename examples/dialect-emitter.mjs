// An emitter that gives each entry as an MLIR op in TableGen. docs/reference/library.md explains it.
const SCALARS = { bool: "I1", f32: "F32", f64: "F64" };

const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&").replace(/\s+/g, " ")}"`;

function operand({ name, type, immediate }) {
  const scalar = SCALARS[type.scalar] ?? `I${type.scalar.slice(1)}`;
  if (immediate) return `${scalar}Attr:$${name}`;
  if (type.kind === "array") return `FixedVectorOfLengthAndType<[${type.length}], [${scalar}]>:$${name}`;
  return `${type.kind === "pointer" ? "LLVM_AnyPointer" : scalar}:$${name}`;
}

function op(entry) {
  const args = entry.args.filter((arg) => arg.fixed === undefined);
  return `def GPU_${entry.id} : GPU_Op<"${entry.id}", [${entry.effects.length === 0 ? "Pure" : ""}]> {
  let summary = ${quoted(entry.summary)};
  let arguments = (ins ${args.map(operand).join(", ")});
  let results = (outs ${entry.results.map(operand).join(", ")});
  string abiId = "${entry.abiId}";
}
`;
}

/** @param {import("intrinsic-ledger").Catalog} catalog */
export default (catalog) =>
  catalog.families.map((family) => ({
    path: `${family.name}.td`,
    source: family.path,
    body: family.entries.map(op).join("\n"),
  }));
