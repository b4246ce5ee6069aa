import type { Definition } from "../../catalog/model.js";
import type { Operand, Operation, Scalar } from "../../ptx/operation.js";
import { expandTemplate } from "../../ptx/template.js";
import { operandTerms } from "../search/operands.js";

const REGISTER_KINDS: Readonly<Record<Scalar, string>> = {
  bool: "p",
  u8: "rs",
  i8: "rs",
  u16: "rs",
  i16: "rs",
  u32: "r",
  i32: "r",
  u64: "rd",
  i64: "rd",
  u128: "rq",
  f32: "f",
  f64: "fd",
};

/** Its instructions, as the patterns that `search/operands.ts` describes. */
export function patternsOf(operation: Operation): string[] {
  const specials = specialRegisters(operation).map((name) => name.toLowerCase());
  const isScratch = (term: string): boolean => /^[%a-z_]/.test(term) && !specials.includes(term);
  return operation.ptx.map((template) => {
    const line = expandTemplate(template.replace(/^@\S+\s+/, ""), operation, ({ operand, index }) =>
      index > 0 && template.includes(`{$${operand.name}}`) ? "" : termOf(operand, template),
    );
    const [opcode, ...terms] = operandTerms(line.toLowerCase());
    return [opcode, ...terms.map((term) => (isScratch(term) ? "$any" : term))].join(" ");
  });
}

function termOf({ name, type, fixed, immediate, range, values }: Operand, template: string): string {
  if (fixed !== undefined) return `${fixed}`;
  if (immediate) {
    const allowed = values?.join("/") ?? (range && `${range[0]}..${range[1] - 1}`);
    return allowed ? `$const:${allowed}` : "$const";
  }
  const register = `$${type.kind === "pointer" ? "rd" : REGISTER_KINDS[type.scalar]}`;
  const isVector = type.kind === "array" && type.length > 1 && template.includes(`{$${name}}`);
  return isVector ? `${register}*${type.length}` : register;
}

/** Such as `%tid.x`. Only an operation with no argument reads one; elsewhere, a name is that of a scratch register. */
export function specialRegisters({ args, ptx }: Operation): string[] {
  if (args.length > 0) return [];
  return ptx.flatMap((template) => operandTerms(template).slice(1)).filter((term) => /^[%A-Z]/.test(term));
}

/** Its CUDA names, without the types of their arguments. */
export function cudaNames({ cudaUses = [] }: Definition): string[] {
  return cudaUses.map((use) => use.replace(/\(.*/, ""));
}
