import { firstParentLine, short } from "../commit.js";
import { describe, type Fault } from "../oracle/account.js";
import { ofBranch } from "../oracle/verdicts.js";
import type { Waiver } from "../project.js";
import type { Clone } from "../repositories.js";
import type { Team } from "../team.js";
import { changeMeaning, changeRow } from "./entries.js";
import { type Edit, editing, type Step, switchTo, TOPICS } from "./step.js";

const RULES: Record<string, string> = {
  meaning: "catalog/meaning-changed",
  changed: "ledger/entry-changed",
};

function broadWaiver({ kind, id = "" }: Fault): Waiver {
  return { kind, id, toml: `[[waiver]]\nrule = "${RULES[kind]}"\nid = "${id}"\nreason = "It was wrong."` };
}

/** The waiver that the branch's check offers for its one fault. */
async function offeredWaiver(team: Team, clone: Clone, fault: Fault): Promise<Waiver> {
  const { findings } = await team.checkBranch(clone);
  const offered = findings.find(({ rule, abi_id }) => rule === RULES[fault.kind] && abi_id === fault.id)?.waiver;
  if (!offered) throw new Error(`no finding offers a waiver for ${describe(fault)}`);
  return { ...fault, id: fault.id as string, toml: offered.replace(/^reason = .*/m, 'reason = "It was wrong."') };
}

/** Makes a change on a new branch, and lands its waiver. Other steps may land the change, or make a different one. */
const waive: Step = {
  name: "waive a change",
  weight: 4,
  async take(team, clone) {
    const known = team.knownTo(clone);
    const project = structuredClone(known.policy);
    const what = team.dice.pick([changeMeaning, changeMeaning, changeRow])(project, team, clone);
    const [fault, ...more] = ofBranch(known, { id: "", parents: [known.tip], project });
    if (!what || !fault || more.length > 0 || !RULES[fault.kind]) return false;
    team.checkOut(clone, team.dice.pick(TOPICS), known.tip);
    team.record(clone, project, what);
    const isBroad = team.dice.chance(0.3);
    const waiver = isBroad ? broadWaiver(fault) : await offeredWaiver(team, clone, fault);

    team.checkOut(clone, team.main, known.tip);
    const waived = { ...known.policy, waivers: [...known.policy.waivers, waiver] };
    if (!(await team.commit(clone, waived, `waive ${isBroad ? "all like" : "just"} ${describe(fault)}`))) return;
    await team.push(clone);
    if (clone.head.project !== waived || team.dice.chance(0.4)) return;
    if (await team.commit(clone, { ...project, waivers: waived.waivers }, what)) await team.push(clone);
  },
};

const setReleases: Edit = (project) => {
  project.releases = !project.releases;
  return `releases = ${project.releases}`;
};

const setReleased: Edit = ({ ledgers }, { dice }) => {
  const ledger = ledgers.find(({ released }) => !released) ?? dice.pick(ledgers);
  if (!ledger || ledger.damage) return undefined;
  ledger.released = !ledger.released;
  return `v${ledger.abi} has released = ${ledger.released}`;
};

/** A setting that names a branch or a commit is edited on the published branch, and may be mistyped. */
function naming(name: string, edit: Edit): Step {
  return {
    name,
    weight: 2,
    async take(team, clone) {
      switchTo(team, clone, team.main);
      const project = structuredClone(clone.head.project);
      const what = edit(project, team, clone);
      if (!what) return false;
      team.record(clone, project, what);
      await team.push(clone);
      return undefined;
    },
  };
}

const setPublished: Edit = (project, { dice, main }) => {
  project.published = dice.chance(0.4) ? "mian" : main;
  return `published = origin/${project.published}`;
};

const setStart: Edit = (project, team, clone) => {
  const start = team.dice.chance(0.3) ? undefined : team.dice.pick(firstParentLine(team.knownTo(clone).tip));
  project.start = start?.id ?? "0123456789abcdef0123456789abcdef01234567";
  return `start = ${short(start)}`;
};

export const policySteps = [
  waive,
  editing("set releases", 2, setReleases),
  editing("set released", 3, setReleased),
  naming("set published", setPublished),
  naming("set start", setStart),
];
