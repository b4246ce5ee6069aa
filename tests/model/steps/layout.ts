import { lastLedger, nextId, type Row } from "../project.js";
import { changeMeaning, changeRow } from "./entries.js";
import { type Edit, editing } from "./step.js";

/** A large change is a good place to hide a small one. */
function hiding(edit: Edit): Edit {
  return (project, team, clone) => {
    const what = edit(project, team, clone);
    const hidden = what && team.dice.chance(0.35) && team.dice.pick([changeMeaning, changeRow])(project, team, clone);
    return hidden ? `${what}, and ${hidden}` : what;
  };
}

const moveLedger: Edit = (project) => {
  project.ledgerFolder = project.ledgerFolder === "abi" ? project.catalogFolder : "abi";
  return `move the ledgers to ${project.ledgerFolder}`;
};

const moveCatalog: Edit = (project, { dice }) => {
  project.catalogFolder = project.catalogFolder === "isa" ? "catalog" : "isa";
  if (dice.chance(0.6)) project.ledgerFolder = project.catalogFolder;
  return `move the catalog to ${project.catalogFolder}, with the ledgers in ${project.ledgerFolder}`;
};

const moveProject: Edit = (project, { dice }) => {
  project.root = dice.pick(["", "gpu/", "libs/ptx/"].filter((root) => root !== project.root)) as string;
  return `move the project to ./${project.root}`;
};

/** The new ledger numbers the active rows afresh. */
const startAbi: Edit = (project, { dice }) => {
  const last = lastLedger(project);
  if (last.damage || last.abi > 2) return undefined;
  const rows: Row[] = [];
  for (const row of last.rows.filter(({ retired }) => !retired)) rows.push({ ...row, id: nextId(rows) });
  const ledger = { abi: last.abi + 1, released: dice.chance(0.6), rows };
  project.ledgers.push(ledger);
  return `start v${ledger.abi} with released = ${ledger.released}`;
};

export const layoutSteps = [
  editing("move the ledger", 2, hiding(moveLedger)),
  editing("move the catalog", 2, hiding(moveCatalog)),
  editing("move the project", 2, hiding(moveProject)),
  editing("start a new ABI", 2, hiding(startAbi)),
];
