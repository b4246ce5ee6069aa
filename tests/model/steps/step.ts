import { contains } from "../commit.js";
import { RELEASE_BRANCH } from "../files.js";
import type { Project } from "../project.js";
import type { Clone } from "../repositories.js";
import type { Team } from "../team.js";

export interface Step {
  name: string;
  weight: number;
  /** Resolves to `false`, before it commits or pushes anything, if the repositories give it nothing to do. */
  take(team: Team, clone: Clone): Promise<false | undefined>;
}

/** Changes a project in place and says how, or gives `undefined` if it cannot. */
export type Edit = (project: Project, team: Team, clone: Clone) => string | undefined;

export const TOPICS = ["topic", "fix"] as const;

/** Checks out a branch with what was pushed to it. A new one starts from the published branch. */
export function switchTo(team: Team, clone: Clone, branch: string) {
  const [own, pushed] = [clone.branches.get(branch), clone.seen.get(branch)];
  const isAhead = own && (!pushed || contains(own, pushed));
  team.checkOut(clone, branch, isAhead ? own : (pushed ?? team.knownTo(clone).tip));
}

export function switchToAny(team: Team, clone: Clone) {
  switchTo(team, clone, team.dice.pick([team.main, team.main, team.main, ...TOPICS, "topic", RELEASE_BRANCH]));
}

/** Pushes, or runs the check of a pull request, or leaves the work for later. */
export async function share(team: Team, clone: Clone): Promise<undefined> {
  const isShared = clone.branch === team.main || clone.branch === RELEASE_BRANCH;
  if (team.dice.chance(isShared ? 0.75 : 0.3)) await team.push(clone);
  else if (team.dice.chance(0.6)) await team.checkBranch(clone);
}

/** A step that commits one edit, on any branch. */
export function editing(name: string, weight: number, edit: Edit): Step {
  return {
    name,
    weight,
    async take(team, clone) {
      switchToAny(team, clone);
      const project = structuredClone(clone.head.project);
      const what = edit(project, team, clone);
      if (!what) return false;
      return (await team.commit(clone, project, what)) ? share(team, clone) : undefined;
    },
  };
}
