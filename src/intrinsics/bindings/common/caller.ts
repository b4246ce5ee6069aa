import { type Operand, type Operation, type ValueType, writtenOperands } from "../../ptx/operation.js";
import { probeConstants, probeParams } from "../../ptx/probe-ir.js";
import { slotsOf } from "../../ptx/template.js";
import { conventionOf } from "./convention.js";

/**
 * A route's probe calls the binding as a user would. It takes each register as a parameter of its own, and returns
 * the results as a structure, so that every operand can be followed through the PTX.
 */
export interface Caller {
  params: { name: string; type: ValueType }[];
  /** The fields of the structure that it returns. There are none where the binding's return value is all there is. */
  fields: readonly Operand[];
  /** The parameters that make up an argument, or an immediate's constant. */
  partsOf(arg: Operand): string[];
}

export function callerOf(operation: Operation): Caller {
  const constants = probeConstants(operation);
  const params = probeParams(operation)
    .flatMap(slotsOf)
    .map(({ operand }, n) => {
      const { type } = operand;
      const element: ValueType = type.kind === "array" ? { kind: "scalar", scalar: type.scalar } : type;
      return { operand, name: `p${n}`, type: element };
    });
  const written = writtenOperands(operation);
  return {
    params,
    fields: written.length === 1 && conventionOf(operation).returned ? [] : written,
    partsOf(arg) {
      const constant = constants.get(arg);
      if (constant !== undefined) return [arg.type.scalar === "bool" ? String(constant !== 0) : String(constant)];
      return params.filter(({ operand }) => operand === arg).map(({ name }) => name);
    },
  };
}
