import { mayBranch } from "./assembly.js";
import { isChangingRegister } from "./opcodes.js";
import type { Effect, Operation } from "./operation.js";
import type { Step } from "./steps.js";

/** The effects that an operation's instructions imply, each with an instruction or a special register that has it. */
export function effectsOf(operation: Pick<Operation, "ptx" | "asm">, steps: readonly Step[]): Map<Effect, string> {
  const effects = new Map<Effect, string>();
  for (const { instruction, facts, guard, terms } of steps) {
    for (const { names } of terms) {
      const changing = names.find((name) => name.startsWith("%") && isChangingRegister(name.slice(1)));
      if (changing) effects.set("volatile", changing);
    }
    for (const effect of facts?.effects ?? []) {
      // `@p trap` may well return.
      if (effect !== "noreturn" || !(guard || mayBranch(operation))) effects.set(effect, instruction);
    }
  }
  return effects;
}
