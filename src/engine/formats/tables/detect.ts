import { stringify } from "smol-toml";
import { CannotCheck, InvalidInput } from "../../../core/errors.js";
import { groupBy } from "../../../core/group.js";
import { memoize } from "../../../core/memo.js";
import { decodeLoosely, plural } from "../../../core/text.js";
import { DATA_FORMATS, type TableSpec } from "../../ledger/table.js";
import { jsonTree } from "../../readers/data/json.js";
import { itemsIn } from "../../readers/data/rows.js";
import { tomlTree } from "../../readers/data/toml.js";
import { yamlTrees } from "../../readers/data/yaml.js";
import { formatOfExtension } from "../../readers/extensions.js";
import { type Guess, type Guesses, mostly } from "../../readers/guess.js";
import { NO_INCLUDES } from "../../readers/includes.js";
import { readerOf } from "../../readers/index.js";
import type { Item } from "../../readers/reading.js";
import { wordsOf } from "../../readers/roles.js";
import { guessData } from "./detection/data.js";
import { guessPattern } from "./detection/patterns.js";
import { MAX_TABLE_BYTES } from "./parse.js";

/** A `[[ledger]]` of a policy, as it is written. */
export type DetectedLedger = { path: string } & {
  -readonly [Key in keyof TableSpec]?: Key extends SingleKey ? string | string[] : Writable<TableSpec[Key]>;
};
type Writable<Value> = Value extends readonly string[] ? string[] : Value;

/** The keys whose one value needs no list around it. */
const SINGLE_KEYS = ["rows", "id", "name", "aliases"] as const;
type SingleKey = (typeof SINGLE_KEYS)[number];

/**
 * Works out from one version of a file how its tables are read. `wanted` names tables that it might pass over. Throws
 * `CannotCheck` if it cannot tell. It never ignores what it cannot read: that is for a person to decide.
 */
export function detectTables(
  bytes: Uint8Array,
  path: string,
  wanted: readonly string[] = [],
  ledgerPath = path,
): DetectedLedger {
  try {
    const text = decodeLoosely(bytes, path, MAX_TABLE_BYTES);
    // A data file is parsed once, however many readings of it are tried.
    const read = memoize((guess: Guess) => {
      const spec = { ...guess, tables: wanted };
      return guess.documents
        ? itemsIn(guess.documents, spec)
        : readerOf(guess, path).read(text, path, spec, NO_INCLUDES);
    });
    const { sure, candidates } = guess(text, path, wanted);
    // A language needs no description.
    if (sure && !sure.documents && !sure.row) return asEntry(ledgerPath, sure);
    const items = sure ? read(sure) : [];
    if (!sure || !isFair(sure, items)) throw cannotTell(path, candidates, read);
    return asEntry(ledgerPath, { ...sure, shared_ids: sharesIds(items) || undefined });
  } catch (error) {
    throw error instanceof InvalidInput ? new CannotCheck(error.fault) : error;
  }
}

const FEW_FLAWS = 5;

/** A few bad rows are findings. But a pattern is only a guess, and one that leaves much unread is a wrong one. */
function isFair({ format }: Guess, items: readonly Item[]): boolean {
  const flaws = items.filter(({ flaw }) => flaw).length;
  return flaws < items.length && (format !== "pattern" || flaws <= Math.max(FEW_FLAWS, items.length / 10));
}

type Read = (guess: Guess) => Item[];

function guess(text: string, path: string, wanted: readonly string[]): Guesses {
  const format = formatOfExtension(path);
  if (format === "json") return guessData(jsonTree(text, path), format, wanted);
  if (format === "yaml") return guessData(yamlTrees(text, path), format, wanted);
  if (format === "toml") return guessData(tomlTree(text, path), format, wanted);
  return format ? { sure: { format }, candidates: [] } : guessPattern(text);
}

/**
 * Two rows with one ID are the very fault that is looked for, unless there are several, and they are named alike. A file
 * with a field for aliases may once have given them as rows.
 */
function sharesIds(items: readonly Item[]): boolean {
  const rows = items.filter(({ id, beside }) => id !== undefined && !beside);
  const shared = [...groupBy(rows, ({ table, id }) => `${table} ${id}`).values()].filter((same) => same[1]);
  const areAlike = ([first, second]: Item[]): boolean => {
    const [one, other] = [wordsOf(first?.name ?? ""), wordsOf(second?.name ?? "")];
    return one.length > 1 && mostly(one, (word) => other.includes(word));
  };
  return (
    rows.some(({ aliases }) => aliases?.length) ||
    (shared.length >= 3 && shared.filter(areAlike).length * 2 >= shared.length)
  );
}

function asEntry(path: string, { documents: _documents, ...spec }: TableSpec & Guess): DetectedLedger {
  const entry: Record<string, unknown> = { path };
  for (const [key, value] of Object.entries(spec)) {
    const isSingle = SINGLE_KEYS.some((single) => single === key) && Array.isArray(value) && value.length === 1;
    const isImplied = key === "format" && value === formatOfExtension(path) && !DATA_FORMATS.includes(value as string);
    if (value !== undefined && !isImplied) entry[key] = isSingle ? value[0] : value;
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
  const isData = format !== undefined && DATA_FORMATS.includes(format);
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
