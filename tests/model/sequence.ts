// The steps that a team takes, and one seeded sequence of them.
import { Dice } from "./dice.js";
import { EDITS, firstProject, isAnchor, isWritable, mergeProjects } from "./edits.js";
import type { Fault } from "./oracle/account.js";
import { isQuestion, lineOf } from "./oracle/lines.js";
import { type Commit, type Habits, type LedgerKey, type Project, rowsInFile, TABLES } from "./project.js";
import type { Store } from "./store.js";
import { isRelease, Team } from "./team.js";

/** Moves a ref. A published one asks the server first, and sometimes goes on though it was refused. */
async function move(team: Team, name: string, commit: Commit | undefined) {
  const isRefused = (name === "main" || isRelease(name)) && (await team.askPush(name, commit)).length > 0;
  if (!isRefused || team.dice.chance(0.6)) team.setRef(name, commit);
}

/** Commits on a branch. The author may first answer the questions that the commit hook asks. */
async function commitOn(team: Team, name: string, project: Project, parents: Commit[]) {
  // Nothing says where a file went if it moves while no policy lists it.
  const isLost = (ledger: LedgerKey) =>
    !project.listed.includes(ledger) && parents.some((one) => one.project.moves[ledger] !== project.moves[ledger]);
  if (!isWritable(project) || team.habits.ledgers.some(isLost)) return;
  team.story.push(`  staged: ${describe(project, team.habits)}`);
  const faults = team.dice.chance(0.5) ? await team.askIndex(project, parents) : [];
  team.story.pop();
  const answered =
    faults.length > 0 && team.dice.chance(0.5) ? withWaivers(project, faults.filter(isQuestion)) : project;
  const commit = team.commit(answered, parents);
  team.story.push(`  ${team.label(commit)} after ${parents.map(team.label)}: ${describe(answered, team.habits)}`);
  await move(team, name, commit);
  if (name.startsWith("topic") && team.dice.chance(0.5)) await team.askBranch(commit);
}

function withWaivers(project: Project, faults: Fault[]): Project {
  const waivers = faults
    .filter(({ old, kind }) => old || kind === "meaning")
    .map(({ rule, id, before, after }) => ({ rule, id, before, after }));
  return { ...project, waivers: [...project.waivers, ...waivers] };
}

function copyOf(project: Project): Project {
  return { ...structuredClone({ ...project, start: undefined }), start: project.start };
}

const branchesOf = (team: Team) => [...team.refs.keys()].filter((name) => !name.startsWith("v"));
const topicsOf = (team: Team) => branchesOf(team).filter((name) => name.startsWith("topic"));
const merged = (team: Team, ours: Commit, theirs: Commit) => {
  const base = team.commits.findLast((commit) => ours.ancestors.has(commit) && theirs.ancestors.has(commit));
  return mergeProjects(base.project, ours.project, theirs.project, team.dice);
};
/** The published branch never loses a commit at which some policy starts. */
const keepsStarts = (team: Team, tip: Commit) =>
  team.commits.every(({ project: { start } }) => !start || tip.ancestors.has(start));

export const STEPS: Record<string, [weight: number, take: (team: Team) => unknown]> = {
  edit: [
    20,
    (team) => {
      const { dice, habits } = team;
      const name = dice.pick(branchesOf(team));
      const project = copyOf(team.refs.get(name).project);
      const ledger = dice.pick(habits.ledgers);
      // Most edits meet in one table, so that they bear on each other.
      const table = TABLES[ledger].at(dice.chance(0.75) ? 0 : -1);
      const isOpen = (row) => row.table === table && !isAnchor(row);
      let count = 0;
      const fresh = () => `${table.toLowerCase()}_${team.commits.length}_${count++}`;
      const known = team.commits.flatMap((commit) => commit.project.rows.filter(isOpen));
      do {
        const [kind, edit] = dice.weighted(EDITS);
        if (edit({ dice, habits, project, ledger, table, row: dice.pick(project.rows.filter(isOpen)), known, fresh }))
          team.count(`edit: ${kind}`);
      } while (dice.chance(0.25));
      return commitOn(team, name, project, [team.refs.get(name)]);
    },
  ],
  "start a branch": [
    4,
    (team) =>
      team.setRef(
        team.dice.pick(["topic/a", "topic/b"]),
        team.dice.chance(0.6)
          ? team.main
          : team.dice.pick(
              team.commits.filter((commit) => team.main.ancestors.has(commit) || commit === team.refs.get("release/1")),
            ),
      ),
  ],
  "cut a release": [
    2,
    (team) =>
      move(
        team,
        team.dice.pick(["release/1", "v1", "v2"]),
        team.dice.chance(0.7) ? team.dice.pick(lineOf(team.main)) : team.dice.pick([...team.refs.values()]),
      ),
  ],
  merge: [
    7,
    (team) => {
      const name = team.dice.pick(branchesOf(team));
      const [ours, theirs] = [
        team.refs.get(name),
        team.dice.pick([...team.refs.values()].filter((other) => !team.refs.get(name).ancestors.has(other))),
      ];
      return (
        theirs && commitOn(team, name, merged(team, ours, theirs), team.dice.chance(0.8) ? [ours, theirs] : [ours])
      );
    },
  ],
  "fast-forward": [
    2,
    (team) => {
      const tip = team.refs.get(team.dice.pick(topicsOf(team)));
      return tip && tip !== team.main && tip.ancestors.has(team.main) && move(team, "main", tip);
    },
  ],
  "force a push": [
    2,
    (team) => {
      const [name, tip] = [team.dice.pick(["main", "release/1"]), team.dice.pick(team.commits)];
      return tip !== team.refs.get(name) && (name !== "main" || keepsStarts(team, tip)) && move(team, name, tip);
    },
  ],
  "delete a release": [
    1,
    (team) => {
      const name = team.dice.pick([...team.refs.keys()].filter(isRelease));
      return name && move(team, name, undefined);
    },
  ],
  "land the waivers of a branch or of the audit": [
    3,
    async (team) => {
      const topic = team.refs.get(team.dice.pick(topicsOf(team)));
      const faults = topic && team.dice.chance(0.7) ? await team.askBranch(topic) : await team.askAudit();
      return commitOn(team, "main", withWaivers(team.main.project, faults), [team.main]);
    },
  ],
  "move the start": [
    1,
    (team) => commitOn(team, "main", { ...team.main.project, start: team.dice.pick(lineOf(team.main)) }, [team.main]),
  ],
};

const LEDGERS: LedgerKey[][] = [
  ["abi"],
  ["abi"],
  ["header"],
  ["data"],
  ["data"],
  ["header", "data"],
  ["abi", "header"],
];

/** Throws, with the story so far, at the first verdict on which a gate and the oracle disagree. */
export async function playSequence(
  seed: number,
  length: number,
  store: Store,
  count: (what: string) => void = () => {},
) {
  const dice = new Dice(seed);
  const habits: Habits = { ledgers: dice.pick(LEDGERS), removal: dice.chance(0.5), sharedIds: dice.chance(0.5) };
  const team = new Team(dice, habits, store, count);
  try {
    const first = team.commit(firstProject(habits, dice), []);
    team.story.push(`${JSON.stringify(habits)}\n  #0: ${describe(first.project, habits)}`);
    for (const name of ["main", "topic/a", ...(dice.chance(0.3) ? ["release/1"] : [])]) team.setRef(name, first);
    for (let n = 0; n < length; n++) {
      const [name, take] = dice.weighted(STEPS);
      count(`step: ${name}`);
      await take(team);
      // The second audit builds on what the first has kept.
      if ((n + 1) % Math.ceil(length / 2) === 0 || n + 1 === length) await team.askAudit();
    }
  } catch (error) {
    throw new Error(`seed ${seed}: ${team.story.join("\n")}\n${error.message}`, { cause: error });
  } finally {
    store.close();
  }
}

function describe(project: Project, { ledgers }: Habits) {
  const rows = ledgers.flatMap((ledger) => rowsInFile(project, ledger).filter((row) => !isAnchor(row)));
  const { tableNames, moves, listed, ignored, counters, start, waivers } = project;
  const policy = {
    tables: Object.values(tableNames),
    moves,
    listed,
    ignored,
    counters,
    start: start && lineOf(start).length - 1,
    waivers: waivers.length,
  };
  const facts = Object.entries(policy)
    .map(([key, value]) => [key, JSON.stringify(value)?.replaceAll('"', "")])
    .filter(([, value]) => value && !/^(0|\[\]|\{\})$/.test(value));
  const notable = ({ field, status, meaning }) =>
    [field, status, meaning].filter((word) => !["u32", "active", "add"].includes(word));
  return [
    ...rows.map((row) => `${[row.name, ...row.aliases].join("/")}=${[row.id, ...notable(row)].join(":")}`),
    "|",
    ...facts.map((fact) => fact.join("=")),
  ].join(" ");
}
