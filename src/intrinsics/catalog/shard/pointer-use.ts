import { type AddressUse, servesAs } from "../../ptx/addresses.js";
import type { Operation } from "../../ptx/operation.js";
import type { Step } from "../../ptx/steps.js";
import type { Slip } from "../model.js";
import { misuse } from "./data-flow.js";

/** The first use of an address that no choice of a state space for its pointer would mend. */
export function pointerSlip(
  { args }: Operation,
  steps: readonly Step[],
  uses: readonly AddressUse[],
): Slip | undefined {
  for (const { instruction, space, name, origin, stores } of uses) {
    if (typeof origin === "string") {
      if (servesAs(origin, space)) continue;
      return misuse(
        `${name} holds a ${origin} address, but ${instruction} takes a ${space} one`,
        "name the same state space in both instructions",
      );
    }
    if (!args.includes(origin)) continue;
    if (stores && origin.type.kind === "pointer" && !origin.type.mutable) {
      return misuse(
        `${instruction} writes through \`${origin.name}\`, which is \`*const\``,
        `check the opcode and the order of its addresses, or make \`${origin.name}\` \`*mut\``,
      );
    }
    const other = uses.find(
      (use) => use.origin === origin && !servesAs(use.space, space) && !servesAs(space, use.space),
    );
    if (other) {
      return misuse(
        `\`${origin.name}\` is a ${space} address to ${instruction}, and a ${other.space} one to ${other.instruction}`,
        "name the same state space in both, or convert the address with `cvta`",
      );
    }
  }
  return swappedWithValue(args, steps, uses);
}

/** In `st.global.u64 [$value], $p`, a pointer that was converted to be an address is none, and a number is one. */
function swappedWithValue(
  args: Operation["args"],
  steps: readonly Step[],
  uses: readonly AddressUse[],
): Slip | undefined {
  const idle = args.find(
    (arg) => arg.type.kind === "pointer" && arg.space !== "generic" && !uses.some(({ origin }) => origin === arg),
  );
  if (!idle) return undefined;
  for (const { instruction, facts, terms } of steps) {
    const addresses = terms.filter(({ kind }) => kind === "brackets" && !facts?.handle).map(({ names }) => names[0]);
    const number = args.find(({ name, type }) => type.kind !== "pointer" && addresses.includes(`$${name}`));
    if (!number) continue;
    return misuse(
      `${instruction} takes the number \`${number.name}\` as an address, and the pointer \`${idle.name}\` as none`,
      "swap them",
    );
  }
  return undefined;
}
