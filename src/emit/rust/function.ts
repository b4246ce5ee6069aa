import type { Entry } from "../../catalog/model.js";
import { type Operand, rustType } from "../../ptx/operation.js";
import { oneLine, rustdocLines } from "../binding/comment.js";
import { conventionOf, symbolOf } from "../binding/convention.js";
import { type Gate, gateOf } from "../binding/gate.js";
import { describeAllowed, narrowBounds } from "../binding/limits.js";
import { formattedSignature, operandName, rustString, typedOperand } from "./signature.js";

/** The trait that `Target` implements inside the gate, such as `Sm61Up`. */
export function gateTrait({ words }: Gate): string {
  const capital = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
  return words
    .map((word, n) => (/^\d/.test(word) && !/^(sm|to)$/.test(words[n - 1] ?? "") ? `Sm${word}` : capital(word)))
    .join("");
}

/** `safety` is the body of the `# Safety` section, as doc comment lines. */
export function rustFunction(entry: Entry, safety: string | undefined): string {
  const { returned, outputs, inputs } = conventionOf(entry);
  const gate = gateOf(entry.support);
  const result = returned
    ? ` -> ${rustType(returned.type)}`
    : outputs.length > 0
      ? ` => ${outputs.map(typedOperand).join(", ")}`
      : entry.effects.includes("noreturn")
        ? " -> !"
        : "";
  const kind = entry.effects.includes("convergent") ? "collective" : "call";
  const instruction = oneLine(entry.instruction).replaceAll("`", "");
  return `${rustdocLines(entry.summary, "///")}///
/// \`${instruction}\` on ${gate.claim}, from PTX ${entry.minimumPtx}.${[...inputs, ...entry.results].map(rangeNote).join("")}
${safety === undefined ? "" : `///\n/// # Safety\n///\n${safety}`}#[inline(always)]
${formattedSignature(entry)}where
    for<'t> Target<'t>: ${gateTrait(gate)},
{
${inputs.map(rangeCheck).join("")}    ${kind}! { ${symbolOf(entry)}(${inputs.map(typedOperand).join(", ")})${result} }
}
`;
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
