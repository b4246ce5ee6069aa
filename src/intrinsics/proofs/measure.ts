import { firstPtx, lastPtx } from "../ptx/claim.js";
import type { Operation } from "../ptx/operation.js";
import { comparePtx, findTarget, type Support, type TargetTable } from "../ptx/targets.js";
import { type Lowered, type Prover, passed, type Trial } from "../toolchain/prover.js";

/** Where both tools accept an operation, whatever its shard claims. */
export interface Measurement {
  support: Support[];
  maximumPtx?: string;
  targetTable: TargetTable;
}

/**
 * Between them these have every instruction: the newest architectures, versions from before PTX removed any, and the
 * targets that the catalog's lock adds.
 */
async function footholds(prover: Prover): Promise<Support[]> {
  const ptx = await prover.newestPtx();
  const modern = ["sm_100a", "sm_90a", "sm_120a", "sm_103a"].map((target) => ({ target, ptx }));
  const legacy = ["sm_62", "sm_75"].map((target) => ({ target, ptx: "6.3" }));
  const added = prover.targetTable.targets.filter(({ name }) => !findTarget(name));
  return [...modern, ...legacy, ...added.map(({ name }) => ({ target: name, ptx }))];
}

/** The first trial that passes on one of `hints` or a usual target; else the one that came furthest. */
export async function findFoothold(
  prover: Prover,
  operation: Operation,
  { hints = [], anyInstruction = false }: { hints?: readonly Support[]; anyInstruction?: boolean } = {},
): Promise<Trial> {
  const failed: Trial[] = [];
  for (const on of [...hints, ...(await footholds(prover))]) {
    const trial = await prover.trial(operation, on, { checkOnly: true, anyInstruction });
    if (passed(trial)) return trial;
    failed.push(trial);
  }
  return furthest(failed);
}

/** The first of some trials, of which there must be one, that got as far as any. */
export function furthest(trials: readonly Trial[]): Trial {
  const progress = (trial: Trial): number => (passed(trial) ? 3 : trial.lowered?.matches ? 2 : trial.lowered ? 1 : 0);
  return trials.reduce((best, trial) => (progress(trial) > progress(best) ? trial : best));
}

/** Measures each operation, or gives the trial that shows why it works nowhere. */
export async function measure(
  prover: Prover,
  operations: readonly Operation[],
): Promise<Map<Operation, Measurement | Trial>> {
  const { targetTable } = prover;
  const results = new Map<Operation, Measurement | Trial>();
  const searches: { operation: Operation; lowered: Lowered; ceiling: string; support: Support[] }[] = [];
  await Promise.all(
    operations.map(async (operation) => {
      const newest = await prover.newestPtx();
      // A claim with a last PTX version is about its newest target; an older one may have the form still.
      const hints = operation.maximumPtx ? operation.support.slice(-1) : operation.support.slice(0, 1);
      const foothold = await findFoothold(prover, operation, { hints });
      const { on, lowered } = foothold;
      if (!lowered || !passed(foothold)) return void results.set(operation, foothold);
      const accepts = async (ptx: string): Promise<boolean> =>
        passed(await prover.challenge(operation, { ...on, ptx }, lowered));
      const top = lastPtx(on.target, newest);
      const last = (await firstAccepted(versions(targetTable, on.ptx, top).reverse(), accepts, top)) ?? on.ptx;
      const ceiling = last === top ? newest : last;
      const support: Support[] = [];
      searches.push({ operation, lowered, ceiling, support });
      results.set(operation, { support, targetTable, ...(ceiling !== newest && { maximumPtx: ceiling }) });
    }),
  );
  // One target at a time keeps the operations in step, so that they share each run of the tools.
  for (const { name: target } of targetTable.targets) {
    await Promise.all(
      searches.map(async ({ operation, lowered, ceiling, support }) => {
        const accepts = async (ptx: string): Promise<boolean> =>
          passed(await prover.challenge(operation, { target, ptx }, lowered));
        const claimed = operation.support.find((on) => on.target === target)?.ptx;
        const raised = support.findLast((on) => on.ptx !== firstPtx(on.target, targetTable))?.ptx;
        const guess = raised ?? (support.length > 0 ? firstPtx(target, targetTable) : (claimed ?? ceiling));
        const ptx = await firstAccepted(
          versions(targetTable, firstPtx(target, targetTable), lastPtx(target, ceiling)),
          accepts,
          guess,
        );
        if (ptx) support.push({ target, ptx });
      }),
    );
  }
  // A later PTX version may take a form away from the newest targets alone, and a claim holds up to its last version.
  await Promise.all(
    searches.map(async ({ operation, lowered, ceiling, support }) => {
      for (let last = support.at(-1); last && last.ptx !== ceiling; last = support.at(-1)) {
        if (passed(await prover.challenge(operation, { ...last, ptx: lastPtx(last.target, ceiling) }, lowered))) break;
        support.pop();
      }
    }),
  );
  return results;
}

function versions({ ptxVersions }: TargetTable, first: string, last: string): string[] {
  return ptxVersions.filter((ptx) => comparePtx(ptx, first) >= 0 && comparePtx(ptx, last) <= 0);
}

/** The start of the accepted tail of a list. A right guess takes two questions, and any other a bisection. */
async function firstAccepted(
  list: string[],
  accepts: (ptx: string) => Promise<boolean>,
  guess: string,
): Promise<string | undefined> {
  let refused = -1;
  let accepted = list.length;
  const guessed = Math.max(0, list.indexOf(guess));
  const tries = [guessed, list.length - 1, ...(guessed === list.length - 1 ? [0] : [guessed - 1, 0])];
  while (accepted - refused > 1) {
    const at = tries.find((index) => refused < index && index < accepted) ?? (refused + accepted) >> 1;
    if (await accepts(list[at] ?? "")) accepted = at;
    else refused = at;
  }
  return list[accepted];
}
