import { parseTables } from "../../src/engine/formats/tables/parse.js";
import type { Ledger } from "../../src/engine/ledger/model.js";
import { resolveTableSpec } from "../../src/engine/policy/table-spec.js";
import type { TableLedger } from "../../src/engine/readers/layout.js";

export const layoutOf = (ledger: Ledger) => (ledger as TableLedger).layout();

/** A policy's keys, as the readers take them. */
export const specOf = (path: string, keys: object) =>
  resolveTableSpec({ path, ...keys }, (_key, message) => new Error(message));

/** Reads a file's tables, and describes what was found. `included` has the files that it may name. */
export function readTables(
  path: string,
  text: string | Uint8Array,
  keys: object = {},
  included: Record<string, string> = {},
) {
  const include = (name: string) => (name in included ? { path: name, text: included[name] } : undefined);
  const parsed = parseTables(Buffer.from(text), path, specOf(path, keys), undefined, include);
  const ledger = parsed.ledger ?? parsed.partial?.ledger;
  const slice = ({ start, end }) => text.slice(start, end);
  const describe = ({ span, id }) => [slice(span), id.kind === "written" ? slice(id.span) : id.kind];
  return {
    parsed,
    ledger,
    /** Each as `TABLE/NAME=ID`, with its aliases after it. */
    rows: (ledger?.rows ?? []).map((row) => [`${row.table}/${row.catalogId}=${row.abiId}`, ...row.aliases].join(" ")),
    faults: parsed.faults.map(({ line, message }) => `${line}: ${message}`),
    /** Each as `NAME: WHY`. */
    unguarded: () => ledger.unguarded().flatMap(({ names, why }) => names.map((name) => `${name}: ${why}`)),
    /** The text of each row, and of its ID. */
    places: () => layoutOf(ledger).rows.map(describe),
    counters: () => layoutOf(ledger).counters.map((counter) => [counter.value, ...describe(counter)]),
  };
}

/** One small file in each format, with its policy. */
export const SAMPLES: [path: string, text: string, keys: object][] = [
  [
    "ops.json",
    '{\n  "max_id": 16,\n  "ops": [\n    { "id": 1, "name": "add" },\n    {\n      "id": "0x10",\n      "name": "mul"\n    }\n  ]\n}\n',
    { rows: "ops[]", id: "id", name: "name", counters: ["max_id"] },
  ],
  [
    "ops.yaml",
    "ops:\n  # Arithmetic\n  - id: 1\n    name: add # the first\n\n  - id: '0x10'\n    name: mul\nmax_id: 16\n",
    { rows: "ops[]", id: "id", name: "name", counters: ["max_id"] },
  ],
  [
    "ops.toml",
    'max_id = 16\n\n[[ops]]\nid = 1\nname = "add" # the first\n\n[[ops]]\nid = 0x10\nname = "mul"\n',
    { rows: "ops[]", id: "id", name: "name", counters: ["max_id"] },
  ],
  [
    "ops.h",
    "#define BIT(n) (1 << (n))\nenum ops {\n  add = 1, // the first\n#if 1\n  mul [[deprecated]] = BIT(4),\n#endif\n  max_id = 16\n};\n",
    { format: "enum", counters: ["max_id"] },
  ],
  [
    "ops.fbs",
    "enum ops : byte {\n  add = 1,\n  /// Twice\n  mul = 16 (deprecated),\n  max_id = 16\n}\n",
    { counters: ["max_id"] },
  ],
  [
    "ops.lua",
    'ops = {\n  ["add"] = 1, -- the first\n  ["mul"] = 0x10,\n  ["max_id"] = 16\n}\n',
    { row: String.raw`(?<table>\w+) = \{|\["(?<name>\w+)"\] = (?<id>\w+)`, counters: ["max_id"] },
  ],
];
