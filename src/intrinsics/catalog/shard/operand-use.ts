import { byText } from "../../../core/memo.js";
import type { Operand, Operation } from "../../ptx/operation.js";
import { Mistake } from "../mistake.js";

const referencesIn = byText((text) => {
  const all = [...text.matchAll(/\$(\w*)(?:\.(\d+))?/g)].map(([whole, name = "", element]) => ({
    whole,
    name,
    element,
  }));
  return { all, names: new Set(all.map(({ name }) => name)) };
});

/** An operand that the expected PTX does not mention would go unproven. */
export function checkOperandUse({ llvm, args, results, ptx, instruction, asm = "" }: Operation): void {
  const operands = args.concat(results);
  const names = operands.map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) throw new Mistake(`two operands are named \`${twice}\``, "rename one", ["args"]);
  const constant = results.find((result) => result.immediate || result.fixed !== undefined);
  if (constant) {
    throw new Mistake(`the result \`${constant.name}\` cannot be constant`, "remove `const` or `=` from it", [
      "result",
    ]);
  }

  for (const operand of operands) if (operand.inout) checkInout(operand, results.includes(operand), llvm !== null);

  // Without their opcodes, many variants have the same text.
  const references = referencesIn(`${ptx.join(";").slice(instruction.length)};${asm}`);
  const stray = references.all.find(({ name, element }) => {
    const type = operands[names.indexOf(name)]?.type;
    return !type || (element && !(type.kind === "array" && Number(element) < type.length));
  });
  if (stray) {
    throw new Mistake(`${stray.whole} names no operand`, `the operands are: ${names.join(", ") || "none"}`, ["ptx"]);
  }
  const unused = operands.find(({ name, fixed }) => fixed === undefined && !references.names.has(name))?.name;
  if (unused) {
    throw new Mistake(`\`ptx\` does not use the operand \`${unused}\``, `write $${unused} where it stands`, ["ptx"]);
  }
}

function checkInout(
  { name, type, space, immediate, range, fixed }: Operand,
  isResult: boolean,
  hasLlvm: boolean,
): void {
  const refusal = (reason: string, help: string): Mistake =>
    new Mistake(`\`${name}\` cannot be \`inout\`: ${reason}`, help, [isResult ? "result" : "args"]);
  if (isResult) throw refusal("it is a result", "move it to `args`");
  if (hasLlvm) throw refusal("an LLVM intrinsic writes none of its arguments", "remove `llvm`, or `inout`");
  if (immediate || range || fixed !== undefined) {
    throw refusal("it is constant, fixed or ranged", "remove `const`, `in` and `=` from it");
  }
  if (space || ["bool", "u8", "i8"].includes(type.scalar)) {
    throw refusal("bindings convert an address, a `bool` or a byte on its way", "give it a type such as u32");
  }
}
