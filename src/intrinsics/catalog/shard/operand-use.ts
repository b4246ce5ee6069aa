import { byText } from "../../../core/memo.js";
import type { Operation } from "../../ptx/operation.js";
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
export function checkOperandUse({ args, results, ptx, instruction, asm = "" }: Operation): void {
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
