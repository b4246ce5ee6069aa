import { isDeepStrictEqual } from "node:util";
import { byId, type Ledger, nextId, type Project, type Row } from "./project.js";

/**
 * A three-way merge, as a person would finish it. `winner` has its way in every conflict, and keeps its IDs. Merges,
 * rebases, reverts and backports are all this, with different bases.
 */
export function resolve(base: Project, winner: Project, loser: Project): Project {
  const field = <Key extends keyof Project>(key: Key) => choose(base[key], winner[key], loser[key]);
  const entries = mergeBy(([name]) => name, ...sides([base, winner, loser], ({ entries }) => Object.entries(entries)));
  return structuredClone({
    root: field("root"),
    catalogFolder: field("catalogFolder"),
    ledgerFolder: field("ledgerFolder"),
    ledgers: mergeLedgers(base.ledgers, winner.ledgers, loser.ledgers),
    entries: Object.fromEntries(entries),
    waivers: mergeBy(({ toml }) => toml, base.waivers, winner.waivers, loser.waivers),
    releases: field("releases"),
    published: field("published"),
    start: field("start"),
    readme: field("readme"),
  });
}

type Three<T> = [base: T, winner: T, loser: T];

const sides = <T, Part>(three: Three<T>, part: (side: T) => Part) => three.map(part) as Three<Part>;
const choose = <T>(base: T, winner: T, loser: T) => (isDeepStrictEqual(base, winner) ? loser : winner);

function mergeBy<T>(keyOf: (item: T) => unknown, ...lists: Three<T[]>): T[] {
  const keys = new Set([...lists[1], ...lists[2]].map(keyOf));
  return [...keys].flatMap((key) => {
    const chosen = choose(...sides(lists, (list) => list.find((item) => keyOf(item) === key)));
    return chosen === undefined ? [] : [chosen];
  });
}

function mergeLedgers(...lists: Three<Ledger[]>): Ledger[] {
  return mergeBy(({ abi }) => abi, ...lists).map((chosen) => {
    const [base, winner, loser] = sides(lists, (list) => list.find(({ abi }) => abi === chosen.abi));
    if (!base || !winner || !loser) return chosen;
    return {
      abi: chosen.abi,
      released: choose(base.released, winner.released, loser.released),
      rows: mergeRows(base.rows, winner.rows, loser.rows),
      damage: choose(base.damage, winner.damage, loser.damage),
    };
  });
}

/** Of two rows with one ID, the loser's takes the next free one. */
function mergeRows(base: Row[], winner: Row[], loser: Row[]): Row[] {
  const merged = mergeBy(({ name }) => name, base, winner, loser);
  const wins = (row: Row) => winner.some(({ id, name }) => id === row.id && name === row.name);
  const rows = merged.filter(wins);
  for (const row of merged.filter((row) => !wins(row))) {
    const taken = rows.some(({ id }) => id === row.id);
    rows.push(taken ? { ...row, id: nextId([...merged, ...rows]) } : row);
  }
  return rows.sort(byId);
}
