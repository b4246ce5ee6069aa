import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Dice } from "./dice.js";
import type { calledHooks } from "./gates.js";
import { branchSteps } from "./steps/branches.js";
import { entrySteps } from "./steps/entries.js";
import { layoutSteps } from "./steps/layout.js";
import { policySteps } from "./steps/policy.js";
import type { Tally } from "./tally.js";
import { Team } from "./team.js";

export const STEPS = [...entrySteps, ...branchSteps, ...layoutSteps, ...policySteps];

/** Plays one seed. If a gate and the oracle disagree, it throws with the story so far, and leaves the repositories. */
export async function playSequence(seed: number, length: number, hooks: typeof calledHooks, tally: Tally) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "intrinsic-ledger-model-")));
  const team = new Team(folder, new Dice(seed), tally, hooks);
  for (let number = 1; number <= length; number++) {
    try {
      tally.count(`step ${await takeStep(team, number)}`);
    } catch (cause) {
      const heading = `seed ${seed}, step ${number}: ${(cause as Error).message}`;
      throw new Error([heading, ...team.log, `The repositories are in ${folder}`].join("\n"), { cause });
    }
  }
  rmSync(folder, { recursive: true });
}

async function takeStep(team: Team, number: number) {
  const clone = team.dice.pick(team.clones);
  const published = team.server.refs.get(team.main);
  team.log.push(`${number}. in clone ${clone.name}`);
  if (team.dice.chance(0.8)) team.fetch(clone);
  for (;;) {
    const step = team.dice.weighted(STEPS);
    if ((await step.take(team, clone)) === false) continue;
    if (team.dice.chance(team.server.refs.get(team.main) === published ? 0.1 : 0.5)) await team.audit(clone);
    return step.name;
  }
}
