import type { Definition } from "../../catalog/model.js";
import { noticeText } from "../../catalog/notice.js";
import { type Operand, type Operation, writtenOperands } from "../../ptx/operation.js";
import { perShape, stencil } from "../../ptx/shape.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { gateOf } from "../common/gate.js";
import { narrowBounds, typeBounds } from "../common/limits.js";
import { assemblyStatements, cString } from "./assembly.js";
import { checkingMacro } from "./checks.js";
import { gateMacros } from "./gate.js";
import { cDeclaration, cHead, cName } from "./signature.js";

/** The definition of `ptx_ID`. A macro of the same name checks its immediates and the lengths of its arrays. */
export function cFunction(entry: Operation & Pick<Definition, "deprecation">): string {
  const macros = gateMacros(gateOf(entry));
  return `${templateOf(entry) || macros.head} ${deprecatedAttribute(entry)}${headOf(entry)} ${macros.body}({\n${bodyOf(entry)}})\n${checkingMacro(entry)}`;
}

/** With a space after it; empty for an entry that is not deprecated. */
export function deprecatedAttribute({ deprecation }: Pick<Definition, "deprecation">): string {
  const text = deprecation && noticeText(deprecation, (id) => symbolOf({ id }));
  return text ? `__attribute__((deprecated(${cString(text)}))) ` : "";
}

const templateOf = perShape(({ args }) => {
  const params = args.filter((arg) => arg.immediate && arg.fixed === undefined).map((arg) => `long long ${cName(arg)}`);
  return params.length > 0 ? `PTX_TEMPLATE(${params.join(", ")})` : "";
});

const headOf = stencil((operation) => {
  const head = cHead(operation, symbolOf(operation), (arg) => `PTX_CONSTANT(${cName(arg)})`);
  return operation.effects.includes("noreturn") ? `__attribute__((noreturn)) ${head}` : head;
});

const bodyOf = stencil((operation) => {
  const { returned } = conventionOf(operation);
  const written = writtenOperands(operation);
  const place = (operand: Operand): string => {
    const throughPointer = written.includes(operand) && operand !== returned && operand.type.kind !== "array";
    return `${throughPointer ? "*" : ""}${cName(operand)}`;
  };
  const statements = [
    ...(returned ? [`${cDeclaration(returned.type, cName(returned))};`] : []),
    ...assemblyStatements(operation, place),
    ...operation.results.flatMap((result) => assumption(result, place(result))),
    ...(returned ? [`return ${cName(returned)};`] : []),
    ...(operation.effects.includes("noreturn") ? ["__builtin_unreachable();"] : []),
  ];
  return statements.map((statement) => `  ${statement}\n`).join("");
});

function assumption(result: Operand, place: string): string[] {
  const bounds = narrowBounds(result);
  if (!bounds) return [];
  const whole = typeBounds(result.type.scalar);
  const suffix = result.type.scalar.startsWith("u") ? "u" : "";
  return [
    ...(bounds.first > whole.first ? [`__builtin_assume(${place} >= ${bounds.first}${suffix});`] : []),
    ...(bounds.last < whole.last ? [`__builtin_assume(${place} <= ${bounds.last}${suffix});`] : []),
  ];
}
