import type { Step } from "../../ptx/steps.js";
import type { Slip } from "../model.js";

const WHOLE_CHAIN = "put the whole chain in one entry, and pass its carry in or out as an operand";

const slip = (message: string, help: string): Slip => ({ rule: "catalog/carry-unpaired", message, help });

/**
 * No compiler knows of the carry flag, so it may drop, reorder or separate two calls, whatever their effects. Each carry
 * must therefore be set and then read, once, within one entry: `add.cc`, any number of `addc.cc`, then `addc`.
 */
export function carrySlip(steps: readonly Step[]): Slip | undefined {
  let setter: Step | undefined;
  let reader: string | undefined;
  for (const step of steps) {
    const { instruction, facts } = step;
    if (facts?.readsCarry) {
      if (!setter && reader) {
        return slip(`${instruction} reads the carry that ${reader} has already taken`, `add \`.cc\` to ${reader}`);
      }
      if (!setter) return slip(`${instruction} reads the carry flag, and nothing in this entry sets it`, WHOLE_CHAIN);
      const mismatch = linkSlip(setter, step);
      if (mismatch) return mismatch;
      [setter, reader] = [undefined, instruction];
    }
    if (facts?.setsCarry) {
      if (setter) return unread(setter);
      setter = step;
    }
  }
  return setter && unread(setter);
}

function linkSlip(setter: Step, reader: Step): Slip | undefined {
  if (setter.guard && setter.guard !== reader.guard) {
    return slip(
      `${reader.instruction} reads a carry that ${setter.instruction} sets only under a predicate`,
      "put both under the same predicate",
    );
  }
  // ptxas keeps a borrow as the opposite of a carry, so `addc` after `sub.cc` adds 1 where nothing was borrowed.
  if (setter.facts?.borrows === reader.facts?.borrows) return undefined;
  const kind = ({ facts }: Step): string => (facts?.borrows ? "borrow" : "carry");
  return slip(
    `${reader.instruction} takes a ${kind(reader)}, but ${setter.instruction} gives a ${kind(setter)}`,
    "make the whole chain add, or the whole chain subtract",
  );
}

function unread({ instruction }: Step): Slip {
  return slip(
    `${instruction} sets the carry flag, and nothing in this entry reads it`,
    `${WHOLE_CHAIN}; or drop \`.cc\``,
  );
}
