import { parse, stringify } from "smol-toml";
import { withLineEndsOf } from "../../../core/line-ends.js";
import { didYouMean } from "../../../core/near.js";
import { scanToml } from "../../../core/toml-layout.js";
import { Mistake } from "../mistake.js";
import type { Definition, Notice } from "../model.js";
import { idsOf } from "../names.js";
import { prose } from "./prose.js";
import type { Shard } from "./schema.js";

/** The entries, each with what the shard's `deprecated`, `retired` and `renamed` tables say of it. */
export function withNotices(
  entries: readonly Definition[],
  { deprecated, retired, renamed }: Shard,
): readonly Definition[] {
  if (!deprecated && !retired && !renamed) return entries;
  const noticesIn = (table: Readonly<Record<string, Notice>> = {}): Map<string, Notice> =>
    new Map(Object.entries(table).map(([id, own]) => [id, own.reason ? { ...own, reason: prose(own.reason) } : own]));
  const [deprecations, retirements] = [noticesIn(deprecated), noticesIn(retired)];
  const names = new Map(Object.entries(renamed ?? {}));
  return entries.map((entry) => {
    const { id } = entry;
    const notices = { deprecation: deprecations.get(id), retirement: retirements.get(id), betterName: names.get(id) };
    return Object.values(notices).some(Boolean) ? { ...entry, ...notices } : entry;
  });
}

/** A retired entry's form may be deleted, and its reason stays. The other tables need their entries. */
export function checkNotices(entries: readonly Definition[], shard: Shard): void {
  for (const table of ["deprecated", "renamed"] as const) {
    const unknown = Object.keys(shard[table] ?? {}).find((id) => !entries.some((entry) => entry.id === id));
    if (unknown === undefined) continue;
    const help = didYouMean(unknown, idsOf(entries), `remove it from \`${table}\``);
    throw new Mistake(`no form of this shard gives the ${table} entry ${unknown}`, help, [table, unknown]);
  }
}

/** A valid shard's text, as it was saved, with an entry's notice set or, given none, removed. */
export function setNotice(text: string, table: "deprecated" | "retired", id: string, notice?: Notice): string {
  const statements = scanToml(text).filter(({ path }) => path[0] === table);
  // No table can be added to one that is written inline or with dotted keys, so such a one is written anew.
  const isPlain = statements.every(
    ({ kind, path }, index) => kind === "table" || (path.length === 3 && statements[index - 1]?.path[1] === path[1]),
  );
  const others = isPlain
    ? {}
    : Object.fromEntries(Object.entries(parse(text)[table] ?? {}).filter(([other]) => other !== id));
  const kept = statements
    .filter(({ path }) => !isPlain || path[1] === id)
    .reduceRight((rest, { start, end }) => withoutLines(rest, start, end), text);
  const added = { ...others, ...(notice && { [id]: notice }) };
  if (Object.keys(added).length === 0) return kept;
  return kept.trimEnd() + withLineEndsOf(text, `\n\n${stringify({ [table]: added }).trimEnd()}\n`);
}

function withoutLines(text: string, start: number, end: number): string {
  const lineEnd = text.indexOf("\n", end);
  const before = text.slice(0, start).replace(/(\n)\r?\n(?=$)/, text[start] === "[" ? "$1" : "$&");
  return before + (lineEnd === -1 ? "" : text.slice(lineEnd + 1));
}
