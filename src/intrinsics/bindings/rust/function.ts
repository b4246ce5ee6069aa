import type { Entry } from "../../catalog/model.js";
import { noticeText } from "../../catalog/notice.js";
import { type Operand, rustType } from "../../ptx/operation.js";
import { perShape, stencil } from "../../ptx/shape.js";
import { rustdocLines } from "../common/comment.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { gateOf } from "../common/gate.js";
import { describeAllowed, narrowBounds } from "../common/limits.js";
import { formattedSignature, operandName, rustString, typedOperand } from "./signature.js";

/** `safety` is the body of the `# Safety` section, as doc comment lines. */
export function rustFunction(entry: Entry, safety: string | undefined): string {
  const section = safety === undefined ? "" : `///\n/// # Safety\n///\n${safety}`;
  const warning = entry.deprecation ? `#[deprecated(note = ${rustString(noticeText(entry.deprecation))})]\n` : "";
  const facts = `/// \`${entry.instruction}\`, from PTX ${entry.minimumPtx}.${rangeNotesOf(entry)}\n`;
  return `${rustdocLines(entry.summary, "///")}///\n${facts}${section}${warning}#[inline(always)]
${formattedSignature(entry)}where
    for<'t> Target<'t>: ${gateOf(entry).type},
{
${bodyOf(entry)}}
`;
}

const rangeNotesOf = perShape((shape) => [...conventionOf(shape).inputs, ...shape.results].map(rangeNote).join(""));

const bodyOf = stencil((operation) => {
  const { returned, outputs, inputs } = conventionOf(operation);
  const written = outputs.length > 0 ? ` => ${outputs.map(typedOperand).join(", ")}` : "";
  const result = returned
    ? ` -> ${rustType(returned.type)}`
    : operation.effects.includes("noreturn")
      ? " -> !"
      : written;
  const kind = operation.effects.includes("convergent") ? "collective" : "call";
  const call = `${symbolOf(operation)}(${inputs.map(passedOperand).join(", ")})${result}`;
  return `${inputs.map(rangeCheck).join("")}${inputs.map(rawPointer).join("")}    ${kind}! { ${call} }\n`;
});

/** The IR library writes through a raw pointer. */
function rawPointer(arg: Operand): string {
  return arg.inout ? `    let ${operandName(arg)} = &raw mut *${operandName(arg)};\n` : "";
}

function passedOperand(arg: Operand): string {
  return arg.inout ? `${operandName(arg)}: *mut ${rustType(arg.type)}` : typedOperand(arg);
}

function rangeNote(operand: Operand): string {
  const ranged = operand.values ?? narrowBounds(operand);
  return ranged ? ` \`${operandName(operand)}\` is ${describeAllowed(operand)}.` : "";
}

function rangeCheck(arg: Operand): string {
  const bounds = narrowBounds(arg);
  const pattern = arg.values?.join(" | ") ?? (bounds && `${bounds.first}..=${bounds.last}`);
  if (!arg.immediate || pattern === undefined) return "";
  const name = operandName(arg);
  return `    require! { ${name} in ${pattern}, ${rustString(`${name} must be ${describeAllowed(arg)}`)} }\n`;
}
