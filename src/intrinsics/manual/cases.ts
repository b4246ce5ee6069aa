import { groupBy, runsOf } from "../../core/group.js";
import { compareAbiIds, idRuns } from "../../engine/ledger/abi-id.js";
import { type Block, type Case, paragraph, type Text, type Variant } from "./model.js";

/**
 * Says each thing once: members with equal `facts` share one case, and what holds for all of them needs no case.
 * `describe` sees the facts alone, so it cannot say of a group what is true of one member only.
 */
export function cases<Member extends { variant: Variant }, Facts>(
  members: readonly Member[],
  factsOf: (member: Member) => Facts,
  describe: (facts: Facts) => Block[],
): Block[] {
  const known = members.map((member) => ({ variant: member.variant, facts: factsOf(member) }));
  const keyOf = (facts: Facts): string => (typeof facts === "string" ? facts : JSON.stringify(facts));
  const groups = [...groupBy(known, ({ facts }) => keyOf(facts)).values()];
  return groups.flatMap((group): Block[] => {
    const blocks = describe(group[0].facts);
    if (groups.length === 1 || blocks.length === 0) return blocks;
    return [{ kind: "case", variants: group.map(({ variant }) => variant), blocks }];
  });
}

/** Marks cases as following one pattern, so that `abridge` may leave most of them out. */
export function routine(blocks: readonly Block[]): Block[] {
  return blocks.map((block) => (block.kind === "case" ? { ...block, routine: true } : block));
}

const MOST_CASES = 12;
const CASES_KEPT = 3;

/** For an output with no room for hundreds of variants: cuts each long run of routine cases to its first few. */
export function abridge(blocks: readonly Block[]): Block[] {
  const isRoutine = (block: Block): boolean => block.kind === "case" && block.routine === true;
  const runs = runsOf(blocks, (block, previous) => isRoutine(block) && isRoutine(previous));
  return runs.flatMap((run): Block[] => {
    if (run.length <= MOST_CASES) return run;
    const rest = `For the other ${run.length - CASES_KEPT} cases, see the HTML manual, or run `;
    return [...run.slice(0, CASES_KEPT), paragraph(rest, { code: "intrinsic-ledger show ID" }, ".")];
  });
}

const MOST_NAMED = 4;

/** Which variants a case is about: a few by name, and many by runs of ABI IDs. */
export function caseLabel({ variants }: Case): Text {
  if (variants.length <= MOST_NAMED || variants.some(({ abiId }) => abiId === undefined)) {
    return variants.flatMap(({ name, abiId }, n) => [n > 0 ? ", " : "", { code: name }, abiId ? ` (${abiId})` : ""]);
  }
  const runs = idRuns(variants.map(({ abiId = "" }) => abiId).sort(compareAbiIds));
  return [runs.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ")];
}
