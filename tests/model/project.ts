// What one commit holds, as a plain value. The oracle reads these values, and the product reads the files made of them.

export interface Row {
  id: string;
  name: string;
  result: string;
  retired: boolean;
}

export interface Ledger {
  abi: number;
  released: boolean;
  rows: Row[];
  damage?: "deleted" | "garbled";
}

export interface Meaning {
  opcode: string;
  /** Externs and aliases. */
  symbols: string[];
}

export interface Entry extends Meaning {
  summary: string;
}

/** A broad waiver has no values, and excuses every change of its kind under its ID. */
export interface Waiver {
  kind: string;
  id: string;
  before?: string;
  after?: string;
  toml: string;
}

export interface Project {
  /** Folders. The root is empty or ends in a slash, and the other two lie in it. */
  root: string;
  catalogFolder: string;
  ledgerFolder: string;
  /** Oldest first. The entries belong to the last. */
  ledgers: Ledger[];
  entries: Record<string, Entry>;
  waivers: Waiver[];
  /** Whether `history.releases` lists the tags and the release branch. */
  releases: boolean;
  /** The branch that `history.published` names. */
  published?: string;
  start?: string;
  readme: string;
}

/** No step takes this one away, since a ledger with no rows is invalid. */
export const FIRST = "first";

export const newEntry = (opcode = "add"): Entry => ({ opcode, symbols: [], summary: "Combines two words." });
export const newRow = (id: string, name: string): Row => ({ id, name, result: "u32", retired: false });
export const lastLedger = ({ ledgers }: Project) => ledgers.at(-1) as Ledger;
export const byId = (a: Row, b: Row) => a.id.localeCompare(b.id);

export function nextId(rows: readonly Row[]) {
  const highest = Math.max(0, ...rows.map(({ id }) => Number(id.slice(1))));
  return `i${String(highest + 1).padStart(4, "0")}`;
}

export function firstProject(released: boolean): Project {
  return {
    root: "",
    catalogFolder: "catalog",
    ledgerFolder: "catalog",
    ledgers: [{ abi: 1, released, rows: [newRow("i0001", FIRST), newRow("i0002", "second")] }],
    entries: { [FIRST]: newEntry(), second: { ...newEntry("min"), symbols: ["extern_second"] } },
    waivers: [],
    releases: false,
    readme: "Hello.",
  };
}
