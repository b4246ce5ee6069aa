import { byText } from "../../core/memo.js";
import type { Audit } from "../../engine/history/audit.js";
import type { Visitor } from "../../engine/history/survey.js";
import { compareAbiIds } from "../../engine/ledger/abi-id.js";
import { isHeld, type Row } from "../../engine/ledger/model.js";
import { tablesOf } from "../../engine/ledger/row-index.js";
import type { IdUse } from "../../engine/report/timeline.js";

/** A commit gave an ID a name, or took it away. */
type Turn = { row: Row } & Pick<IdUse, "since" | "until">;

/** Watches an audit, and then says what each ID has meant in each release. */
export class IdUses {
  private readonly turnsIn = byText((_path): Turn[] => []);

  readonly visit: Visitor = ({ id }, { before, after }, { path }) => {
    const turns = this.turnsIn(path);
    for (const row of onlyIn(before, after)) turns.push({ row, until: id });
    for (const row of onlyIn(after, before)) turns.push({ row, since: id });
  };

  /** By ledger, and in each by ID. Tables have today's names. */
  of({ lines: [line], releases }: Audit): IdUse[] {
    return [...(line?.verdicts ?? [])].flatMap(([ledger, { tips }]) => {
      const [main, shipped] = [tips[0]?.past, tips.slice(1)];
      if (!main) return [];
      const tables = tablesOf(main.latest ?? []);
      const { uses, useOf } = register(ledger.path, (table) =>
        tables.has(table) ? table : (main.account.formerTables.get(table) ?? table),
      );
      for (const row of main.latest ?? []) useOf(row).today = row.status;
      for (const { row, since, until } of this.turnsIn(ledger.path)) {
        const use = useOf(row);
        use.since ??= since;
        use.until = until;
      }
      for (const [n, { name }] of releases.entries()) {
        const previous = releases[n - 1]?.name;
        for (const row of shipped[n]?.past.account.rows ?? []) {
          const runs = useOf(row).releases;
          const run = runs.at(-1);
          if (run && (run[1] === previous || run[1] === name)) run[1] = name;
          else runs.push([name, name]);
        }
      }
      const numbered = [...uses.values()].filter(({ abi_id }) => !isHeld({ abiId: abi_id }));
      return numbered.sort((a, b) => compareAbiIds(a.abi_id, b.abi_id));
    });
  }
}

function register(
  path: string,
  nameToday: (table: string) => string,
): { uses: Map<string, IdUse>; useOf(row: Row): IdUse } {
  const uses = new Map<string, IdUse>();
  // Most releases share most of their rows' objects.
  const known = new Map<Row, IdUse>();
  const enter = (row: Row): IdUse => {
    const { abiId: abi_id, written, catalogId: catalog_id, aliases } = row;
    const table = nameToday(row.table);
    const key = keyOf(row, table);
    const use: IdUse = uses.get(key) ?? { path, abi_id, catalog_id, aliases: [], today: "gone", releases: [] };
    if (table) use.table = table;
    if (written) use.written ??= written;
    if (aliases.length > 0) use.aliases = [...new Set([...use.aliases, ...aliases])];
    uses.set(key, use);
    known.set(row, use);
    return use;
  };
  return { uses, useOf: (row) => known.get(row) ?? enter(row) };
}

function onlyIn(these: readonly Row[], those: readonly Row[]): readonly Row[] {
  const others = new Set(these.length > 0 ? those.map((row) => keyOf(row)) : []);
  return others.size > 0 ? these.filter((row) => !others.has(keyOf(row))) : these;
}

function keyOf(row: Row, table = row.table): string {
  return `${table} ${row.abiId} ${row.catalogId}`;
}
