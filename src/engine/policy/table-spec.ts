import { posix } from "node:path";
import { CannotCheck } from "../../core/errors.js";
import { isGlob } from "../ledger/paths.js";
import type { LedgerFile } from "../ledger/table.js";
import { DATA_FORMATS as DATA, type TableSpec } from "../ledger/table.js";
import { stepsOf } from "../readers/data/path.js";
import { formatOfExtension } from "../readers/extensions.js";
import { groupNames } from "../readers/pattern/matches.js";
import type { LedgerEntry } from "./schema.js";

/** Makes the error for one of the entry's keys. */
type Refusal = (key: string, message: string, help: string) => Error;

/** The keys that only some formats have. */
const FORMATS_OF_KEY: Partial<Record<keyof TableSpec, readonly string[]>> = {
  rows: [...DATA, "xml"],
  id: [...DATA, "csv", "xml", "c", "tablegen"],
  name: [...DATA, "csv", "xml", "c", "tablegen"],
  aliases: [...DATA, "csv", "xml", "pattern"],
  row: ["pattern"],
};

/** What a `[[ledger]]` says of another project's tables; `undefined` if neither a key nor its path says that it has any. */
export function resolveTableSpec(entry: LedgerEntry, refuse: Refusal): TableSpec | undefined {
  const { path, released: _released, accepted_until: _until, ...keys } = entry;
  const given = Object.keys(keys).filter((key) => keys[key as keyof typeof keys] !== undefined);
  const format = keys.format ?? (keys.row === undefined ? formatOfExtension(path) : "pattern");
  if (given.length === 0 && !isGlob(path) && (!format || DATA.includes(format))) return undefined;
  if (!format) {
    const message = `the format of ${posix.basename(path)} cannot be told from its name`;
    throw refuse(given[0] ?? "path", message, "add `format`, or a pattern as `row`");
  }
  for (const key of given) {
    const formats = FORMATS_OF_KEY[key as keyof TableSpec];
    if (!formats || formats.includes(format)) continue;
    const help = `remove it, or set \`format\` to ${formats.join(" or ")}`;
    throw refuse(key, `\`${key}\` means nothing in the format ${format}`, help);
  }
  const spec: TableSpec = {
    ...keys,
    format,
    rows: asList(keys.rows),
    id: asList(keys.id),
    name: asList(keys.name),
    aliases: asList(keys.aliases),
    start: keys.start?.toLowerCase(),
  };
  if (DATA.includes(format)) checkPaths(spec, path, refuse);
  if (format === "pattern" && spec.row === undefined) {
    throw refuse(
      "format",
      "this format needs a pattern",
      String.raw`add one, as in: row = '(?<name>\w+) = (?<id>\d+)'`,
    );
  }
  return spec;
}

/** The file that an entry describes, where that entry was worked out and stands in no policy. */
export function ledgerFileOf(entry: LedgerEntry): LedgerFile {
  const { path } = entry;
  return { path, spec: resolveTableSpec(entry, (_key, message, help) => new CannotCheck({ path, message, help })) };
}

function asList(value: string | string[] | undefined): string[] | undefined {
  return typeof value === "string" ? [value] : value;
}

function checkPaths(spec: TableSpec, path: string, refuse: Refusal): void {
  if (!spec.rows) {
    const help = `add \`rows\`; to have it worked out, run: intrinsic-ledger audit --ledger ${path}`;
    throw refuse("path", "the policy does not say where this file's rows are", help);
  }
  for (const key of ["rows", "id", "name", "aliases", "pinned"] as const) {
    const wrong = spec[key]?.find((text) => stepsOf(text).length === 0);
    if (wrong === undefined) continue;
    throw refuse(key, `\`${wrong}\` is not a path`, "join keys with dots, and write [] for the items of a list");
  }
  const open = spec.rows.find((text) => !/(\[\]|\*)$/.test(text));
  if (open === undefined) return;
  throw refuse("rows", `\`${open}\` does not end at rows`, `write ${open}[] for a list, or ${open}.* for a map`);
}

/** Apart from the other checks, since it loads RE2. A preset's patterns are held to it by a test. */
export function checkPattern({ row, aliases = [], pinned = [] }: TableSpec, refuse: Refusal): void {
  if (row === undefined) return;
  let groups: string[];
  try {
    groups = groupNames(row);
  } catch (error) {
    const help = "write it in RE2's syntax, which has no look-around and no back-references";
    throw refuse("row", `this pattern cannot be used: ${(error as Error).message}`, help);
  }
  const missing = ["name", ...aliases, ...pinned].find((name) => !groups.includes(name));
  if (missing) throw refuse("row", `this pattern has no group named ${missing}`, `mark it as (?<${missing}>...)`);
}
