import { memoize } from "../../../core/memo.js";
import { didYouMean } from "../../../core/near.js";
import { isCollective } from "../../ptx/opcodes.js";
import type { Effect } from "../../ptx/operation.js";
import type { ImportedRecord } from "../llvm/imported.js";
import { Mistake } from "../mistake.js";

export const EFFECTS: readonly Effect[] = ["reads", "writes", "volatile", "convergent", "noreturn"];

/** What LLVM's attributes and the instruction itself say. LLVM does not mark every `.sync` instruction convergent. */
export function impliedEffects(record: ImportedRecord | undefined, instruction: string): Effect[] {
  const has = (attribute: string): boolean => record?.attributes.includes(attribute) ?? false;
  const memory = record !== undefined && !has("IntrNoMem") && !has("IntrInaccessibleMemOnly");
  const implied: Record<Effect, boolean> = {
    reads: memory && !has("IntrWriteMem"),
    writes: memory && !has("IntrReadMem"),
    volatile: has("IntrHasSideEffects") || has("IntrInaccessibleMemOnly"),
    convergent: has("IntrConvergent") || isCollective(instruction),
    noreturn: has("IntrNoReturn"),
  };
  return EFFECTS.filter((effect) => implied[effect]);
}

const effectsUnder = memoize((_attributes: readonly string[]) => new Map<string, readonly Effect[]>());
const PLAIN_PTX: readonly string[] = [];

/** The effects that a shard states, held against the implied ones; or those, where it states none. */
export function readEffects(
  stated: string,
  record: ImportedRecord | undefined,
  instruction: string,
): readonly Effect[] {
  const known = effectsUnder(record?.attributes ?? PLAIN_PTX);
  const key = `${isCollective(instruction)} ${stated}`;
  const effects = known.get(key) ?? settleEffects(stated, record, instruction);
  known.set(key, effects);
  return effects;
}

function settleEffects(stated: string, record: ImportedRecord | undefined, instruction: string): Effect[] {
  const implied = impliedEffects(record, instruction);
  if (stated === "" && record) return implied;
  if (stated === "")
    throw new Mistake(
      "a plain PTX entry must state its effects",
      `write effects = "pure", or any of: ${EFFECTS.join(" ")}`,
    );

  const words = stated === "pure" ? [] : stated.split(/[\s,]+/).filter(Boolean);
  const unknown = words.find((word) => !EFFECTS.includes(word as Effect));
  if (unknown)
    throw new Mistake(
      `"${unknown}" is no effect`,
      didYouMean(unknown, EFFECTS, `write "pure" alone, or any of: ${EFFECTS.join(" ")}`),
    );
  const effects = EFFECTS.filter((effect) => words.includes(effect));
  const reason = contradiction(effects, implied, record, instruction);
  if (!reason) return effects;
  // Without a record, `implied` is only a part of what is due.
  const due = record ? implied : EFFECTS.filter((effect) => effects.includes(effect) || implied.includes(effect));
  throw new Mistake(`effects = "${stated}" is wrong: ${reason}`, `write effects = "${due.join(" ") || "pure"}"`);
}

// A record with no memory attribute gets LLVM's worst case, which a shard may narrow. What LLVM declares, it may not.
function contradiction(
  effects: Effect[],
  implied: Effect[],
  record: ImportedRecord | undefined,
  instruction: string,
): string | undefined {
  const says = (effect: Effect): boolean => effects.includes(effect);
  if (implied.includes("convergent") && !says("convergent"))
    return `${instruction} is convergent: threads must execute it together`;
  if (!record) return undefined;
  const has = (attribute: string): boolean => record.attributes.includes(attribute);
  const inert = has("IntrNoMem") && !has("IntrHasSideEffects");
  if (says("noreturn") !== has("IntrNoReturn"))
    return `LLVM says that it ${says("noreturn") ? "returns" : "does not return"}`;
  if (inert && (says("reads") || says("writes"))) return "LLVM says that it touches no memory";
  if (has("IntrReadMem") && (says("writes") || !says("reads"))) return "LLVM says that it only reads memory";
  if (has("IntrWriteMem") && !says("writes")) return "LLVM says that it writes memory";
  if (!inert && effects.every((effect) => effect === "convergent"))
    return "LLVM says that it touches memory or has side effects";
  return undefined;
}
