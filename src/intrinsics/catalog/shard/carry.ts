import type { Step } from "../../ptx/steps.js";
import type { Slip } from "../model.js";

const WHOLE_CHAIN = "put the whole chain in one entry, and pass its carry in or out as an operand";

/**
 * No compiler knows of the carry flag, so it may drop, reorder or separate two calls, whatever their effects. Each carry
 * must therefore be set and then read, once, within one entry: `add.cc`, any number of `addc.cc`, then `addc`.
 */
export function carrySlip(steps: readonly Step[]): Slip | undefined {
  const slip = (message: string, help: string): Slip => ({ rule: "catalog/carry-unpaired", message, help });
  const unread = (setter: string): Slip =>
    slip(`${setter} sets the carry flag, and nothing in this entry reads it`, `${WHOLE_CHAIN}; or drop \`.cc\``);
  let setter: string | undefined;
  let reader: string | undefined;
  for (const { instruction, facts } of steps) {
    if (facts?.readsCarry) {
      if (!setter && reader) {
        return slip(`${instruction} reads the carry that ${reader} has already taken`, `add \`.cc\` to ${reader}`);
      }
      if (!setter) return slip(`${instruction} reads the carry flag, and nothing in this entry sets it`, WHOLE_CHAIN);
      [setter, reader] = [undefined, instruction];
    }
    if (facts?.setsCarry) {
      if (setter) return unread(setter);
      setter = instruction;
    }
  }
  return setter ? unread(setter) : undefined;
}
