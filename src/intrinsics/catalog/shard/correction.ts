import { type AddressUse, addressUses, servesAs } from "../../ptx/addresses.js";
import { mayBranch } from "../../ptx/assembly.js";
import { effectsOf } from "../../ptx/implied.js";
import type { Effect, Operand, Operation } from "../../ptx/operation.js";
import { type Step, stepsOf } from "../../ptx/steps.js";
import type { ImportedRecord } from "../llvm/imported.js";
import type { Definition, Slip } from "../model.js";
import { carrySlip } from "./carry.js";
import { operandSlip } from "./data-flow.js";
import { EFFECTS, impliedEffects } from "./effects.js";
import { pointerSlip } from "./pointer-use.js";

/**
 * Holds an entry against what its instructions do, and says where the shard disagrees. The entry gets the effects and
 * the state spaces of its instructions, since those are what its ID means: mending the shard then changes no meaning.
 * Effects that the shard leaves to LLVM are no claim, and are only completed.
 */
export function corrected(definition: Definition, statesEffects: boolean, record?: ImportedRecord): Definition {
  const steps = stepsOf(definition);
  const implied = effectsOf(definition, steps);
  const missing = missingEffects(definition, implied);
  // LLVM's types settle the state spaces of an intrinsic, and its probe shows where each operand goes.
  const uses = record ? [] : addressUses(definition, steps);
  const misplaced = misplacedPointers(definition, uses);
  const isKnown = steps.every(({ facts }) => facts);
  const slip = isKnown ? knownSlip(definition, steps, uses) : unknownSlip(definition, steps, record);
  if (missing.length + misplaced.size === 0 && !slip) return definition;

  const effects = withEffects(definition, missing);
  const rule = "catalog/claims-too-little";
  const slips: Slip[] = [...misplaced].map(([{ name, space }, due]) => ({
    rule,
    message: `\`${name}\` is passed as a ${space} address, but ${due.instruction} takes a ${due.space} one`,
    help: `${due.space === "generic" ? `write no state space after` : `write \`${due.space}\` after`} the type of \`${name}\``,
  }));
  if (statesEffects && missing[0]) {
    slips.unshift({
      rule,
      message: `its effects leave out ${missing.join(" and ")}, which ${implied.get(missing[0])} implies`,
      help: `write effects = "${effects.join(" ")}"`,
    });
  }
  // An operand's LLVM type stays as it was stated, since the entry's probe and its evidence are of that type.
  const placed = (operand: Operand): Operand => ({ ...operand, space: misplaced.get(operand)?.space ?? operand.space });
  return {
    ...definition,
    effects,
    args: definition.args.map(placed),
    results: definition.results.map(placed),
    slips: slip ? [slip, ...slips] : slips,
  };
}

/** An operation's effects, with those that its instructions imply. */
export function completeEffects(operation: Operation): Effect[] {
  return withEffects(operation, missingEffects(operation, effectsOf(operation, stepsOf(operation))));
}

function knownSlip(operation: Operation, steps: readonly Step[], uses: readonly AddressUse[]): Slip | undefined {
  if (operation.llvm) return carrySlip(steps);
  return (
    operandSlip(operation, steps) ??
    carrySlip(steps) ??
    pointerSlip(operation, steps, uses) ??
    endSlip(operation, steps)
  );
}

/** An intrinsic that keeps all of LLVM's effects rests on LLVM's word, and needs no table. */
function unknownSlip({ effects }: Operation, steps: readonly Step[], record?: ImportedRecord): Slip | undefined {
  if (record && impliedEffects(record, "").every((effect) => effects.includes(effect))) return undefined;
  const unknown = new Set(steps.filter(({ facts }) => !facts).map(({ instruction }) => instruction));
  return {
    rule: "catalog/unknown-opcode",
    message: `nothing is known of ${[...unknown].join(" or ")}, so its effects and operands cannot be checked`,
    help: "correct its spelling; if it is newer than this package, check the entry against the PTX ISA and waive this",
  };
}

/** More effects are otherwise harmless, but a compiler deletes whatever follows a call that never returns. */
function endSlip(operation: Operation, steps: readonly Step[]): Slip | undefined {
  if (!operation.effects.includes("noreturn") || mayBranch(operation)) return undefined;
  if (effectsOf(operation, steps).has("noreturn")) return undefined;
  return {
    rule: "catalog/claims-too-little",
    message: "it can return, but its effects say that it never does",
    help: "take `noreturn` out of its effects",
  };
}

function withEffects({ effects }: Operation, more: readonly Effect[]): Effect[] {
  return EFFECTS.filter((effect) => effects.includes(effect) || more.includes(effect));
}

function missingEffects({ effects }: Operation, implied: ReadonlyMap<Effect, string>): Effect[] {
  // A call that writes, or that never returns, is neither dropped nor merged.
  const stays = effects.includes("writes") || effects.includes("noreturn") || implied.has("writes");
  // To allow for a return that never comes is only cautious.
  const isStated = (effect: Effect): boolean =>
    effects.includes(effect) || effect === "noreturn" || (effect === "volatile" && stays);
  return EFFECTS.filter((effect) => implied.has(effect) && !isStated(effect));
}

function misplacedPointers({ results }: Operation, uses: readonly AddressUse[]): Map<Operand, AddressUse> {
  const misplaced = new Map<Operand, AddressUse>();
  // A result is what its last instruction leaves.
  const last = (use: AddressUse): boolean => use === uses.findLast(({ origin }) => origin === use.origin);
  for (const use of uses) {
    const { origin, space } = use;
    if (typeof origin === "string") continue;
    const fits = results.includes(origin) ? !last(use) || servesAs(space, origin.space) : servesAs(origin.space, space);
    if (!fits) misplaced.set(origin, use);
  }
  return misplaced;
}
