// A project as plain values, and the files that it is written as.
import { stringify } from "smol-toml";

/** `abi` is in our own format, `header` holds enums, and `data` is JSON. */
export type LedgerKey = "abi" | "header" | "data";

export interface Row {
  /** The table's first name, which stays its key when it is renamed. */
  table: string;
  /** In a positional table, only the order. */
  id: number;
  name: string;
  aliases: string[];
  /** The pinned field, or the signature's result. */
  field: string;
  status: "active" | "tombstone" | "provisional" | "placeholder";
  meaning?: string;
}

export interface Waiver {
  rule: string;
  id: string;
  before: string;
  after: string;
}

export interface Project {
  rows: Row[];
  /** By table key. A table that is not here has vanished. */
  tableNames: Record<string, string>;
  /** By ledger: how often its file has moved. */
  moves: Partial<Record<LedgerKey, number>>;
  listed: LedgerKey[];
  ignored: string[];
  counters: string[];
  start?: Commit;
  waivers: Waiver[];
}

export interface Commit {
  id: string;
  parents: Commit[];
  project: Project;
  /** Itself too. */
  ancestors: Set<Commit>;
}

/** What stays the same for a whole sequence. */
export interface Habits {
  ledgers: LedgerKey[];
  removal: boolean;
  sharedIds: boolean;
}

export const TABLES: Record<LedgerKey, string[]> = { abi: ["abi"], header: ["Op", "Slot"], data: ["ops", "kinds"] };
export const POSITIONAL = "Slot";
export const COUNTER = "SlotsSoFar";

export const abiId = (id: number) => `i${String(id).padStart(4, "0")}`;

/** A ledger's rows as its file has them, the counter too. */
export function rowsInFile({ rows, tableNames }: Project, ledger: LedgerKey): Row[] {
  return TABLES[ledger]
    .filter((table) => table in tableNames)
    .flatMap((table) => {
      const own = rows.filter((row) => row.table === table).sort((a, b) => a.id - b.id);
      if (table !== POSITIONAL) return own;
      return [...own, { ...own[0], name: COUNTER, aliases: [] }].map((row, id) => ({ ...row, id }));
    });
}

function pathOf({ moves }: Project, ledger: LedgerKey) {
  const folder = "moved/".repeat(moves[ledger] ?? 0);
  return { abi: `${folder}abi-v1.toml`, header: `ops${moves.header ?? ""}.h`, data: `${folder}ids.json` }[ledger];
}

const WRITERS: Record<LedgerKey, (tables: [name: string, rows: Row[]][]) => string> = {
  abi: ([[, rows]]) =>
    `schema = 1\nintrinsic_abi = 1\n${rows
      .map(
        ({ id, status, name, field }) =>
          `\n[[entry]]\nabi_id = "${abiId(id)}"\nstatus = "${status}"\ncatalog_id = "${name}"\noperation_key = "op.${name}"\nraw_rust_signature = { safe = true, arguments = [], result = "${field}" }\n`,
      )
      .join("")}`,
  header: (tables) =>
    tables
      .map(([table, rows]) => {
        const items = rows.flatMap((row) => [
          row.table === POSITIONAL ? row.name : `${row.name} = ${row.id}`,
          ...row.aliases.map((alias) => `${alias} = ${row.name}`),
        ]);
        return `enum ${table} { ${items.join(", ")} };\n`;
      })
      .join(""),
  data: (tables) =>
    JSON.stringify(
      tables.map(([kind, rows]) => ({
        kind,
        rows: rows.map(({ id, name, aliases, field, status }) => ({
          id,
          name,
          aliases,
          type: field,
          provisional: status === "provisional",
        })),
      })),
    ),
};

const KEYS: Record<LedgerKey, object> = {
  abi: {},
  header: { format: "enum" },
  data: {
    rows: "[kind].rows[]",
    id: "id",
    name: "name",
    aliases: "aliases",
    pinned: ["type"],
    provisional: ["provisional = true"],
  },
};

export const MEANINGS = "meanings.json";

export function filesOf(project: Project, { ledgers, removal, sharedIds }: Habits): Record<string, string> {
  const { tableNames, listed, ignored, counters, start, waivers } = project;
  const files: Record<string, string> = {};
  for (const ledger of ledgers) {
    const rows = rowsInFile(project, ledger);
    const tables = TABLES[ledger].filter((table) => table in tableNames);
    files[pathOf(project, ledger)] = WRITERS[ledger](
      tables.map((table) => [tableNames[table], rows.filter((row) => row.table === table)]),
    );
  }
  const entries = project.rows.filter((row) => row.table === "abi" && row.status === "active");
  if (ledgers.includes("abi"))
    files[MEANINGS] = JSON.stringify(entries.map(({ name, meaning }) => [`op.${name}`, meaning]));
  const entry = (ledger: LedgerKey) => ({
    path: pathOf(project, ledger),
    ...KEYS[ledger],
    ...(ledger !== "abi" && { ignore: ignored, counters, removal, shared_ids: sharedIds && ledger === "header" }),
  });
  files["policy/policy.toml"] = stringify({
    schema: 1,
    history: { published: ["main"], releases: ["v*", "release/*"], start: start?.id },
    ledger: ledgers.filter((ledger) => listed.includes(ledger)).map(entry),
    waiver: waivers.map((waiver) => ({ ...waiver, reason: "It is meant." })),
  });
  return files;
}
