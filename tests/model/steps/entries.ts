import { FIRST, lastLedger, newEntry, newRow, nextId, type Project, type Row } from "../project.js";
import type { Team } from "../team.js";
import { type Edit, editing, type Step, share, switchToAny } from "./step.js";

const OPCODES = ["add", "sub", "min", "max"] as const;

/** Half the time it is the newest row, so that one ID meets several steps. */
function pickRow(rows: readonly Row[], { dice }: Team) {
  return dice.chance(0.5) ? rows.at(-1) : dice.pick(rows);
}

function pickEntry(project: Project, team: Team) {
  const rows = lastLedger(project).rows.filter(({ name }) => project.entries[name]);
  const row = pickRow(rows, team);
  const entry = row && project.entries[row.name];
  return row && entry && { label: `${row.id} ${row.name}`, entry };
}

const add: Edit = (project, team) => {
  const { rows } = lastLedger(project);
  const row = newRow(nextId(rows), `op${team.fresh()}`);
  rows.push(row);
  project.entries[row.name] = newEntry(team.dice.pick(OPCODES));
  return `add ${row.id} ${row.name} as ${project.entries[row.name]?.opcode}`;
};

const retire: Edit = (project, team) => {
  const active = lastLedger(project).rows.filter(({ name, retired }) => name !== FIRST && !retired);
  const row = team.dice.pick(active);
  if (!row) return undefined;
  row.retired = true;
  delete project.entries[row.name];
  return `retire ${row.id} ${row.name}`;
};

export const changeRow: Edit = (project, team) => {
  const ledger = team.dice.pick(project.ledgers) ?? lastLedger(project);
  const others = ledger.rows.filter(({ name }) => name !== FIRST);
  const row = pickRow(others, team);
  if (!row) return undefined;
  const label = `v${ledger.abi} ${row.id} ${row.name}`;
  if (row.retired && team.dice.chance(0.7)) {
    row.retired = false;
    project.entries[row.name] ??= newEntry();
    return `revive ${label}`;
  }
  if (team.dice.chance(0.4)) {
    ledger.rows = ledger.rows.filter((other) => other !== row);
    delete project.entries[row.name];
    return `remove ${label}`;
  }
  row.result = team.dice.pick(["u32", "i32", "u64"].filter((result) => result !== row.result)) as string;
  return `make ${label} return ${row.result}`;
};

export const changeMeaning: Edit = (project, team) => {
  const { label, entry } = pickEntry(project, team) ?? {};
  if (!entry) return undefined;
  if (entry.symbols.length > 0 && team.dice.chance(0.5)) return `drop ${entry.symbols.pop()} from ${label}`;
  entry.opcode = team.dice.pick(OPCODES.filter((opcode) => opcode !== entry.opcode)) as string;
  return `make ${label} ${entry.opcode}`;
};

const changeHarmlessly: Edit = (project, team) => {
  const { label, entry } = pickEntry(project, team) ?? {};
  if (!entry || team.dice.chance(0.2)) {
    project.readme = `Version ${team.fresh()}.`;
    return "edit the README";
  }
  if (team.dice.chance(0.3)) {
    entry.summary = `Wording ${team.fresh()}.`;
    return `reword ${label}`;
  }
  entry.symbols.push(`${team.dice.pick(["extern", "alias"])}_${team.fresh()}`);
  return `give ${label} ${entry.symbols.at(-1)}`;
};

const damage: Edit = (project, team, clone) => {
  const { released } = team.knownTo(clone).account;
  const ledger = team.dice.pick(project.ledgers.filter((each) => each.released && released.includes(each.abi)));
  if (!ledger || ledger.damage) return undefined;
  ledger.damage = team.dice.pick(["deleted", "garbled"] as const);
  return `v${ledger.abi} is ${ledger.damage}`;
};

const mend: Edit = ({ ledgers }) => {
  const ledger = ledgers.find((each) => each.damage);
  if (!ledger) return undefined;
  ledger.damage = undefined;
  return `mend v${ledger.abi}`;
};

/** The shard in one commit and the row in the next, or the other way round. */
const split: Step = {
  name: "split a change over commits",
  weight: 5,
  async take(team, clone) {
    switchToAny(team, clone);
    const before = clone.head.project;
    const after = structuredClone(before);
    const what = team.dice.pick([add, add, retire])(after, team, clone);
    if (!what) return false;
    const part = team.dice.pick(["entries", "ledgers"] as const);
    if (!(await team.commit(clone, { ...before, [part]: after[part] }, `only the ${part} of: ${what}`))) return;
    if (team.dice.chance(0.3)) await team.push(clone);
    if (clone.head.project[part] !== after[part]) return;
    return (await team.commit(clone, after, "the rest")) ? share(team, clone) : undefined;
  },
};

export const entrySteps = [
  editing("add an entry", 12, add),
  editing("retire an entry", 4, retire),
  editing("change a row", 5, changeRow),
  editing("change a meaning", 8, changeMeaning),
  editing("make a harmless change", 4, changeHarmlessly),
  editing("damage or mend a ledger", 1, damage),
  editing("damage or mend a ledger", 15, mend),
  split,
];
