// An emitter that gives each family as a Zig module of inline functions. docs/reference/library.md explains it.
// Name it under [[emitter]]. A kernel then imports dotprod.zig and calls ptx_dp4a_s32(a, b, c), which is a compile error
// on a GPU that lacks the instruction. It is tested with Zig 0.15:
//   zig build-obj kernel.zig -target nvptx64-cuda -mcpu sm_75 -O ReleaseFast -fstrip -fno-emit-bin -femit-asm=kernel.ptx
// It leaves out entries with more operands than Zig's assembly takes, with an argument that is also written, with
// a pointer as a result, or with a pointer into a cluster's shared memory or the parameter space.
const SPACES = { global: "global", shared: "shared", const: "constant", local: "local" };
const SYNTAX = { placeholder: ({ number }) => `%[r${number}]`, escape: (text) => text.replaceAll("%", "%%") };

const PRELUDE = `const std = @import("std");

/// The target as a number: sm_90 is 900, sm_100f is 1001 and sm_100a is 1002.
const target = code: {
    const name = @import("builtin").cpu.model.name["sm_".len..];
    const variant = std.mem.indexOfScalar(u8, " fa", name[name.len - 1]) orelse 0;
    break :code 10 * (std.fmt.parseInt(u32, std.mem.trimRight(u8, name, "af"), 10) catch 0) + variant;
};
`;

// A prefix keeps an operand's name from being one of Zig's own.
const nameOf = ({ name }) => `v_${name}`;
const element = ({ operand, index }) => nameOf(operand) + (operand.type.kind === "array" ? `[${index}]` : "");
const string = (text) => JSON.stringify(text).replace(/\\(?:u(....)|.)/g, (all, hex) => (hex ? `\\u{${hex}}` : all));

function typeOf({ type: { kind, scalar, length, mutable } }) {
  if (kind === "pointer") return `*${mutable ? "" : "const "}${scalar}`;
  return kind === "array" ? `[${length}]${scalar}` : scalar;
}

function inputValue(input) {
  const { type, space } = input.operand;
  if (input.constraint === "n" && type.scalar === "bool") return `@as(u32, @intFromBool(${element(input)}))`;
  if (type.kind !== "pointer") return element(input);
  const pointer = `*align(1) addrspace(.${SPACES[space]}) const u8`;
  const bytes = `@as(*const u8, @ptrCast(${element(input)}))`;
  return `@intFromPtr(${SPACES[space] ? `@as(${pointer}, @addrSpaceCast(${bytes}))` : bytes})`;
}

/** Zig limits the operands of assembly, and this example leaves out the rarer kinds of pointer. */
function fits(entry, { outputs, inputs }) {
  const isPlain = ({ type, space = "generic" }) => type.kind !== "pointer" || space === "generic" || space in SPACES;
  const isValue = ({ operand }) => operand.type.kind !== "pointer" && !operand.inout;
  return outputs.length < 16 && inputs.length < 32 && entry.args.every(isPlain) && outputs.every(isValue);
}

function zigFunction(entry, { inlineAssemblyOf, targetGateOf }) {
  const assembly = inlineAssemblyOf(entry, SYNTAX);
  if (!fits(entry, assembly)) return [];
  const { args, results } = entry;
  const { claim, runs } = targetGateOf(entry);
  const gate = runs.map(({ first, last }) => `target >= ${first}${last ? ` and target <= ${last}` : ""}`);
  const params = args
    .filter(({ fixed }) => fixed === undefined)
    .map((arg) => `${arg.immediate ? "comptime " : ""}${nameOf(arg)}: ${typeOf(arg)}`);
  const [types, names] = [results.map(typeOf).join(", "), results.map(nameOf).join(", ")];
  const list = (operands, value) =>
    operands.map((it) => `[r${it.number}] "${it.constraint}" (${value(it)})`).join(", ");
  const lines = [
    `if (comptime !(${gate.join(" or ")})) @compileError("this intrinsic needs ${claim}");`,
    ...results.map((result) => `var ${nameOf(result)}: ${typeOf(result)} = undefined;`),
    ...assembly.outputs.map((it) => `var out${it.number}: ${it.operand.type.scalar} = undefined;`),
    `asm ${assembly.volatile ? "volatile " : ""}(${string(assembly.text)}`,
    `    : ${list(assembly.outputs, ({ number }) => `out${number}`)}`,
    `    : ${list(assembly.inputs, inputValue)}`,
    `    : .{ .memory = ${assembly.clobbers.includes("memory")} });`,
    ...assembly.outputs.map((it) => `${element(it)} = out${it.number};`),
    ...(results.length > 0 ? [`return ${results.length > 1 ? `.{ ${names} }` : names};`] : []),
  ];
  return `/// ${entry.summary.replace(/\s+/g, " ")}
pub inline fn ptx_${entry.id}(${params.join(", ")}) ${results.length > 1 ? `struct { ${types} }` : types || "void"} {
${lines.map((line) => `    ${line}\n`).join("")}}
`;
}

/** @type {import("intrinsic-ledger").Emitter} */
export default (catalog, tools) =>
  catalog.families.map((family) => ({
    path: `${family.name}.zig`,
    source: family.path,
    body: [PRELUDE, ...family.entries.flatMap((entry) => zigFunction(entry, tools))].join("\n"),
  }));
