import type { Definition } from "../../catalog/model.js";
import { noticeText } from "../../catalog/notice.js";
import { stepOf } from "../../ptx/immediates.js";
import { type Operand, type Operation, writtenOperands } from "../../ptx/operation.js";
import { perShape, stencil } from "../../ptx/shape.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { gateOf } from "../common/gate.js";
import { bitsOf, describeAllowed, narrowBounds, typeBounds } from "../common/limits.js";
import { assemblyStatements, cString } from "./assembly.js";
import { gateMacros } from "./gate.js";
import { cDeclaration, cHead, cName } from "./signature.js";

/** The definition of `ptx_ID`. One with immediates is called through a macro of the same name, which checks them. */
export function cFunction(entry: Operation & Pick<Definition, "deprecation">): string {
  const macros = gateMacros(gateOf(entry));
  return `${templateOf(entry) || macros.head} ${deprecatedAttribute(entry)}${headOf(entry)} ${macros.body}({\n${bodyOf(entry)}})\n${checkerOf(entry)}`;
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

const checkerOf = stencil((operation) => {
  const { outputs, inputs } = conventionOf(operation);
  if (!inputs.some((input) => input.immediate)) return "";
  const name = symbolOf(operation);
  const params = [...outputs, ...inputs];
  const passed = params.map((param) => (param.immediate ? checkedImmediate(param) : cName(param)));
  return `#define ${name}(${params.map(cName).join(", ")}) ${name}(${passed.join(", ")})\n`;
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

/** An expression that compiles only if the macro's argument is a constant that the operand allows. */
export function checkedImmediate(arg: Operand): string {
  const name = cName(arg);
  const bounds = narrowBounds(arg) ?? (bitsOf(arg.type.scalar) < 64 ? typeBounds(arg.type.scalar) : undefined);
  if (!bounds) return `PTX_IMMEDIATE(${name}, 1, "")`;
  const step = stepOf(arg);
  const condition =
    arg.values && !step
      ? arg.values.map((value) => `PTX_WITHIN(${name}, ${value}, ${value}, 1)`).join(" || ")
      : `PTX_WITHIN(${name}, ${bounds.first}, ${bounds.last}, ${step ?? 1})`;
  return `PTX_IMMEDIATE(${name}, ${condition}, ${cString(`${arg.name} must be ${describeAllowed(arg)}`)})`;
}
