// What people do to a project in one commit, rightly or wrongly.
import type { Dice } from "./dice.js";
import { COUNTER, type Habits, type LedgerKey, POSITIONAL, type Project, type Row, TABLES } from "./project.js";

export interface Scene {
  dice: Dice;
  habits: Habits;
  /** A copy, to be changed. */
  project: Project;
  ledger: LedgerKey;
  table: string;
  /** One of the table's rows that may be edited, if it has any. */
  row: Row | undefined;
  /** Every such row of the table that any commit has had. */
  known: Row[];
  fresh(): string;
}

/** Each table has rows that nobody edits, by which it is known again under another name. */
const ANCHORS = 4;
const MOST_ROWS = 2 * ANCHORS - 1;
export const isAnchor = ({ name }: Row) => name.includes("_anchor");

export function firstProject({ ledgers }: Habits, dice: Dice): Project {
  const tables = ledgers.flatMap((ledger) => TABLES[ledger]);
  const rows = tables.flatMap((table) =>
    Array.from({ length: ANCHORS + 2 }, (_, n) =>
      newRow(table, n + 1, `${table.toLowerCase()}_${n < ANCHORS ? "anchor" : "old"}${n}`),
    ),
  );
  const tableNames = Object.fromEntries(tables.map((table) => [table, table]));
  return {
    rows,
    tableNames,
    moves: {},
    listed: ledgers,
    ignored: [],
    counters: dice.chance(0.8) ? [COUNTER] : [],
    waivers: [],
  };
}

function newRow(table: string, id: number, name: string): Row {
  return { table, id, name, aliases: [], field: "u32", status: "active", meaning: "add" };
}

const namesOf = ({ name, aliases }: Row) => [name, ...aliases];
const nextId = ({ rows }: Project, table: string) =>
  Math.max(...rows.filter((row) => row.table === table).map(({ id }) => Math.ceil(id))) + 1;
const someId = ({ dice, project, table }: Scene) =>
  dice.chance(0.5) ? nextId(project, table) + dice.pick([0, 1]) : dice.pick([5, 6, 7, 8]);
const someName = ({ dice, known, fresh }: Scene) => (dice.chance(0.3) && dice.pick(known)?.name) || fresh();

/** Whether the model can write the project: names stand once, and so do the IDs of our own ledger. */
export function isWritable({ rows }: Project) {
  const names = rows.flatMap(namesOf);
  const ids = rows
    .filter(({ table }) => table === "abi" || table === POSITIONAL)
    .map(({ table, id }) => `${table} ${id}`);
  const isSmall = Object.values(TABLES)
    .flat()
    .every((table) => rows.filter((row) => row.table === table).length <= MOST_ROWS);
  return isSmall && new Set(names).size === names.length && new Set(ids).size === ids.length;
}

function toggle<T>(list: T[], item: T) {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}

/** Each gives false where it does not apply. */
export const EDITS: Record<string, [weight: number, edit: (scene: Scene) => unknown]> = {
  add: [10, ({ project, table, fresh }) => project.rows.push(newRow(table, nextId(project, table), fresh()))],
  "add anywhere": [
    4,
    (scene) =>
      scene.project.rows.push(
        newRow(scene.table, someId(scene) - (scene.table === POSITIONAL ? 0.5 : 0), someName(scene)),
      ),
  ],
  remove: [6, ({ project, row }) => row && project.rows.splice(project.rows.indexOf(row), 1)],
  rename: [4, (scene) => scene.row && Object.assign(scene.row, { name: someName(scene) })],
  "rename with an alias": [
    3,
    (scene) =>
      scene.row &&
      scene.ledger !== "abi" &&
      scene.table !== POSITIONAL &&
      Object.assign(scene.row, { name: someName(scene), aliases: namesOf(scene.row) }),
  ],
  "drop an alias": [5, ({ row }) => row?.aliases.pop()],
  renumber: [4, (scene) => scene.row && Object.assign(scene.row, { id: someId(scene) })],
  "change a field": [
    3,
    ({ row, ledger, dice }) =>
      row && ledger !== "header" && Object.assign(row, { field: dice.pick(["u32", "u64", "f32"]) }),
  ],
  "change a meaning": [
    4,
    ({ row, ledger, dice }) =>
      row && ledger === "abi" && Object.assign(row, { meaning: dice.pick(["add", "sub", "min"]) }),
  ],
  "change a status": [
    3,
    ({ row, ledger }) =>
      row &&
      ledger !== "header" &&
      Object.assign(row, {
        status: row.status !== "active" ? "active" : ledger === "abi" ? "tombstone" : "provisional",
      }),
  ],
  "bring back or backport": [
    8,
    ({ project, known, dice }) => {
      const old = dice.pick(known);
      const isInTheWay = (row: Row) =>
        row.table === old.table && (row.id === old.id || namesOf(row).some((name) => namesOf(old).includes(name)));
      project.rows = [...project.rows.filter((row) => !isInTheWay(row)), structuredClone(old)];
      return true;
    },
  ],
  "rename a table": [
    2,
    ({ project, table, ledger, fresh }) =>
      ledger !== "abi" && table !== "kinds" && Object.assign(project.tableNames, { [table]: `Table_${fresh()}` }),
  ],
  "drop or restore a table": [
    1,
    ({ project: { tableNames }, ledger }) =>
      ledger === "data" &&
      ("kinds" in tableNames ? delete tableNames.kinds : Object.assign(tableNames, { kinds: "kinds" })),
  ],
  "move a file": [2, ({ project: { moves }, ledger }) => Object.assign(moves, { [ledger]: (moves[ledger] ?? 0) + 1 })],
  "ignore a row": [
    2,
    ({ project, row, ledger }) =>
      row && ledger !== "abi" && Object.assign(project, { ignored: toggle(project.ignored, row.name) }),
  ],
  "call a row a counter": [
    1,
    ({ project, ledger }) =>
      ledger === "header" && Object.assign(project, { counters: toggle(project.counters, COUNTER) }),
  ],
  "drop or list a file": [
    5,
    ({ project, ledger, habits }) =>
      ledger !== "abi" &&
      ledger !== habits.ledgers[0] &&
      Object.assign(project, { listed: toggle(project.listed, ledger) }),
  ],
};

/** Merges row by row. Where both sides took an ID, whoever merges keeps one side's row or both, or mends it properly. */
export function mergeProjects(base: Project, ours: Project, theirs: Project, dice: Dice): Project {
  const same = (one: unknown, other: unknown) =>
    one === other ||
    (!(one as { ancestors?: unknown })?.ancestors &&
      !(other as { ancestors?: unknown })?.ancestors &&
      JSON.stringify(one) === JSON.stringify(other));
  const merge = <T>(of: (project: Project) => T) =>
    same(of(ours), of(base)) || (!same(of(theirs), of(base)) && dice.chance(0.5)) ? of(theirs) : of(ours);
  const names = new Set([...ours.rows, ...theirs.rows].map(({ name }) => name));
  const rows = structuredClone(
    [...names].flatMap((name) => merge((project) => project.rows.find((row) => row.name === name)) ?? []),
  );
  const merged: Project = {
    rows,
    tableNames: merge(({ tableNames }) => tableNames),
    moves: merge(({ moves }) => moves),
    listed: merge(({ listed }) => listed),
    ignored: merge(({ ignored }) => ignored),
    counters: merge(({ counters }) => counters),
    start: merge(({ start }) => start),
    waivers: [...ours.waivers, ...theirs.waivers.filter((waiver) => !ours.waivers.some((own) => same(own, waiver)))],
  };
  for (const row of [...rows]) {
    const rival = merged.rows.find((other) => other !== row && other.table === row.table && other.id === row.id);
    if (!rival || !merged.rows.includes(row)) continue;
    const loser = dice.pick([row, rival]);
    const way = dice.pick(["renumber", "renumber", "drop", "both"]);
    if (way === "renumber") loser.id = nextId(merged, row.table);
    if (way === "drop") merged.rows.splice(merged.rows.indexOf(loser), 1);
  }
  return merged;
}
