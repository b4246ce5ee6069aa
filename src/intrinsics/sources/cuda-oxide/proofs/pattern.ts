import * as z from "zod";
import { guardLength, type Statement, tokenize } from "../../../ptx/parse.js";
import { splitOperands } from "../../../ptx/steps.js";
import { opcodeOf, type Pattern, patternSchema } from "../format.js";

export type OperandPattern = Pattern["operands"][number];

/** Only a numbered register counts, so that a special register such as `%laneid` is none. */
const REGISTER = "%[A-Za-z_]+\\d+";
const INTEGER = "[-+]?(?:0[xX][\\da-fA-F]+|\\d+)";

const whole = (source: string): RegExp => new RegExp(`^(?:${source})$`);

const SHAPES: Readonly<Record<string, RegExp>> = {
  register: whole(REGISTER),
  immediate: whole(INTEGER),
  register_or_immediate: whole(`${REGISTER}|${INTEGER}`),
  register_predicate_pair: whole(`${REGISTER}\\|%p\\d+`),
  register_list: whole(`\\{${REGISTER}(?:,${REGISTER})*\\}`),
  address: whole("\\[.+\\]"),
};

/** An `expected_ptx` whose kinds of operand we know. */
export const checkablePattern = patternSchema.extend({
  operands: z.array(patternSchema.shape.operands.element.extend({ kind: z.enum(["exact", ...Object.keys(SHAPES)]) })),
});

/** Whether an instruction has the very opcode, and operands of the very kinds. It may have a guard. */
export function fits(statement: Statement, pattern: Pattern): boolean {
  if (statement.opcode !== opcodeOf(pattern)) return false;
  const operands = operandsOf(statement);
  return (
    operands.length === pattern.operands.length &&
    pattern.operands.every((expected, index) => operandFits(operands[index] ?? "", expected))
  );
}

function operandFits(operand: string, { kind, value = "", length }: OperandPattern): boolean {
  if (kind === "exact") return operand === tokenize(value).join("");
  const hasLength = kind !== "register_list" || operand.split(",").length === length;
  return hasLength && SHAPES[kind]?.test(operand) === true;
}

/** Each with no spaces. A comma inside brackets separates no operands. */
export function operandsOf({ tokens }: Statement): string[] {
  return splitOperands(tokens.slice(guardLength(tokens) + 1).join(""));
}

export function isGuarded({ tokens }: Statement): boolean {
  return guardLength(tokens) > 0;
}
