import type { Operand, Operation, Space } from "./operation.js";
import { accessesOf, type Step } from "./steps.js";

/** An address that an instruction takes, or a pointer result that it gives. */
export interface AddressUse {
  instruction: string;
  /** The state space that the instruction means. */
  space: Space;
  /** The operand or the scratch register that it names. */
  name: string;
  /** What that holds: a pointer operand, or an address that an earlier instruction converted to some state space. */
  origin: Operand | Space;
  /** It writes to the memory there. */
  stores?: boolean;
}

/**
 * Follows each pointer of plain PTX to the instructions that use it. After `add.u64 t, $p, 4`, the address in
 * `ld.global.u32 $d, [t]` is still `p`. After `cvta.to.shared.u64 t, $p`, it is one in shared memory.
 */
export function addressUses(
  { args, results }: Pick<Operation, "args" | "results">,
  steps: readonly Step[],
): AddressUse[] {
  const isPointer = ({ type }: Operand): boolean => type.kind === "pointer";
  const origins = new Map<string, Operand | Space>(args.filter(isPointer).map((arg) => [`$${arg.name}`, arg]));
  const given = results.filter(isPointer);
  const uses: AddressUse[] = [];
  for (const step of origins.size + given.length > 0 ? steps : []) {
    const { instruction, facts, terms } = step;
    if (!facts) continue;
    const use = (name = "", space: Space, stores = false): void => {
      const origin = origins.get(name);
      if (origin) uses.push({ instruction, space, name, origin, stores });
    };
    const addresses = terms.filter(({ kind }) => kind === "brackets");
    for (const [position, { names }] of addresses.entries()) {
      use(names[0], facts.bracketed(position), facts.stores && position === 0);
    }

    const { written, read } = accessesOf(step);
    const sources = addresses.length > 0 ? [] : read.filter((name) => origins.has(name));
    if (facts.takes) for (const name of sources) use(name, facts.takes);
    // One pointer less another is a number.
    const isDistance = sources.length > 1 && instruction.startsWith("sub.");
    const carried = facts.takes ? facts.gives : isDistance ? undefined : origins.get(sources[0] ?? "");
    for (const name of written) {
      if (carried) origins.set(name, carried);
      else if (!step.guard) origins.delete(name);
      const result = given.find((pointer) => name === `$${pointer.name}`);
      const space = typeof carried === "object" ? carried.space : carried;
      if (result && space) uses.push({ instruction, space, name, origin: result });
    }
  }
  return uses;
}

/** Whether an address in one state space can serve as one in another. A block's shared memory lies within the cluster's. */
export function servesAs(space: Space | undefined, due: Space | undefined): boolean {
  return space === due || (space === "shared" && due === "shared::cluster");
}
