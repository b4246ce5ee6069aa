import { digest } from "../../../core/hash.js";
import type { Definition } from "../../catalog/model.js";
import { type Operand, type Operation, publicArgs } from "../../ptx/operation.js";
import { perShape } from "../../ptx/shape.js";
import { cComment } from "../common/comment.js";
import { symbolOf } from "../common/convention.js";
import { gateOf } from "../common/gate.js";
import { assemblyStatements } from "./assembly.js";
import { checkedArrays, checkedImmediate } from "./checks.js";
import { deprecatedAttribute } from "./function.js";
import { gateMacros } from "./gate.js";
import { cDeclaration, cName, cudaSignature } from "./signature.js";

/** No operand's name has a capital, so none can be taken for this. */
const OPCODE = "ptxOpcode";

/**
 * Whether an entry is a macro that stands for a statement, and no function. A compiler reads every function of a header,
 * and one that updates an accumulator has up to 128 operands. A macro costs nothing until it is used.
 */
export function isStatementMacro({ args, results, ptx, asm, externs }: Definition): boolean {
  const updatesArray = args.some(({ inout, type }) => inout && type.kind === "array");
  return updatesArray && results.length === 0 && ptx.length === 1 && asm === undefined && externs.length === 0;
}

/** What these macros of one family build on: a test for each gate, and a body for all that differ only in the opcode. */
export function sharedByMacros(entries: readonly Definition[]): string[] {
  const gates = entries.map((entry) => gateFunction(entry).definition);
  const bodies = entries.map((entry) => bodyOf(entry).definition);
  return [...new Set(gates), ...[...new Set(bodies)].sort()];
}

export function statementMacro(entry: Definition): string {
  const gate = gateFunction(entry).name;
  const call = `${bodyOf(entry).name}(${gate}, "${entry.instruction}", __VA_ARGS__)`;
  return `${cComment(cudaSignature(entry))}\n#define ${symbolOf(entry)}(...) ${call}\n`;
}

/** A function that does nothing, and that no live call compiles outside the gate. It also carries a deprecation. */
function gateFunction(entry: Definition): { name: string; definition: string } {
  const gate = gateOf(entry);
  const name = entry.deprecation ? `Ptx_${entry.id}_Call` : `Ptx_${entry.family}_${gate.constant}`;
  const { head, body } = gateMacros(gate);
  return { name, definition: `${head} ${deprecatedAttribute(entry)}void ${name}(void) ${body}({})\n` };
}

const bodyOf = perShape((shape: Operation) => {
  const args = publicArgs(shape);
  // Each argument is evaluated once, into a variable of its parameter's type, as in a call.
  const variable = ({ name }: Operand): string => `Ptx_${name}`;
  const receive = (arg: Operand): string => {
    if (arg.immediate) return `(void)${checkedImmediate(arg)};`;
    const { type, inout = false } = arg;
    const byPointer = type.kind === "array" || inout;
    const declarator = byPointer ? `${inout ? "" : "const "}*${variable(arg)}` : variable(arg);
    const element = type.kind === "array" ? ({ kind: "scalar", scalar: type.scalar } as const) : type;
    return `${cDeclaration(element, declarator)} = (${cName(arg)});`;
  };
  const place = (arg: Operand): string => {
    if (arg.immediate) return `(long long)(${cName(arg)})`;
    return arg.inout && arg.type.kind !== "array" ? `*${variable(arg)}` : variable(arg);
  };
  const ptx = shape.ptx.map((template) => OPCODE + template.slice(shape.instruction.length));
  const assembly = assemblyStatements({ ...shape, ptx }, place).map((line) => line.replace(OPCODE, `" ${OPCODE} "`));
  const statements = [
    "do {",
    "ptxGate();",
    `${checkedArrays(shape, args)};`,
    ...args.map(receive),
    ...assembly,
    "} while (0)",
  ];
  const text = `(ptxGate, ${OPCODE}, ${args.map(cName).join(", ")}) ${statements.join(" \\\n  ")}\n`;
  const name = `PTX_BODY_${digest(text).slice(0, 8).toUpperCase()}`;
  return { name, definition: `#define ${name}${text}` };
});
