import { firstPtx, lastPtx } from "../ptx/claim.js";
import type { Operation } from "../ptx/operation.js";
import { comparePtx, findTarget, type Support, type TargetTable } from "../ptx/targets.js";
import { type Prover, passed, type Trial } from "../toolchain/prover.js";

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

/**
 * A foothold is any target and PTX version on which an operation works. Gives the first trial that passes on one of
 * `hints` or a usual target; else the one that came furthest.
 */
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
  const progress = (trial: Trial): number =>
    [trial.lowered, trial.lowered?.matches, passed(trial)].filter(Boolean).length;
  return trials.reduce((best, trial) => (progress(trial) > progress(best) ? trial : best));
}

/** Measures each operation, or gives the trial that shows why it works nowhere. */
export async function measure(
  prover: Prover,
  operations: readonly Operation[],
): Promise<Map<Operation, Measurement | Trial>> {
  const { targetTable } = prover;
  const results = new Map<Operation, Measurement | Trial>();
  const searches: Search[] = [];
  await Promise.all(
    operations.map(async (operation) => {
      const started = await startSearch(prover, operation);
      if ("accepts" in started) searches.push(started);
      else results.set(operation, started);
    }),
  );
  // One target at a time keeps the operations in step, so that they share each run of the tools.
  for (const { name } of targetTable.targets) {
    await Promise.all(searches.map((search) => addIfAccepted(search, name, targetTable)));
  }
  await Promise.all(searches.map(dropTargetsThatLoseIt));
  for (const { operation, support, ceiling } of searches) {
    const wasRemoved = ceiling !== (await prover.newestPtx());
    results.set(operation, { support, targetTable, ...(wasRemoved && { maximumPtx: ceiling }) });
  }
  return results;
}

/** An operation that works somewhere, and what is known of it so far. */
interface Search {
  operation: Operation;
  accepts(target: string, ptx: string): Promise<boolean>;
  /** The last PTX version that has it. */
  ceiling: string;
  /** Oldest first. */
  support: Support[];
}

/** Finds a foothold, and there the last PTX version that has the operation. Gives the failed trial if there is none. */
async function startSearch(prover: Prover, operation: Operation): Promise<Search | Trial> {
  const newest = await prover.newestPtx();
  // A claim with a last PTX version is about its newest target; an older one may have the form still.
  const hints = operation.maximumPtx ? operation.support.slice(-1) : operation.support.slice(0, 1);
  const foothold = await findFoothold(prover, operation, { hints });
  const { on, lowered } = foothold;
  if (!lowered || !passed(foothold)) return foothold;

  const accepts: Search["accepts"] = async (target, ptx) =>
    passed(await prover.challenge(operation, { target, ptx }, lowered));
  const top = lastPtx(on.target, newest);
  const newestFirst = versions(prover.targetTable, on.ptx, top).reverse();
  const last = (await firstAccepted(newestFirst, (ptx) => accepts(on.target, ptx), top)) ?? on.ptx;
  return { operation, accepts, ceiling: last === top ? newest : last, support: [] };
}

async function addIfAccepted(search: Search, target: string, table: TargetTable): Promise<void> {
  const { operation, accepts, ceiling, support } = search;
  const first = firstPtx(target, table);
  // The likeliest floor is that of an older target; for the oldest, it is what the shard claims.
  const claimed = operation.support.find((on) => on.target === target)?.ptx;
  const raised = support.findLast((on) => on.ptx !== firstPtx(on.target, table))?.ptx;
  const guess = raised ?? (support.length > 0 ? first : (claimed ?? ceiling));
  const candidates = versions(table, first, lastPtx(target, ceiling));
  const floor = await firstAccepted(candidates, (ptx) => accepts(target, ptx), guess);
  if (floor) support.push({ target, ptx: floor });
}

/** A later PTX version may take a form away from the newest targets alone, and a claim holds up to its last version. */
async function dropTargetsThatLoseIt({ accepts, ceiling, support }: Search): Promise<void> {
  for (const { target, ptx } of support.toReversed()) {
    if (ptx === ceiling || (await accepts(target, lastPtx(target, ceiling)))) return;
    support.pop();
  }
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
