import { type Implications, implicationsOf } from "../../ptx/implied.js";
import type { Effect, Operand, Operation, Space } from "../../ptx/operation.js";
import type { Definition, Understatement } from "../model.js";
import { EFFECTS } from "./effects.js";

/**
 * Holds an entry against what its instructions imply, and says where the shard claims less. The entry gets the effects
 * and the state spaces of its instructions, since those are what its ID means: mending the shard then changes no
 * meaning. Effects that the shard leaves to LLVM are no claim, and are only completed.
 */
export function corrected(definition: Definition, statesEffects: boolean): Definition {
  const implied = implicationsOf(definition);
  const missing = missingEffects(definition, implied);
  const misplaced = misplacedPointers(definition, implied);
  if (missing.length + misplaced.size + implied.unknown.length === 0) return definition;

  const effects = withEffects(definition, missing);
  const understatements: Understatement[] = [...misplaced].map(([{ name, space }, due]) => ({
    message: `\`${name}\` is passed as a ${space} address, but ${due.instruction} takes a ${due.space} one`,
    help: `${due.space === "generic" ? `write no state space after` : `write \`${due.space}\` after`} the type of \`${name}\``,
  }));
  if (statesEffects && missing[0]) {
    understatements.unshift({
      message: `its effects leave out ${missing.join(" and ")}, which ${implied.effects.get(missing[0])} implies`,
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
    understatements,
    unknownInstructions: implied.unknown,
  };
}

/** An operation's effects, with those that its instructions imply. */
export function completeEffects(operation: Operation): Effect[] {
  return withEffects(operation, missingEffects(operation, implicationsOf(operation)));
}

function withEffects({ effects }: Operation, more: readonly Effect[]): Effect[] {
  return EFFECTS.filter((effect) => effects.includes(effect) || more.includes(effect));
}

function missingEffects({ effects }: Operation, implied: Implications): Effect[] {
  // A call that writes, or that never returns, is neither dropped nor merged.
  const stays = effects.includes("writes") || effects.includes("noreturn") || implied.effects.has("writes");
  const isStated = (effect: Effect): boolean => effects.includes(effect) || (effect === "volatile" && stays);
  return EFFECTS.filter((effect) => implied.effects.has(effect) && !isStated(effect));
}

function misplacedPointers(
  { args, results }: Operation,
  { addresses }: Implications,
): Map<Operand, { space: Space; instruction: string }> {
  const misplaced = new Map<Operand, { space: Space; instruction: string }>();
  for (const operand of addresses.size > 0 ? [...args, ...results] : []) {
    const due = addresses.get(operand.name);
    if (!due || operand.type.kind !== "pointer" || operand.space === due.space) continue;
    // A block's own shared memory lies within the cluster's, at the same addresses.
    const [inner, outer] = results.includes(operand) ? [due.space, operand.space] : [operand.space, due.space];
    if (inner !== "shared" || outer !== "shared::cluster") misplaced.set(operand, due);
  }
  return misplaced;
}
