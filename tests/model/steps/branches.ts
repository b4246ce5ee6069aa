import { type Commit, commitsAfter, contains, firstParentLine, mergeBases, short } from "../commit.js";
import { RELEASE_BRANCH } from "../files.js";
import type { Clone } from "../repositories.js";
import { resolve } from "../resolve.js";
import type { Team } from "../team.js";
import { type Step, share, switchTo, switchToAny, TOPICS } from "./step.js";

const parentOf = ({ parents }: Commit) => parents[0] as Commit;
const changesOf = (tip: Commit) => firstParentLine(tip).slice(1);

/** The published side usually wins a conflict. A careless person lets the other. */
function mergeResult({ dice }: Team, published: Commit, other: Commit) {
  const [base] = mergeBases(published, other) as [Commit];
  const [winner, loser] = dice.chance(0.85) ? [published, other] : [other, published];
  return resolve(base.project, winner.project, loser.project);
}

/** A branch, the clone's own or a colleague's, with commits that the published branch lacks. */
function pickUnmerged(team: Team, clone: Clone) {
  const { tip } = team.knownTo(clone);
  const names = [...TOPICS, ...(team.dice.chance(0.3) ? [RELEASE_BRANCH] : [])];
  const branches = names.flatMap((name) => {
    const commit = clone.branches.get(name) ?? clone.seen.get(name);
    return commit && !contains(tip, commit) ? [{ name, commit }] : [];
  });
  return team.dice.pick(branches);
}

/** A way to land a branch on the published one, which is then pushed. */
function landing(name: string, weight: number, land: (team: Team, clone: Clone, branch: Commit) => unknown): Step {
  return {
    name,
    weight,
    async take(team, clone) {
      team.fetch(clone);
      const branch = pickUnmerged(team, clone);
      if (!branch) return false;
      team.checkOut(clone, team.main, team.knownTo(clone).tip);
      await land(team, clone, branch.commit);
      await team.push(clone);
      return undefined;
    },
  };
}

function replay(team: Team, clone: Clone, branch: Commit) {
  for (const commit of commitsAfter(clone.head, branch).filter(({ parents }) => parents.length === 1)) {
    const project = resolve(parentOf(commit).project, clone.head.project, commit.project);
    team.record(clone, project, `replays ${short(commit)}`);
  }
}

const merge = landing("merge a branch", 6, (team, clone, branch) =>
  team.commit(clone, mergeResult(team, clone.head, branch), `merge ${short(branch)}`, branch),
);

const squash = landing("squash a branch", 3, (team, clone, branch) =>
  team.commit(clone, mergeResult(team, clone.head, branch), `squash ${short(branch)}`),
);

const fastForward = landing("fast-forward", 3, async (team, clone, branch) => {
  const { head } = clone;
  team.checkOut(clone, team.main, branch);
  if (!contains(branch, head)) await team.commit(clone, mergeResult(team, head, branch), `pull ${short(head)}`, head);
});

/** A way to bring a branch up to date with the published one. */
function updating(name: string, update: (team: Team, clone: Clone, tip: Commit) => unknown): Step {
  return {
    name,
    weight: 4,
    async take(team, clone) {
      const { tip } = team.knownTo(clone);
      const branch = pickUnmerged(team, clone);
      if (!branch || contains(branch.commit, tip)) return false;
      team.checkOut(clone, branch.name, branch.commit);
      await update(team, clone, tip);
      return share(team, clone);
    },
  };
}

const mergeMain = updating("merge the published branch", (team, clone, tip) =>
  team.commit(clone, mergeResult(team, tip, clone.head), `merge ${short(tip)}`, tip),
);

const rebase = updating("rebase", (team, clone, tip) => {
  const { head } = clone;
  team.checkOut(clone, clone.branch, tip);
  replay(team, clone, head);
});

const revert: Step = {
  name: "revert",
  weight: 6,
  async take(team, clone) {
    switchToAny(team, clone);
    const commit = team.dice.pick(changesOf(clone.head).slice(team.dice.chance(0.6) ? -1 : -4));
    if (!commit) return false;
    const project = resolve(commit.project, parentOf(commit).project, clone.head.project);
    team.record(clone, project, `reverts ${short(commit)}`);
    return share(team, clone);
  },
};

const backport: Step = {
  name: "backport",
  weight: 6,
  async take(team, clone) {
    const { tip } = team.knownTo(clone);
    const isNew = !clone.branches.has(RELEASE_BRANCH) && !clone.seen.has(RELEASE_BRANCH);
    if (isNew) team.checkOut(clone, RELEASE_BRANCH, team.dice.pick(firstParentLine(tip).slice(-4)) as Commit);
    else switchTo(team, clone, RELEASE_BRANCH);
    const commit = team.dice.pick(changesOf(tip).filter((change) => !contains(clone.head, change)));
    if (!commit) return false;
    const project = resolve(parentOf(commit).project, commit.project, clone.head.project);
    return (await team.commit(clone, project, `backport ${short(commit)}`)) ? share(team, clone) : undefined;
  },
};

/** The tag is listed before its branch, in one push. */
const tag: Step = {
  name: "tag",
  weight: 4,
  async take(team, clone) {
    switchTo(team, clone, team.dice.pick([team.main, RELEASE_BRANCH]));
    const ref = `v${team.fresh()}`;
    clone.git("tag", ref, ...(team.dice.chance(0.5) ? ["--message", "A release"] : []));
    await team.push(clone, [{ ref, commit: clone.head }]);
    return undefined;
  },
};

/** A branch that the default policy would publish, if it were the only one. */
const createRival: Step = {
  name: "create a branch with a published name",
  weight: 1,
  async take(team, clone) {
    team.fetch(clone);
    const name = team.main === "main" ? "master" : "main";
    if (clone.seen.has(name)) return false;
    team.checkOut(clone, name, team.dice.pick(firstParentLine(team.knownTo(clone).tip)) as Commit);
    await team.push(clone);
    return undefined;
  },
};

/** Drops a branch's last commits, or squashes them into one. */
const forcePush: Step = {
  name: "force-push",
  weight: 4,
  async take(team, clone) {
    team.fetch(clone);
    const branch = team.dice.pick([team.main, team.main, RELEASE_BRANCH, "topic"]);
    const tip = clone.seen.get(branch);
    const older = team.dice.pick(firstParentLine(tip).slice(-4, -1));
    if (!tip || !older) return false;
    team.checkOut(clone, branch, older);
    if (team.dice.chance(0.5)) team.record(clone, tip.project, `squashes all up to ${short(tip)}`);
    await team.push(clone);
    return undefined;
  },
};

export const branchSteps = [
  merge,
  squash,
  fastForward,
  landing("land a branch by a rebase", 2, replay),
  mergeMain,
  rebase,
  revert,
  backport,
  tag,
  forcePush,
  createRival,
];
