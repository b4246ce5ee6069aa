import { stringify } from "smol-toml";
import { CannotCheck, InvalidInput } from "../../../../core/errors.js";
import { memoize } from "../../../../core/memo.js";
import { didYouMean } from "../../../../core/near.js";
import { decodeText, plural } from "../../../../core/text.js";
import type { TableSpec } from "../../table.js";
import { jsonTree, quickJsonTree } from "./data/json.js";
import { itemsIn } from "./data/rows.js";
import { tomlTree } from "./data/toml.js";
import { yamlTrees } from "./data/yaml.js";
import { guessData } from "./detection/data.js";
import type { Guess, Guesses } from "./detection/guess.js";
import { habitsOf } from "./detection/habits.js";
import { countRows, DEFINE, guessPattern } from "./detection/patterns.js";
import { formatOfExtension } from "./extensions.js";
import { MAX_TABLE_BYTES } from "./parse.js";
import { READERS } from "./readers.js";
import type { Item } from "./reading.js";
import { anyGlob } from "./selectors.js";

/** A `[[ledger]]` of a policy, as it is written. */
export type DetectedLedger = { path: string } & {
  -readonly [Key in keyof TableSpec]?: Key extends SingleKey ? string | string[] : Writable<TableSpec[Key]>;
};
type Writable<Value> = Value extends readonly string[] ? string[] : Value;

/** The keys whose one value needs no list around it. */
const SINGLE_KEYS = ["rows", "id", "name", "aliases"] as const;
type SingleKey = (typeof SINGLE_KEYS)[number];

/**
 * Works out from one version of a file how its tables are read. `wanted` chooses among them; none means all. Throws
 * `CannotCheck` if it cannot tell. It never ignores what it cannot read: that is for a person to decide.
 */
export function detectTables(bytes: Uint8Array, path: string, wanted: readonly string[] = []): DetectedLedger {
  try {
    const text = decodeText(bytes, path, MAX_TABLE_BYTES);
    const read = readerOf(text, path, wanted);
    const { sure, candidates } = guess(text, path, wanted, read);
    const items = sure ? read(sure) : [];
    if (!sure || !isFair(sure, items)) throw cannotTell(path, candidates, read);
    const tables = wanted.length > 0 ? wanted : undefined;
    return asEntry(path, { ...sure, tables, ...habitsOf(chosen(items, path, wanted)) });
  } catch (error) {
    throw error instanceof InvalidInput ? new CannotCheck(error.fault) : error;
  }
}

const FEW_FLAWS = 5;

/** A few bad rows are findings. But a pattern is only a guess, and one that leaves much unread is a wrong one. */
function isFair({ format }: Guess, items: readonly Item[]): boolean {
  const flaws = items.filter(({ id }) => id === undefined).length;
  return flaws < items.length && (format !== "pattern" || flaws <= Math.max(FEW_FLAWS, items.length / 10));
}

type Read = (guess: Guess) => Item[];

/** A data file is parsed once, however many readings of it are tried. Any `counters` bring in what is beside a table. */
function readerOf(text: string, path: string, tables: readonly string[]): Read {
  return memoize((guess: Guess) => {
    const spec = { ...guess, tables, counters: [] };
    return guess.documents ? itemsIn(guess.documents, spec) : READERS[guess.format].read(text, path, spec);
  });
}

function guess(text: string, path: string, wanted: readonly string[], read: Read): Guesses {
  const format = formatOfExtension(path) ?? formatOfContent(text);
  if (format === "json") return guessData(quickJsonTree(text, path) ?? jsonTree(text, path), format, wanted);
  if (format === "yaml") return guessData(yamlTrees(text, path), format, wanted);
  if (format === "toml") return guessData(tomlTree(text, path), format, wanted);
  return (format && guessSource(text, wanted, read)) ?? guessPattern(text);
}

function formatOfContent(text: string): TableSpec["format"] | undefined {
  if (/^\s*(\{\s*"|\[\s*[{"])/.test(text.slice(0, 1000))) return "json";
  if (/^(%YAML|---\n)/.test(text)) return "yaml";
  return /\benum(?: class)? \w+[^\n{;]{0,40}\n?\{[^{};]*\}/.test(text) ? "enum" : undefined;
}

/** A header's tables are its enums, or else its structs, unless it is mostly a list of macros. */
function guessSource(text: string, wanted: readonly string[], read: Read): Guesses | undefined {
  const enums: Guess = { format: "enum" };
  const structs: Guess = { format: "struct", pinned: ["type"] };
  const isWanted = anyGlob(wanted.length > 0 ? wanted : ["*"]);
  const macros = wanted.length > 0 ? 0 : countRows(text, DEFINE);
  for (const sure of [enums, structs]) {
    const items = read(sure).filter(({ table }) => isWanted(table));
    const areMembers = items.every(({ field }) => field?.("type").length !== 0);
    if (items.length * 4 > macros) return { sure: areMembers ? structs : sure, candidates: [] };
  }
  if (wanted.length === 0) return undefined;
  return { sure: read(enums).length > 0 ? enums : structs, candidates: [] };
}

function chosen(items: readonly Item[], path: string, wanted: readonly string[]): readonly Item[] {
  const tables = [...new Set(items.map(({ table }) => table))];
  const missing = wanted.find((glob) => !tables.some(anyGlob([glob])));
  if (missing !== undefined) {
    const help = didYouMean(missing, tables, `its tables are: ${tables.join(", ")}`);
    throw new CannotCheck({ path, message: `the file has no table named ${missing}`, help });
  }
  const isWanted = anyGlob(wanted);
  return wanted.length > 0 ? items.filter(({ table }) => isWanted(table)) : items;
}

function asEntry(path: string, { documents: _documents, ...spec }: TableSpec & Guess): DetectedLedger {
  const entry: Record<string, unknown> = { path };
  for (const [key, value] of Object.entries(spec)) {
    const isSingle = SINGLE_KEYS.some((single) => single === key) && Array.isArray(value) && value.length === 1;
    if (value !== undefined) entry[key] = isSingle ? value[0] : value;
  }
  return entry as DetectedLedger;
}

const MAX_CANDIDATES = 10;
const EXAMPLE: Guess = { format: "pattern", row: String.raw`(?<name>\w+) = (?<id>\d+)` };

function cannotTell(path: string, all: readonly Guess[], read: Read): CannotCheck {
  const sizes = new Map(
    all.map((guess) => [guess, read(guess).filter(({ id, beside }) => id !== undefined && !beside).length]),
  );
  const candidates = all.toSorted((a, b) => (sizes.get(b) ?? 0) - (sizes.get(a) ?? 0)).slice(0, MAX_CANDIDATES);
  const format = formatOfExtension(path);
  const isData = format !== undefined && format !== "enum";
  const example = candidates[0] ?? (isData ? { format, rows: ["ops[]"], id: ["id"], name: ["name"] } : EXAMPLE);
  const described = candidates.map((candidate) => {
    const where = candidate.rows?.[0] ?? candidate.row;
    const ids = candidate.rows && `, with ${candidate.id ? `\`${candidate.id[0]}\`` : "positions"} as IDs`;
    return `candidate: ${where}${ids ?? ""} (${plural(sizes.get(candidate) ?? 0, "row")})`;
  });
  const policy = stringify({ schema: 1, ledger: [asEntry(path, example)] });
  return new CannotCheck({
    path,
    message:
      candidates.length > 0
        ? "cannot tell which of these are the file's rows and IDs"
        : "found no table of IDs in the file",
    excerpt: [...described, ...(described.length > 0 ? [""] : []), ...policy.trimEnd().split("\n")],
    help: "save a policy like this one as policy/policy.toml, correct it, and run: intrinsic-ledger audit",
  });
}
