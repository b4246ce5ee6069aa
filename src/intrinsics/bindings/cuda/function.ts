import { stepOf } from "../../ptx/immediates.js";
import type { Operand, Operation } from "../../ptx/operation.js";
import { conventionOf, symbolOf } from "../common/convention.js";
import { gateOf, type TargetGate } from "../common/gate.js";
import { bitsOf, describeAllowed, narrowBounds, typeBounds } from "../common/limits.js";
import { perShape, stencil } from "../common/shape.js";
import { assemblyStatements, cString } from "./assembly.js";
import { cDeclaration, cHead, cName } from "./signature.js";

/** The macro that declares a function, and marks it unavailable outside the gate. */
export function gateMacro({ constant }: TargetGate): string {
  return `PTX_ON_${constant}`;
}

/** The definition of `ptx_ID`. One with immediates is called through a macro of the same name, which checks them. */
export function cFunction(entry: Operation): string {
  return `${templateOf(entry)}${gateMacro(gateOf(entry.support))} ${definitionOf(entry)}`;
}

const templateOf = perShape(({ args }) => {
  const params = args.filter((arg) => arg.immediate && arg.fixed === undefined).map((arg) => `long long ${cName(arg)}`);
  return params.length > 0 ? `PTX_TEMPLATE(${params.join(", ")})\n` : "";
});

const definitionOf = stencil((operation) => {
  const { returned, outputs, inputs } = conventionOf(operation);
  const name = symbolOf(operation);
  const place = (result: Operand): string =>
    `${result === returned || result.type.kind === "array" ? "" : "*"}${cName(result)}`;
  const noreturn = operation.effects.includes("noreturn");
  const statements = [
    ...(returned ? [`${cDeclaration(returned.type, cName(returned))};`] : []),
    ...assemblyStatements(operation, place),
    ...operation.results.flatMap((result) => assumption(result, place(result))),
    ...(returned ? [`return ${cName(returned)};`] : noreturn ? ["__builtin_unreachable();"] : []),
  ];
  const head = cHead(operation, name, (arg) => `PTX_CONSTANT(${cName(arg)})`);
  const definition = `${noreturn ? "__attribute__((noreturn)) " : ""}${head} {\n  ${statements.join("\n  ")}\n}\n`;
  if (!inputs.some((input) => input.immediate)) return definition;
  const params = [...outputs, ...inputs];
  const passed = params.map((param) => (param.immediate ? checkedImmediate(param) : cName(param)));
  return `${definition}#define ${name}(${params.map(cName).join(", ")}) ${name}(${passed.join(", ")})\n`;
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

function checkedImmediate(arg: Operand): string {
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
